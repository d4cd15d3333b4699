package io.sinter.engine.internal.columnar;

import java.util.concurrent.Callable;

/**
 * A quicker way to compress some pages of a column, and what it costs in size. To learn that, it
 * puts a page on trial now and then, which is compressed both ways.
 */
final class CompressionShortcut {
  private static final int MIN_PAGES_PER_TRIAL = 8;
  private static final int MAX_PAGES_PER_TRIAL = 64;

  /** A trial that comes out so much worse than the earlier ones shows that the data has changed. */
  private static final double SURPRISE = 0.1;

  private boolean allowed;

  // In pages, or in any unit of which a page has several.
  private long passed;
  private long nextTrial;

  private long writtenBytes;

  // Later trials count for more.
  private double trialBytes;
  private double trialShortcutBytes;

  Callable<byte[]> choose(Callable<byte[]> usual, Callable<byte[]> shortcut) {
    // Not the first page, which is all that a small merge has.
    boolean onTrial = passed > 0 && isTrialDue();
    pass(1);
    if (onTrial) {
      planNextTrial(1);
      return counting(() -> compare(usual.call(), shortcut.call()));
    }
    return counting(isAllowed() ? shortcut : usual);
  }

  boolean isTrialDue() {
    return passed >= nextTrial;
  }

  void pass(long units) {
    passed += units;
  }

  /** A verdict that has gone stale then holds for little of the output, however short that is. */
  void planNextTrial(long unitsPerPage) {
    long most = MAX_PAGES_PER_TRIAL * unitsPerPage;
    nextTrial = passed + Math.max(MIN_PAGES_PER_TRIAL * unitsPerPage, Math.min(passed / 2, most));
  }

  /** For a page that could take it, whether or not it does. */
  Callable<byte[]> counting(Callable<byte[]> work) {
    return () -> count(work.call());
  }

  synchronized void addTrial(double usualBytes, double shortcutBytes) {
    allowed &= shortcutBytes / usualBytes - 1 <= loss() + SURPRISE;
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

  synchronized void setAllowed(boolean allowed) {
    this.allowed = allowed;
  }

  synchronized boolean isAllowed() {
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
