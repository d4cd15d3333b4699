package io.sinter.cli.command;

import static io.sinter.engine.internal.policy.Units.plural;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.sinter.cli.client.AdminClient;
import io.sinter.cli.importing.CatalogFile;
import io.sinter.cli.importing.ImportedCatalog;
import io.sinter.cli.terminal.CommandException;
import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.api.CatalogInfo;
import io.sinter.cluster.api.CatalogInfo.Tested;
import io.sinter.cluster.api.CatalogUpdate;
import io.sinter.cluster.api.EngineSetup;
import io.sinter.cluster.api.NewCatalog;
import io.sinter.cluster.api.PauseInfo;
import io.sinter.cluster.catalog.ClientProperties;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sinter catalog}, whose methods are its subcommands. */
@Command(
    name = "catalog",
    description = "Add, change, list, test and remove catalogs while the server runs.",
    synopsisSubcommandLabel = "(add | update | list | engines | test | remove)",
    footer = {"%nExample:", "  sinter catalog add lake --from spark-defaults.conf"})
public final class CatalogCommand extends TerminalAware {
  private static final String CATALOGS = "/catalogs";

  @Command(
      name = "add",
      description = "Connect to a catalog and, if that works, save and serve it.",
      footer = {
        "%nExamples:",
        "  sinter catalog add lake --uri https://polaris.example.com/api/catalog \\",
        "    --property warehouse=analytics --property 'credential=$${file:credential.txt}'",
        "  sinter catalog add lake --from spark-defaults.conf"
      })
  void add(
      @Parameters(
              arity = "0..1",
              paramLabel = "NAME",
              description = "The catalog's name. Default: its name in the --from file")
          @Nullable String name,
      @Mixin CatalogOptions catalog,
      @Option(names = "--replace", description = "Replace the added catalog of this name.")
          boolean replace,
      @Mixin ClientOptions options) {
    NewCatalog request = catalog.describe(name(name, options), replace, false);
    Tested added = add(options.connect(), request);
    report(added, options);
    if (!options.json()) {
      CatalogInfo served = added.catalog();
      terminal.printf(
          "Added. Engines reach it at %s.",
          requireNonNullElse(served.engineUri(), served.path() + " of the catalog port"));
    }
  }

  @Command(
      name = "update",
      description =
          "Change an added catalog's credential, other properties or URI, if it then connects.",
      footer = {
        "%nExample:",
        "  sinter catalog update lake --property 'credential=$${file:credential.txt}'"
      })
  void update(
      @Parameters(paramLabel = "NAME", description = "The catalog.") String name,
      @Mixin ConnectionOptions connection,
      @Option(names = "--unset", paramLabel = "KEY", description = "Remove this property.")
          @Nullable List<String> unset,
      @Mixin ClientOptions options) {
    if (connection.isEmpty() && unset == null) {
      throw new IllegalArgumentException("Say what to change, with --property, --unset or --uri.");
    }
    Map<String, String> set = connection.read();
    CatalogUpdate request =
        new CatalogUpdate(set.remove(ConnectionOptions.URI), set, unset, null, null);
    String path = AdminClient.catalogPath(requireNonNull(name(name, options)));
    report(options.connect().post(path, request, Tested.class), options);
    if (!options.json()) {
      terminal.print("Saved.");
    }
  }

  @Command(
      name = "engines",
      description = "Show the settings with which Spark, Trino, Flink and PyIceberg use a catalog.",
      footer = {"%nExample:", "  sinter catalog engines lake"})
  void engines(
      @Parameters(
              arity = "0..1",
              paramLabel = "NAME",
              description = "The catalog. Default: default")
          @Nullable String name,
      @Mixin ClientOptions options) {
    String path = AdminClient.catalogPath(requireNonNullElse(name(name, options), "default"));
    options.print(options.connect().get(path + "/engines", EngineSetup.class), this::printSetup);
  }

  @Command(
      name = "list",
      description = "List the server's catalogs, or those of a file.",
      footer = {"%nExample:", "  sinter catalog list --from .pyiceberg.yaml"})
  void list(
      @Option(
              names = "--from",
              paramLabel = "FILE",
              description = "Show what would be imported from this file. This needs no server.")
          @Nullable Path from,
      @Mixin ClientOptions options) {
    if (from == null) {
      AdminClient server = options.connect();
      options.print(
          server.get(CATALOGS, CatalogInfo.Page.class),
          page -> {
            printServed(page);
            server.get("/pauses", PauseInfo.Page.class).dormant().forEach(this::printDormant);
          });
    } else {
      List<InFile> found = CatalogFile.read(from).catalogs().stream().map(InFile::of).toList();
      options.print(Map.of("catalogs", found), all -> found.forEach(this::printImported));
    }
  }

