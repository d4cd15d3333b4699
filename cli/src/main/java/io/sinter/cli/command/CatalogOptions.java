package io.sinter.cli.command;

import static java.util.Objects.requireNonNull;

import io.sinter.cli.config.Placeholders;
import io.sinter.cli.config.SettingSources;
import io.sinter.cli.importing.CatalogFile;
import io.sinter.cli.importing.ImportedCatalog;
import io.sinter.cluster.api.NewCatalog;
import io.sinter.cluster.catalog.ClientProperties;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that describe a catalog, by themselves or on top of another program's file. */
final class CatalogOptions extends TerminalAware {
  @Mixin private ConnectionOptions connection;

  @Option(
      names = "--from",
      paramLabel = "FILE",
      description =
          "Import the catalog from a Spark, Trino, PyIceberg, Kafka Connect or OLake file.")
  private @Nullable Path from;

  @Option(names = "--pick", paramLabel = "NAME", description = "Import the catalog of this name.")
  private @Nullable String pick;

  @Option(
      names = "--resolve",
      description = "Let the file read this machine's variables and files, as in $${ENV:NAME}.")
  private boolean resolve;

  @Option(names = "--policy", paramLabel = "KEY=VALUE", description = "A default policy key.")
  private Map<String, String> policy = new HashMap<>();

  @Option(
      names = "--storage-roots",
      paramLabel = "DIR",
      split = ",",
      description =
          "The directories in which Sinter may read, write and delete this catalog's files.")
  private List<String> storageRoots = new ArrayList<>();

  @Option(
      names = "--fixed-policy",
      paramLabel = "KEY=VALUE",
      split = ";",
      description = "A policy key that no namespace, table or run can override.")
  private Map<String, String> fixedPolicy = new HashMap<>();

  boolean isEmpty() {
    return connection.isEmpty()
        && from == null
        && pick == null
        && policy.isEmpty()
        && storageRoots.isEmpty()
        && fixedPolicy.isEmpty();
  }

  /** The catalog as the API takes it. With no name given, it has the one that the file uses. */
  NewCatalog describe(@Nullable String name, boolean replace, boolean dryRun) {
    if (from == null && pick != null) {
      throw new IllegalArgumentException(
          "--pick chooses among the catalogs of a file. Give --from.");
    }
    Map<String, String> all = connection.read();
    ImportedCatalog imported = from == null ? null : CatalogFile.read(from).choose(pick, name);
    if (imported != null) {
      for (Map.Entry<String, String> entry : imported.properties().entrySet()) {
        all.computeIfAbsent(entry.getKey(), key -> fromFile(imported, key, entry.getValue()));
      }
    }
    String address = all.remove(ConnectionOptions.URI);
    if (address == null) {
      throw new IllegalArgumentException(
          from == null
              ? "Say where the catalog is, with --uri or --from."
              : from + " has no URI for that catalog. Give --uri.");
    }
    String called = name == null && imported != null ? imported.name() : name;
    if (called == null) {
      throw new IllegalArgumentException("Give the catalog a name, before the flags.");
    }
    String url =
        SettingSources.parse(address.strip(), "the catalog's URI", SettingSources::parseUrl)
            .toString();
    if (imported != null && !imported.leftOut().isEmpty()) {
      terminal.printErr("Not imported from the file: " + String.join(", ", imported.leftOut()));
    }
    // A replacement that leaves these two out keeps the former ones.
    List<String> roots = storageRoots.isEmpty() ? null : storageRoots;
    Map<String, String> fixed = fixedPolicy.isEmpty() ? null : fixedPolicy;
    return new NewCatalog(called, url, all, policy, roots, fixed, replace, dryRun);
  }

  private String fromFile(ImportedCatalog catalog, String key, String value) {
    Path file = requireNonNull(from);
    if (!resolve && catalog.keysWithPlaceholders().contains(key)) {
      throw new IllegalArgumentException(
          "%s takes %s from a variable or another file. Give --property %s=VALUE, or --resolve if you trust the file to read this machine's variables and files."
              .formatted(file, key, key));
    }
    // What Iceberg's client would look up on the server is looked up here.
    String text = ClientProperties.referencesVariable(value) ? "${" + value + "}" : value;
    Placeholders references = new Placeholders(terminal.environment(), file.resolveSibling(""));
    return SettingSources.parse(text, key + " in " + file, references::resolve);
  }
}
