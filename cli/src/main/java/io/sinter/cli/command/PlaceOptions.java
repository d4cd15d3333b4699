package io.sinter.cli.command;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cli.client.Maintenance;
import io.sinter.cli.client.Remote;
import io.sinter.cli.config.Setting;
import io.sinter.cli.server.Local;
import io.sinter.cli.terminal.Exit;
import io.sinter.cli.terminal.Failure;
import io.sinter.cli.terminal.Terminal;
import io.sinter.proxy.catalog.CatalogPort;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of every command that works on a server or without one. */
class PlaceOptions {
  @Option(
      names = "--catalog-uri",
      paramLabel = "URL",
      description = "Work on this catalog with no server.")
  private @Nullable String catalogUri;

  @Option(
      names = "--catalog-property",
      paramLabel = "KEY=VALUE",
      description = "For the client of --catalog-uri, such as warehouse=NAME.")
  private Map<String, String> properties = new HashMap<>();

  @Option(
      names = "--store",
      paramLabel = "JDBC_URL",
      description = "With --catalog-uri: the database of runs, if not the data folder's.")
  private @Nullable String store;

  @Mixin ClientOptions client;

  Maintenance open(Terminal terminal) {
    if (catalogUri == null) {
      if (store != null || !properties.isEmpty()) {
        throw new Failure(
            Exit.BAD_INPUT,
            "--store and --catalog-property are for work with no server. Give --catalog-uri too.");
      }
      return new Remote(client.connect(terminal), client.catalog, terminal);
    }
    return Local.open(
        client.sources(terminal, store == null ? Map.of() : Map.of(Setting.STORE, store)),
        requireNonNullElse(client.catalog, CatalogPort.DEFAULT_CATALOG),
        ClientOptions.url(catalogUri.strip(), "--catalog-uri"),
        properties,
        terminal);
  }
}