  @Command(
      name = "test",
      description = "Connect to one of the server's catalogs, or to a new one without saving it.",
      footer = {"%nExample:", "  sinter catalog test lake"})
  void test(
      @Parameters(
              arity = "0..1",
              paramLabel = "NAME",
              description = "The catalog. Default: default")
          @Nullable String name,
      @Mixin CatalogOptions catalog,
      @Mixin ClientOptions options) {
    String called = name(name, options);
    if (catalog.isEmpty()) {
      String path = AdminClient.catalogPath(requireNonNullElse(called, "default")) + "/test";
      report(options.connect().post(path, Map.of(), Tested.class), options);
    } else {
      NewCatalog request = catalog.describe(called, false, true);
      report(options.connect().post(CATALOGS, request, Tested.class), options);
    }
  }

  @Command(
      name = "remove",
      description = "Stop serving and maintaining an added catalog. Its tables are not changed.",
      footer = {"%nExample:", "  sinter catalog remove lake"})
  void remove(
      @Parameters(paramLabel = "NAME", description = "The catalog.") String name,
      @Mixin ClientOptions options) {
    String path = AdminClient.catalogPath(requireNonNull(name(name, options)));
    options.print(
        options.connect().delete(path, CatalogInfo.class),
        removed -> terminal.print("Removed. Its engines must now use " + removed.uri() + "."));
  }

  /** The server's message names no flag, since the console shows it too. */
  private static Tested add(AdminClient server, NewCatalog request) {
    try {
      return server.post(CATALOGS, request, Tested.class);
    } catch (CommandException e) {
      if (e.exit() == Exit.CONFLICT && !request.replace() && isAdded(server, request.name())) {
        throw new CommandException(
            e.exit(), e.getMessage() + " Use \"sinter catalog update\", or give --replace.");
      }
      throw e;
    }
  }

  private static boolean isAdded(AdminClient server, @Nullable String name) {
    return server.get(CATALOGS, CatalogInfo.Page.class).catalogs().stream()
        .map(CatalogInfo.Listed::catalog)
        .anyMatch(catalog -> catalog.name().equals(name) && catalog.source().equals("api"));
  }

  private static @Nullable String name(@Nullable String name, ClientOptions options) {
    if (name != null && options.catalog != null && !name.equals(options.catalog)) {
      throw new IllegalArgumentException(
          "Name the catalog once. To choose among those of a file, use --pick.");
    }
    return name != null ? name : options.catalog;
  }

  private void report(Tested tested, ClientOptions options) {
    options.print(tested, tested.test().warnings(), this::printTest);
  }

  private void printTest(Tested tested) {
    terminal.printf(
        "Catalog %s at %s works: Sinter sees %s, and loaded %s.",
        tested.catalog().name(),
        tested.catalog().uri(),
        plural(tested.test().namespaces(), "namespace"),
        requireNonNullElse(tested.test().table(), "no table"));
  }

  private void printServed(CatalogInfo.Page page) {
    table(page.catalogs())
        .left("NAME", row -> row.catalog().name())
        .left("PATH", row -> row.catalog().path())
        .left("UPSTREAM", row -> row.catalog().embedded() ? "embedded" : row.catalog().uri())
        .left("WAREHOUSE", row -> row.catalog().properties().get("warehouse"))
        .left("SOURCE", row -> row.catalog().source())
        .right("TABLES", CatalogInfo.Listed::tables)
        .left("URI FOR ENGINES", row -> row.catalog().engineUri())
        .print();
    for (CatalogInfo.Listed listed : page.catalogs()) {
      CatalogInfo catalog = listed.catalog();
      Consumer<String> say = line -> terminal.print(catalog.name() + ": " + line);
      catalog.storageRoots().forEach(root -> say.accept("storage root " + root));
      catalog.fixedPolicy().forEach((key, value) -> say.accept("fixed " + key + "=" + value));
      Optional.ofNullable(listed.problem()).ifPresent(say);
      listed.warnings().forEach(say);
    }
  }

  private void printDormant(PauseInfo pause) {
    terminal.printf(
        "%s: dormant until what it covers is back. %s",
        requireNonNull(pause.scope().catalog()), pause.description());
  }

  private void printSetup(EngineSetup setup) {
    for (EngineSetup.Snippet snippet : setup.snippets()) {
      terminal.printf("%s, in %s:", snippet.engine(), snippet.place());
      snippet.text().lines().forEach(terminal::print);
      terminal.print("");
    }
    setup.notes().forEach(terminal::print);
  }

  private void printImported(InFile catalog) {
    terminal.print(catalog.name() + " (" + catalog.type() + ")");
    if (catalog.properties() != null && catalog.leftOut() != null) {
      catalog.properties().forEach((key, value) -> terminal.print("  " + key + " = " + value));
      catalog.leftOut().forEach(key -> terminal.print("  " + key + " is not imported"));
    }
  }

  /** A catalog in a file, with its secrets masked. Only a REST catalog has properties. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  private record InFile(
      String name,
      String type,
      @Nullable Map<String, String> properties,
      @Nullable List<String> leftOut) {
    static InFile of(ImportedCatalog catalog) {
      Map<String, String> masked = ClientProperties.masked(catalog.properties());
      return catalog.isRest()
          ? new InFile(catalog.name(), catalog.type(), masked, catalog.leftOut())
          : new InFile(catalog.name(), catalog.type(), null, null);
    }
  }
}
