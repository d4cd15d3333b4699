package io.sinter.proxy.catalog;

import io.sinter.engine.internal.protect.ClientIdentity;
import io.sinter.engine.internal.protect.ClientSignal;
import io.sinter.engine.internal.reads.ReportedScan;
import java.time.Duration;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Hears of the reads that upstream has accepted. It is called off the event loop, one call at a
 * time, after the client has had its answer.
 */
public interface ReadObserver {
  void onLoad(String catalog, TableIdentifier table, long times);

  void onScan(String catalog, TableIdentifier table, ReportedScan scan);

  /** Hears what a load or a report showed of its client's statement, {@code age} ago. */
  void onSignal(
      String catalog,
      TableIdentifier table,
      ClientIdentity client,
      ClientSignal signal,
      Duration age);
}
