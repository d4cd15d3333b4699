package io.sinter.engine.internal.columnar;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * Puts the rows of blocks in order. It sorts their places by the first eight bytes of the keys,
 * then those that tie by the next eight, and so on. Equal rows keep their order.
 */
final class RadixSort {
  /** Two arrays of places and two of words. */
  static final int ROW_BYTES = 2 * (Integer.BYTES + Long.BYTES);

  private static final int INSERTION_ROWS = 48;
  private static final int WIDE_DIGIT_BITS = 11;
  private static final int WIDE_DIGIT_ROWS = 4096;
  private static final int ROWS_PER_CHECKPOINT = 1 << 20;

  /** The words of a key that come before {@link SortBlock#keyRests}. */
  private static final int HEAD_WORDS = 2;

  private final SortBlock[] blocks;
  private final int[] starts = new int[1 << WIDE_DIGIT_BITS];

  /** For each range that is being worked through: where it goes on, and where it ends. */
  private final IntArrayList open = new IntArrayList();

  private int[] places;
  private long[] words;
  private int[] otherPlaces;
  private long[] otherWords;

  /** How many words of the keys the first round has settled. */
  private int firstWords = 1;

  private RadixSort(SortBlock[] blocks, int[] places) {
    this.blocks = blocks;
    this.places = places;
    this.words = new long[places.length];
    this.otherPlaces = new int[places.length];
    this.otherWords = new long[places.length];
  }

  /**
   * The places, which are as {@link SortBlock#ROW_BITS} says, in order. It takes over the array.
   */
  static int[] sort(SortBlock[] blocks, int[] places, Runnable checkpoint) {
    RadixSort sort = new RadixSort(blocks, places);
    sort.sortHeads();
    if (sort.firstWords < HEAD_WORDS
        || !Stream.of(blocks).allMatch(block -> block.keyRests.isBlank())) {
      sort.sortTies(checkpoint);
    }
    return sort.places;
  }

  /** Sorts by two words at once if the bits in which they differ fit into one. */
  private void sortHeads() {
    long[] lows = otherWords;
    long highBits = 0;
    long lowBits = 0;
    for (int at = 0; at < places.length; at++) {
      SortBlock block = blocks[places[at] >>> SortBlock.ROW_BITS];
      words[at] = block.keyHighs.get(places[at] & SortBlock.ROW_MASK);
      lows[at] = block.keyLows.get(places[at] & SortBlock.ROW_MASK);
      highBits |= words[at] ^ words[0];
      lowBits |= lows[at] ^ lows[0];
    }
    int highShift = Long.numberOfTrailingZeros(highBits);
    int lowShift = Long.numberOfTrailingZeros(lowBits);
    int lowSpan = span(lowBits);
    if (span(highBits) + lowSpan <= Long.SIZE) {
      for (int at = 0; at < places.length; at++) {
        words[at] =
            (words[at] & cover(highBits)) >>> highShift << lowSpan
                | (lows[at] & cover(lowBits)) >>> lowShift;
      }
      highBits = highBits >>> highShift << lowSpan | lowBits >>> lowShift;
      firstWords = HEAD_WORDS;
    }
    sortRange(0, places.length, highBits);
  }

  private void sortTies(Runnable checkpoint) {
    open.push(0);
    open.push(places.length);
    long work = 0;
    while (!open.isEmpty()) {
      int end = open.popInt();
      int from = open.popInt();
      if (from == end) {
        continue;
      }
      int to = from + 1;
      while (to < end && words[to] == words[from]) {
        to++;
      }
      int word = firstWords + open.size() / 2;
      open.push(to);
      open.push(end);
      if (to - from > 1 && keyReaches(places[from], word)) {
        long differing = 0;
        for (int at = from; at < to; at++) {
          words[at] = wordOf(places[at], word);
          differing |= words[at] ^ words[from];
        }
        sortRange(from, to, differing);
        open.push(from);
        open.push(to);
        work += to - from;
      }
      if (work >= ROWS_PER_CHECKPOINT) {
        checkpoint.run();
        work = 0;
      }
    }
  }

  /** No key begins with another, so if one of those that tie has ended, they all have. */
  private boolean keyReaches(int place, int word) {
    BlockColumn rests = blocks[place >>> SortBlock.ROW_BITS].keyRests;
    int row = place & SortBlock.ROW_MASK;
    return rests.start(row + 1) - rests.start(row) > (word - HEAD_WORDS) * Long.BYTES;
  }

  private long wordOf(int place, int word) {
    SortBlock block = blocks[place >>> SortBlock.ROW_BITS];
    int row = place & SortBlock.ROW_MASK;
    return word < HEAD_WORDS
        ? block.keyLows.get(row)
        : block.keyRests.prefixAt(row, (word - HEAD_WORDS) * Long.BYTES);
  }

  private void sortRange(int from, int to, long differing) {
    if (to - from <= INSERTION_ROWS) {
      insertionSort(from, to);
      return;
    }
    int digits = 1 << (to - from < WIDE_DIGIT_ROWS ? Byte.SIZE : WIDE_DIGIT_BITS);
    for (long left = differing; left != 0; ) {
      int shift = Long.numberOfTrailingZeros(left);
      distribute(from, to, shift, digits);
      left &= ~((digits - 1L) << shift);
    }
  }

  private void distribute(int from, int to, int shift, int digits) {
    long[] sourceWords = words;
    int[] sourcePlaces = places;
    Arrays.fill(starts, 0, digits, 0);
    for (int at = from; at < to; at++) {
      starts[(int) (sourceWords[at] >>> shift) & (digits - 1)]++;
    }
    for (int digit = 0, start = from; digit < digits; digit++) {
      int count = starts[digit];
      starts[digit] = start;
      start += count;
    }
    for (int at = from; at < to; at++) {
      int target = starts[(int) (sourceWords[at] >>> shift) & (digits - 1)]++;
      otherWords[target] = sourceWords[at];
      otherPlaces[target] = sourcePlaces[at];
    }
    if (to - from == places.length) {
      words = otherWords;
      places = otherPlaces;
      otherWords = sourceWords;
      otherPlaces = sourcePlaces;
    } else {
      System.arraycopy(otherWords, from, words, from, to - from);
      System.arraycopy(otherPlaces, from, places, from, to - from);
    }
  }

  private void insertionSort(int from, int to) {
    for (int at = from + 1; at < to; at++) {
      long word = words[at];
      int place = places[at];
      int target = at;
      for (; target > from && Long.compareUnsigned(words[target - 1], word) > 0; target--) {
        words[target] = words[target - 1];
        places[target] = places[target - 1];
      }
      words[target] = word;
      places[target] = place;
    }
  }

  /** All bits from the highest that is set down. */
  private static long cover(long bits) {
    return bits == 0 ? 0 : -1L >>> Long.numberOfLeadingZeros(bits);
  }

  /** The number of bits from the lowest that is set to the highest. */
  private static int span(long bits) {
    return Math.max(
        0, Long.SIZE - Long.numberOfLeadingZeros(bits) - Long.numberOfTrailingZeros(bits));
  }
}
