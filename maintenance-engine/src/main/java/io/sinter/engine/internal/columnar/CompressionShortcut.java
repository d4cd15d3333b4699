package io.sinter.engine.internal.columnar;

import java.util.concurrent.Callable;

/**
 * A quicker way to compress some pages of a column, and what it costs in size. To learn that, it
 * puts a page on trial now and then, which is compressed both ways.
 */
final class CompressionShortcut {
  static final int PAGES_PER_TRIAL = 64;

  private boolean allowed;
  private int pages;
  private long writtenBytes;

  // Later trials count for more.
  private double trialBytes;
  private double trialShortcutBytes;

  Callable<byte[]> choose(Callable<byte[]> usual, Callable<byte[]> shortcut) {
    // Not the first page, which is all that a small merge has.
    if (pages++ % PAGES_PER_TRIAL == 1) {
      return counting(() -> compare(usual.call(), shortcut.call()));
    }
    return counting(allowed ? shortcut : usual);
  }

  /** For a page that could take it, whether or not it does. */
  Callable<byte[]> counting(Callable<byte[]> work) {
    return () -> count(work.call());
  }

  synchronized void addTrial(double usualBytes, double shortcutBytes) {
    trialBytes = trialBytes / 2 + usualBytes;
    trialShortcutBytes = trialShortcutBytes / 2 + shortcutBytes;
  }

  /** By what fraction it makes a page larger. Infinite before the first trial. */
  synchronized double loss() {
    return trialBytes == 0 ? Double.POSITIVE_INFINITY : trialShortcutBytes / trialBytes - 1;
  }

  /** Of all pages that could have taken it. */
  synchronized long writtenBytes() {
    return writtenBytes;
  }

  void setAllowed(boolean allowed) {
    this.allowed = allowed;
  }

  boolean isAllowed() {
    return allowed;
  }

  private byte[] compare(byte[] usual, byte[] shortcut) {
    addTrial(usual.length, shortcut.length);
    return shortcut.length < usual.length ? shortcut : usual;
  }

  private synchronized byte[] count(byte[] compressed) {
    writtenBytes += compressed.length;
    return compressed;
  }
}
