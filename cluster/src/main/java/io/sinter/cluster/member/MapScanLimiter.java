package io.sinter.cluster.member;

import java.util.concurrent.TimeUnit;

/**
 * Says when a large shared map may be scanned again. The pause grows with the map, so that scans
 * take a bounded share of the time however many ask. A small map has no pause.
 */
public final class MapScanLimiter {
  private static final int SMALL = 1000;
  private static final long REST_NANOS_PER_ENTRY = TimeUnit.MICROSECONDS.toNanos(250);

  private volatile long restUntil = System.nanoTime();

  public boolean allowsScan() {
    return System.nanoTime() - restUntil >= 0;
  }

  public void recordScan(int entries) {
    restUntil = System.nanoTime() + (entries <= SMALL ? 0 : entries * REST_NANOS_PER_ENTRY);
  }
}
