package io.sinter.cluster.execute;

import io.sinter.engine.internal.storage.ForwardingTableOperations;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;

/** A table's operations, whose loads and commits go through a run's {@link RunCatalogCalls}. */
final class RunTableOperations extends ForwardingTableOperations {
  private final RunCatalogCalls calls;

  private RunTableOperations(TableOperations catalog, RunCatalogCalls calls) {
    super(catalog);
    this.calls = calls;
  }

  static Table wrap(Table table, RunCatalogCalls calls) {
    BaseTable base = (BaseTable) table;
    return new BaseTable(
        new RunTableOperations(base.operations(), calls), base.name(), base.reporter());
  }

  @Override
  public TableMetadata refresh() {
    return calls.call(super::refresh);
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    calls.call(
        () -> {
          super.commit(base, metadata);
          return metadata;
        });
  }
}
