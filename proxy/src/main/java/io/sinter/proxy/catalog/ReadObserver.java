package io.sinter.proxy.catalog;

import io.sinter.engine.internal.reads.ReportedScan;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Hears of the reads that upstream has accepted. It is called off the event loop, one call at a
 * time, after the client has had its answer.
 */
public interface ReadObserver {
  void onLoad(String catalog, TableIdentifier table, long times);

  void onScan(String catalog, TableIdentifier table, ReportedScan scan);
}
