package io.sinter.cluster.execute;

import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** A table's operations, whose loads and commits go through a run's {@link RunCatalogCalls}. */
record RunTableOperations(TableOperations catalog, RunCatalogCalls calls)
    implements TableOperations {
  static Table wrap(Table table, RunCatalogCalls calls) {
    BaseTable base = (BaseTable) table;
    return new BaseTable(
        new RunTableOperations(base.operations(), calls), base.name(), base.reporter());
  }

  @Override
  public TableMetadata refresh() {
    return calls.call(catalog::refresh);
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    calls.call(
        () -> {
          catalog.commit(base, metadata);
          return metadata;
        });
  }

  @Override
  public TableMetadata current() {
    return catalog.current();
  }

  @Override
  public FileIO io() {
    return catalog.io();
  }

  @Override
  public EncryptionManager encryption() {
    return catalog.encryption();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return catalog.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return catalog.locationProvider();
  }

  @Override
  public TableOperations temp(TableMetadata uncommitted) {
    return catalog.temp(uncommitted);
  }
}
