package io.sinter.cluster.member;

import java.util.concurrent.TimeUnit;

/**
 * Says when a large shared map may be read through again. The rest grows with the map, so that
 * reading it takes a bounded share of the time however many ask. A small map has no rest.
 */
public final class ScanLimit {
  private static final int SMALL = 1000;
  private static final long REST_NANOS_PER_ENTRY = TimeUnit.MICROSECONDS.toNanos(250);

  private volatile long restUntil = System.nanoTime();

  public boolean allows() {
    return System.nanoTime() - restUntil >= 0;
  }

  public void scanned(int entries) {
    restUntil = System.nanoTime() + (entries <= SMALL ? 0 : entries * REST_NANOS_PER_ENTRY);
  }
}
