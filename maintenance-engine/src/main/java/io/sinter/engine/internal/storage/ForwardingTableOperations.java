package io.sinter.engine.internal.storage;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Passes every call on to a catalog's operations. A subclass overrides the ones that it changes.
 */
public abstract class ForwardingTableOperations implements TableOperations {
  private final TableOperations catalog;

  protected ForwardingTableOperations(TableOperations catalog) {
    this.catalog = catalog;
  }

  @Override
  public FileIO io() {
    return catalog.io();
  }

  @Override
  public TableMetadata current() {
    return catalog.current();
  }

  @Override
  public TableMetadata refresh() {
    return catalog.refresh();
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    catalog.commit(base, metadata);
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
