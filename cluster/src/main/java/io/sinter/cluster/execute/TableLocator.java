package io.sinter.cluster.execute;

import io.sinter.cluster.catalog.CaseVariants;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.NoSuchCatalogException;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.TableStatusCache;
import io.sinter.cluster.store.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** Finds a run's table, which may have been renamed or dropped since the run was queued. */
public final class TableLocator {
  private final Catalogs catalogs;
  private final Function<TableId, List<TableName>> knownNames;

  public TableLocator(Catalogs catalogs, Function<TableId, List<TableName>> knownNames) {
    this.catalogs = catalogs;
    this.knownNames = knownNames;
  }

  /** The table under each name that it has now. Another spelling of a name does not count. */
  List<RunHost.NamedTable> findAll(Run run) {
    List<RunHost.NamedTable> found =
        load(
            run,
            Stream.concat(knownNames.apply(run.table()).stream(), Stream.of(run.name()))
                .distinct()
                .toList());
    List<TableName> names = found.stream().map(RunHost.NamedTable::name).toList();
    return names.size() < 2 ? found : load(run, CaseVariants.listedNames(catalogs, names));
  }

  private List<RunHost.NamedTable> load(Run run, List<TableName> names) {
    List<RunHost.NamedTable> found = new ArrayList<>();
    for (TableName name : names) {
      try {
        Table table = catalogs.load(name);
        if (TableId.of(name.catalog(), table).equals(run.table())) {
          found.add(new RunHost.NamedTable(name, table));
        }
      } catch (NoSuchTableException | NoSuchNamespaceException | NoSuchCatalogException e) {
        // It has another name by now, or none.
      }
    }
    return found;
  }

  RunHost.NamedTable findOne(Run run) {
    List<RunHost.NamedTable> found = findAll(run);
    if (found.isEmpty()) {
      throw new RunHost.UnmaintainableTableException("The table no longer exists.");
    }
    if (found.size() > 1) {
      throw new RunHost.UnmaintainableTableException(
          TableStatusCache.duplicateProblem(found.stream().map(RunHost.NamedTable::name).toList()));
    }
    return found.get(0);
  }
}
