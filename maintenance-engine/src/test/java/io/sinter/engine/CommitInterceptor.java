package io.sinter.engine;

import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Puts a test between Sinter and the catalog, to delay, lose or fail commits. */
public final class CommitInterceptor implements TableOperations {
  private final TableOperations catalog;
  private final Consumer<Runnable> onCommit;
  private final FileIO io;

  private CommitInterceptor(TableOperations catalog, Consumer<Runnable> onCommit, FileIO io) {
    this.io = io;
    this.catalog = catalog;
    this.onCommit = onCommit;
  }

  /** {@code onCommit} gets each commit, and sends it by running it. */
  public static Table commits(Table table, Consumer<Runnable> onCommit) {
    return new BaseTable(
        new CommitInterceptor(((HasTableOperations) table).operations(), onCommit, table.io()),
        table.name());
  }

  public static Table storage(Table table, FileIO io) {
    return new BaseTable(
        new CommitInterceptor(((HasTableOperations) table).operations(), Runnable::run, io),
        table.name());
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    onCommit.accept(() -> catalog.commit(base, metadata));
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
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return catalog.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return catalog.locationProvider();
  }
}
