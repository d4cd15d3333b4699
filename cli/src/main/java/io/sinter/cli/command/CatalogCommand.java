package io.sinter.cli.command;

import static io.sinter.engine.internal.policy.Units.plural;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.sinter.cli.client.AdminClient;
import io.sinter.cli.importing.CatalogFile;
import io.sinter.cli.importing.ImportedCatalog;
import io.sinter.cluster.api.CatalogInfo;
import io.sinter.cluster.api.CatalogInfo.Tested;
import io.sinter.cluster.api.NewCatalog;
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
    description = "Add, list, test and remove catalogs while the server runs.",
    synopsisSubcommandLabel = "(add | list | test | remove)",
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
    Tested added = options.connect().post(CATALOGS, request, Tested.class);
    report(added, options);
    if (!options.json()) {
      terminal.printf("Added. Engines reach it at %s of the catalog port.", added.catalog().path());
    }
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
      options.print(options.connect().get(CATALOGS, CatalogInfo.Page.class), this::printServed);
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
        .left("UPSTREAM", row -> row.catalog().uri())
        .left("WAREHOUSE", row -> row.catalog().properties().get("warehouse"))
        .left("SOURCE", row -> row.catalog().source())
        .right("TABLES", CatalogInfo.Listed::tables)
        .print();
    for (CatalogInfo.Listed listed : page.catalogs()) {
      CatalogInfo catalog = listed.catalog();
      Consumer<String> say = line -> terminal.print(catalog.name() + ": " + line);
      catalog.storageRoots().forEach(root -> say.accept("storage root " + root));
      catalog.fixedPolicy().forEach((key, value) -> say.accept("fixed " + key + "=" + value));
      Optional.ofNullable(listed.problem()).ifPresent(say);
    }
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
