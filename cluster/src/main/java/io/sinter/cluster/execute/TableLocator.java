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
public record TableLocator(Catalogs catalogs, Function<TableId, List<TableName>> knownNames) {
  /** The run's table, under the name that it has now. */
  record NamedTable(TableName name, Table table) {}

  /** The table is gone, or must not be maintained. The message is the reason. */
  static final class UnmaintainableTableException extends RuntimeException {
    UnmaintainableTableException(String reason) {
      super(reason, null, false, false);
    }
  }

  /** The table under each name that it has now. Another spelling of a name does not count. */
  List<NamedTable> findAll(Run run) {
    Stream<TableName> known =
        Stream.concat(knownNames.apply(run.table()).stream(), Stream.of(run.name()));
    List<NamedTable> found = load(run, known.distinct().toList());
    List<TableName> names = found.stream().map(NamedTable::name).toList();
    return names.size() < 2 ? found : load(run, CaseVariants.listedNames(catalogs, names));
  }

  private List<NamedTable> load(Run run, List<TableName> names) {
    List<NamedTable> found = new ArrayList<>();
    for (TableName name : names) {
      try {
        Table table = catalogs.load(name);
        if (TableId.of(name.catalog(), table).equals(run.table())) {
          found.add(new NamedTable(name, table));
        }
      } catch (NoSuchTableException | NoSuchNamespaceException | NoSuchCatalogException e) {
        // It has another name by now, or none.
      }
    }
    return found;
  }

  NamedTable findOne(Run run) {
    List<NamedTable> found = findAll(run);
    if (found.isEmpty()) {
      throw new UnmaintainableTableException("The table no longer exists.");
    }
    if (found.size() > 1) {
      throw new UnmaintainableTableException(
          TableStatusCache.duplicateProblem(found.stream().map(NamedTable::name).toList()));
    }
    return found.get(0);
  }
}
