package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.columnar.PackedNumbers.Packing;
import org.jspecify.annotations.Nullable;

/**
 * One column of a {@link SortBlock}, in which any row can be looked up. It is a view of one array,
 * which is the same in memory and on disk. As in a {@link ColumnBatch}, a row has one entry unless
 * the column is repeated, but here a null has a number too, which means nothing.
 */
final class BlockColumn {
  /** The objects round the array. */
  static final int OVERHEAD_BYTES = 256;

  /** A copy of one length is quicker than a shorter one whose length cannot be foreseen. */
  static final int SLACK_BYTES = 48;

  final byte[] bytes;

  /** Whether the values are slices of {@link #bytes}, between offsets in {@link #numbers}. */
  final boolean plain;

  /** For each row of a repeated column, and one more. */
  final PackedNumbers firstEntries;

  final PackedNumbers repetitions;
  final PackedNumbers definitions;

  /** For each entry its value, its id in the column's dictionary, or its offset. */
  final PackedNumbers numbers;

  private final int length;

  BlockColumn(byte[] bytes, int offset, int length) {
    this.bytes = bytes;
    this.length = length;
    this.plain = bytes[offset] != 0;
    this.firstEntries = new PackedNumbers(bytes, offset + 1);
    this.repetitions = new PackedNumbers(bytes, firstEntries.end);
    this.definitions = new PackedNumbers(bytes, repetitions.end);
    this.numbers = new PackedNumbers(bytes, definitions.end);
  }

  /** A number for each row. */
  static BlockColumn of(long[] numbers, int rows) {
    return of(Packing.NONE, new Packing(numbers, 0, rows), null);
  }

  /** A column that is not repeated. */
  static BlockColumn of(Packing definitions, Packing numbers, @Nullable ByteArrayBuilder data) {
    return of(Packing.NONE, Packing.NONE, definitions, numbers, data);
  }

  /** With {@code data}, the numbers are the offsets of each slice and of their end. */
  static BlockColumn of(
      Packing firstEntries,
      Packing repetitions,
      Packing definitions,
      Packing numbers,
      @Nullable ByteArrayBuilder data) {
    Packing[] parts = {firstEntries, repetitions, definitions, numbers};
    int length = data == null ? 1 + Long.BYTES : Math.addExact(1 + SLACK_BYTES, data.size);
    for (Packing part : parts) {
      length = Math.addExact(length, part.bytes());
    }
    byte[] bytes = new byte[length];
    int at = 1;
    for (Packing part : parts) {
      at = part.writeTo(bytes, at);
    }
    if (data != null) {
      bytes[0] = 1;
      System.arraycopy(data.array, 0, bytes, at, data.size);
    }
    return new BlockColumn(bytes, 0, length);
  }

  /** It may overwrite {@link #SLACK_BYTES} after the slice, for which the target must have room. */
  static void copySlice(byte[] source, int start, int length, byte[] target, int at) {
    boolean padded = length <= SLACK_BYTES && start <= source.length - SLACK_BYTES;
    System.arraycopy(source, start, target, at, padded ? SLACK_BYTES : length);
  }

  long heldBytes() {
    return OVERHEAD_BYTES + (long) length;
  }

  /** Where in {@link #bytes} a plain value begins, and the one before it ends. */
  int start(int entry) {
    return numbers.end + numbers.getInt(entry);
  }

  /** Whether the values are slices, all of them empty. */
  boolean isBlank() {
    return plain && numbers.allEqual(0);
  }

  /**
   * Eight bytes of a plain value from an offset on, with the first on top and zeros past its end.
   */
  long prefixAt(int entry, int offset) {
    int start = start(entry) + offset;
    return prefixOf(bytes, start, start(entry + 1) - start);
  }

  /** As {@link #prefixAt}, of {@code left} bytes in an array that goes on for eight past them. */
  static long prefixOf(byte[] bytes, int start, int left) {
    if (left <= 0) {
      return 0;
    }
    long word = Long.reverseBytes(ByteArrayBuilder.longAt(bytes, start));
    return left >= Long.BYTES ? word : word & ~(-1L >>> (Byte.SIZE * left));
  }
}
