package io.sinter.cli.demo;

import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.StorageIO;
import io.sinter.proxy.catalog.CatalogPort;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.RESTCatalog;

/** A reader of the demo's upsert table that differs from its writer only in its URI. */
final class DemoReader implements Closeable {
  private final RESTCatalog catalog = new RESTCatalog();
  private final DemoWriter writer;

  DemoReader(URI catalogUri, DemoWriter writer) {
    this.writer = writer;
    catalog.initialize(
        "readable",
        Map.of(
            CatalogProperties.URI,
            catalogUri + CatalogPort.READABLE_PATH,
            CatalogProperties.FILE_IO_IMPL,
            StorageIO.class.getName()));
  }

  /** Reads and checks all rows, and says what it found. */
  String read() {
    Table view = catalog.loadTable(writer.name());
    Snapshot snapshot = view.currentSnapshot();
    String source =
        snapshot
            .summary()
            .getOrDefault(SummaryKeys.READABLE_SOURCE, String.valueOf(snapshot.snapshotId()));
    List<DeleteFile> deletes =
        new SnapshotFilesCache().ofHead(FrozenTable.of(view)).deletes().all();
    return "%s on %s: %s and %s. They match what was written."
        .formatted(
            CatalogPort.READABLE_PATH,
            writer.name(),
            Units.plural(writer.verifyRows(view, Long.parseLong(source)), "row"),
            Units.plural(
                deletes.stream().filter(DeleteIndex::isEquality).count(), "equality delete file"));
  }

  @Override
  public void close() throws IOException {
    catalog.close();
  }
}
