package io.sinter.engine.internal.deletes;

import java.util.Arrays;

/** A Bloom filter of hashes, which looks at one word for each. */
final class KeyFilter {
  private final long[] words;

  KeyFilter(int words) {
    this.words = new long[words];
  }

  void add(long hash) {
    words[slotOf(hash, words.length)] |= bitsOf(hash);
  }

  boolean mayContain(long hash) {
    return (bitsOf(hash) & ~words[slotOf(hash, words.length)]) == 0;
  }

  void clear() {
    Arrays.fill(words, 0);
  }

  long bytes() {
    return (long) Long.BYTES * words.length;
  }

  /** One of {@code length} places, by the upper half of the hash. */
  static int slotOf(long hash, int length) {
    return (int) (((hash >>> Integer.SIZE) * length) >>> Integer.SIZE);
  }

  /** A shift takes only the six lowest bits of its distance. */
  private static long bitsOf(long hash) {
    return 1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12);
  }
}
