package io.sinter.engine.internal.columnar;

import java.util.concurrent.Callable;

/**
 * Decides whether the short pages of a column's inputs stay pages of their own. Its trial is a page
 * merged from such pages, whose size it holds against what they took in the inputs.
 */
final class ShortPages {
  private final CompressionShortcut shortcut = new CompressionShortcut();
  private long keptBytes;

  // What the open page has from short pages.
  private int mergedEntries;
  private double mergedStoredBytes;

  CompressionShortcut shortcut() {
    return shortcut;
  }

  long keptBytes() {
    return keptBytes;
  }

  boolean keepsNext() {
    return shortcut.isAllowed() && !shortcut.isTrialDue();
  }

  Callable<byte[]> keep(StoredPage stored) {
    byte[] compressed = stored.copyOfCompressed();
    shortcut.pass(stored.entries());
    keptBytes += compressed.length;
    return shortcut.counting(() -> compressed);
  }

  /** Notes that some entries of a short page go into the open page. */
  void merge(StoredPage stored, int entries) {
    double bytes = stored.compressed().remaining() + EncodedChunk.Page.OVERHEAD_BYTES;
    mergedEntries += entries;
    mergedStoredBytes += bytes * entries / stored.entries();
  }

  /** How to compress the open page: {@code usual} if it is on trial, or else {@code otherwise}. */
  Callable<byte[]> endPage(int entries, Callable<byte[]> usual, Callable<byte[]> otherwise) {
    boolean allMerged = mergedEntries == entries;
    double storedBytes = mergedStoredBytes - EncodedChunk.Page.OVERHEAD_BYTES;
    forgetPage();
    if (!allMerged) {
      return otherwise;
    }
    boolean onTrial = shortcut.isTrialDue();
    shortcut.pass(entries);
    if (!onTrial) {
      return shortcut.counting(otherwise);
    }
    shortcut.planNextTrial(entries);
    return shortcut.counting(
        () -> {
          byte[] merged = usual.call();
          shortcut.addTrial(merged.length, storedBytes);
          return merged;
        });
  }

  void forgetPage() {
    mergedEntries = 0;
    mergedStoredBytes = 0;
  }
}
