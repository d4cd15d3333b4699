package io.sinter.cli.command;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cli.client.Maintenance;
import io.sinter.cli.client.Remote;
import io.sinter.cli.config.Sources;
import io.sinter.cli.server.Local;
import io.sinter.cluster.api.Selection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of every command that works on a server or without one. */
class PlaceOptions extends TerminalAware {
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

  Maintenance open() {
    if (catalogUri == null) {
      if (store != null || !properties.isEmpty()) {
        throw new IllegalArgumentException(
            "--store and --catalog-property are only for standalone commands. Give --catalog-uri too.");
      }
      return new Remote(client.connect(), client.catalog, terminal);
    }
    return Local.open(
        client.data.sources(store),
        requireNonNullElse(client.catalog, Selection.DEFAULT_CATALOG),
        Sources.parse(catalogUri.strip(), "--catalog-uri", Sources::url),
        properties,
        terminal);
  }
}
