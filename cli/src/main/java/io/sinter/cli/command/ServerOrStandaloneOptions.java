package io.sinter.cli.command;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cli.client.MaintenanceClient;
import io.sinter.cli.client.RemoteMaintenance;
import io.sinter.cli.config.SettingSources;
import io.sinter.cli.server.StandaloneMaintenance;
import io.sinter.cluster.api.TableSelection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of every command that works on a server or without one. */
class ServerOrStandaloneOptions extends TerminalAware {
  @Option(
      names = "--catalog-uri",
      paramLabel = "URL",
      description = "Run standalone: work on this catalog directly, with no server.")
  private @Nullable String catalogUri;

  @Option(
      names = "--catalog-property",
      paramLabel = "KEY=VALUE",
      description = "A client property for --catalog-uri, such as warehouse=NAME.")
  private Map<String, String> properties = new HashMap<>();

  @Option(
      names = "--store",
      paramLabel = "JDBC_URL",
      description = "The state store for --catalog-uri. Default: the one in the data directory")
  private @Nullable String store;

  @Mixin ClientOptions client;

  /** Stands in for {@code --catalog} on a server. A standalone command has its catalog's URL. */
  void defaultToServerCatalog(String name) {
    if (catalogUri == null && client.catalog == null) {
      client.catalog = name;
    }
  }

  MaintenanceClient open() {
    if (catalogUri == null) {
      if (store != null || !properties.isEmpty()) {
        throw new IllegalArgumentException(
            "--store and --catalog-property are only for standalone commands. Give --catalog-uri too.");
      }
      return new RemoteMaintenance(client.connect(), client.catalog, terminal);
    }
    return StandaloneMaintenance.open(
        client.data.sources(store),
        requireNonNullElse(client.catalog, TableSelection.DEFAULT_CATALOG),
        SettingSources.parse(catalogUri.strip(), "--catalog-uri", SettingSources::parseUrl),
        properties,
        terminal);
  }
}
