package io.sinter.cli.server;

import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.ReadRecorder;
import io.sinter.cluster.gate.CommitGates;
import io.sinter.engine.internal.protect.ClientIdentity;
import io.sinter.engine.internal.protect.ClientSignal;
import io.sinter.engine.internal.reads.ReportedScan;
import io.sinter.proxy.catalog.ReadObserver;
import java.time.Duration;
import org.apache.iceberg.catalog.TableIdentifier;

/** Joins the reads on the catalog port to the node's record of them, and to its gates. */
record RecordingReadObserver(ReadRecorder recorder, CommitGates gates) implements ReadObserver {
  @Override
  public void onLoad(String catalog, TableIdentifier table, long times) {
    recorder.recordLoads(TableName.of(catalog, table), times);
  }

  @Override
  public void onScan(String catalog, TableIdentifier table, ReportedScan scan) {
    recorder.recordScan(TableName.of(catalog, table), scan);
  }

  @Override
  public void onSignal(
      String catalog,
      TableIdentifier table,
      ClientIdentity client,
      ClientSignal signal,
      Duration age) {
    gates.observe(TableName.of(catalog, table), client, signal, age);
  }
}
