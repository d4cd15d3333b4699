package io.sinter.cli.server;

import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.ReadRecorder;
import io.sinter.engine.internal.reads.ReportedScan;
import io.sinter.proxy.catalog.ReadObserver;
import org.apache.iceberg.catalog.TableIdentifier;

/** Joins the reads on the catalog port to the node's record of them. */
record RecordingReadObserver(ReadRecorder recorder) implements ReadObserver {
  @Override
  public void onLoad(String catalog, TableIdentifier table, long times) {
    recorder.recordLoads(TableName.of(catalog, table), times);
  }

  @Override
  public void onScan(String catalog, TableIdentifier table, ReportedScan scan) {
    recorder.recordScan(TableName.of(catalog, table), scan);
  }
}
