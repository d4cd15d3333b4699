package io.sinter.proxy.embedded;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/**
 * Orders the changes to each table, so that a commit is judged against one state, is answered with
 * its own result, and never waits out Iceberg's back-off.
 */
final class TableCommitter {
  private final LocalJdbcCatalog catalog;
  private final CatalogDatabase database;
  private final LoadingCache<TableIdentifier, ReentrantLock> locks =
      Caffeine.newBuilder().weakValues().build(name -> new ReentrantLock(true));

  TableCommitter(LocalJdbcCatalog catalog, CatalogDatabase database) {
    this.catalog = catalog;
    this.database = database;
  }

  /** Runs the work while no other change is made under any of these names. */
  <T> T withLocks(List<TableIdentifier> names, Supplier<T> work) {
    List<ReentrantLock> held =
        names.stream()
            .sorted(
                Comparator.comparing((TableIdentifier name) -> name.namespace().toString())
                    .thenComparing(TableIdentifier::name))
            .map(locks::get)
            .toList();
    held.forEach(ReentrantLock::lock);
    try {
      return work.get();
    } finally {
      held.forEach(ReentrantLock::unlock);
    }
  }

  /** Commits to all the tables or to none, also if the process dies halfway. */
  void commitAll(List<UpdateTableRequest> changes) {
    List<TableIdentifier> tables = changes.stream().map(UpdateTableRequest::identifier).toList();
    if (Set.copyOf(tables).size() < tables.size()) {
      throw new IllegalArgumentException(
          "Cannot commit to one table twice in a transaction. Merge its changes.");
    }
    withLocks(
        tables,
        () -> {
          // A rollback would undo the rows, but leave the earlier tables' new metadata files.
          changes.forEach(this::validate);
          return database.inTransaction(
              () ->
                  changes.stream()
                      .map(
                          change ->
                              CatalogHandlers.updateTable(catalog, change.identifier(), change))
                      .toList());
        });
  }

  private void validate(UpdateTableRequest change) {
    boolean creates =
        change.requirements().stream()
            .anyMatch(UpdateRequirement.AssertTableDoesNotExist.class::isInstance);
    if (creates && !catalog.tableExists(change.identifier())) {
      return;
    }
    TableMetadata base =
        CatalogHandlers.loadTable(
                catalog, change.identifier(), RESTCatalogProperties.SnapshotMode.ALL)
            .tableMetadata();
    change.requirements().forEach(requirement -> requirement.validate(base));
    TableMetadata.Builder changed = TableMetadata.buildFrom(base);
    change.updates().forEach(update -> update.applyTo(changed));
    changed.build();
  }
}
