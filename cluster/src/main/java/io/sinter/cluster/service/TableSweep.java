package io.sinter.cluster.service;

import io.sinter.cluster.catalog.CatalogListing;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.Parallel;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;

/**
 * The tables that one request covers, as their catalog lists them now.
 *
 * @param warnings why tables may be missing
 */
record TableSweep(List<TableName> tables, List<String> warnings) {
  /** Cleanup's plan for a table of a million files takes about half a gigabyte. */
  private static final int WIDTH =
      (int) Math.max(1, Math.min(8, Runtime.getRuntime().maxMemory() >> 29));

  /** Those in and below a namespace, by name. The empty namespace stands for the whole catalog. */
  static TableSweep under(Catalogs catalogs, String catalog, List<String> levels) {
    if (levels.isEmpty()) {
      return listed(catalogs, catalog, levels);
    }
    catalogs.requireNamespace(catalog, levels);
    CatalogListing listing = CatalogListing.of(catalogs, catalog);
    TableSweep sweep = of(listing, catalog, levels);
    if (sweep.tables().isEmpty()) {
      requireListedCase(listing, catalog, Namespace.of(levels.toArray(String[]::new)));
    }
    return sweep;
  }

  /** A catalog that ignores case finds the namespace, which would then pass for an empty one. */
  private static void requireListedCase(CatalogListing listing, String catalog, Namespace asked) {
    if (listing.namespaces().contains(asked)) {
      return;
    }
    for (Namespace listed : listing.namespaces()) {
      if (listed.toString().equalsIgnoreCase(asked.toString())) {
        throw new NoSuchNamespaceException(
            "Catalog %s does not list a namespace %s. It lists %s.", catalog, asked, listed);
      }
    }
  }

  /** The same, where a namespace that does not exist has no tables. */
  static TableSweep listed(Catalogs catalogs, String catalog, List<String> levels) {
    // A catalog that cannot be reached is an error, and not an empty list with a warning.
    catalogs.client(catalog);
    return of(CatalogListing.of(catalogs, catalog), catalog, levels);
  }

  private static TableSweep of(CatalogListing listing, String catalog, List<String> levels) {
    return new TableSweep(
        listing.tables().stream()
            .filter(name -> name.isUnder(levels))
            .sorted(Comparator.comparing(TableName::toString))
            .toList(),
        Stream.ofNullable(listing.problem())
            .map(problem -> "Cannot list all tables of catalog " + catalog + ": " + problem)
            .toList());
  }

  /**
   * Examines the tables side by side. One that fails gets what {@code failed} makes of the cause.
   */
  <T> List<T> map(
      RunProgress progress,
      Function<TableName, T> examine,
      BiFunction<TableName, String, T> failed) {
    return Parallel.map(
        tables,
        WIDTH,
        name -> {
          progress.checkpoint();
          try {
            return examine.apply(name);
          } catch (CancellationException e) {
            throw e;
          } catch (RuntimeException e) {
            return failed.apply(name, Causes.describe(e));
          } finally {
            progress.addFinished(1, 0);
          }
        });
  }
}
