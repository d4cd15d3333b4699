package io.sinter.engine;

import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Puts a test between Sinter and the catalog, to delay, lose or fail commits. */
public final class CommitInterceptor implements TableOperations {
  private final TableOperations catalog;
  private final BiConsumer<TableMetadata, Runnable> onCommit;
  private final FileIO io;

  private CommitInterceptor(
      TableOperations catalog, BiConsumer<TableMetadata, Runnable> onCommit, FileIO io) {
    this.io = io;
    this.catalog = catalog;
    this.onCommit = onCommit;
  }

  /** {@code onCommit} gets each commit, and sends it by running it. */
  public static Table commits(Table table, Consumer<Runnable> onCommit) {
    return intercept(table, (metadata, send) -> onCommit.accept(send));
  }

  /** A catalog that refuses every commit with such an update. */
  public static Table refusing(
      Table table, Predicate<MetadataUpdate> unwanted, Supplier<RuntimeException> refusal) {
    return intercept(
        table,
        (metadata, send) -> {
          if (metadata.changes().stream().anyMatch(unwanted)) {
            throw refusal.get();
          }
          send.run();
        });
  }

  private static Table intercept(Table table, BiConsumer<TableMetadata, Runnable> onCommit) {
    return new BaseTable(
        new CommitInterceptor(((HasTableOperations) table).operations(), onCommit, table.io()),
        table.name());
  }

  public static Table storage(Table table, FileIO io) {
    return new BaseTable(
        new CommitInterceptor(
            ((HasTableOperations) table).operations(), (metadata, send) -> send.run(), io),
        table.name());
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    onCommit.accept(metadata, () -> catalog.commit(base, metadata));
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
