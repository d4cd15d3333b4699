package io.sinter.engine.internal.columnar;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One column of a {@link SortBlock}, in which any row can be looked up. It is a view of one array,
 * which is the same in memory and on disk. As in a {@link ColumnBatch}, a row has one entry unless
 * the column is repeated, but here a null has a number too, which means nothing.
 */
final class BlockColumn {
  /** The objects round the array. */
  private static final int OVERHEAD_BYTES = 256;

  final byte[] bytes;

  /** Whether the values are slices of {@link #bytes}, between offsets in {@link #numbers}. */
  final boolean plain;

  /** For each row of a repeated column, and one more. */
  final PackedNumbers firstEntries;

  final PackedNumbers repetitions;
  final PackedNumbers definitions;

  /** For each entry its value, its id in the column's dictionary, or its offset. */
  final PackedNumbers numbers;

  BlockColumn(byte[] bytes) {
    this.bytes = bytes;
    this.plain = bytes[0] != 0;
    this.firstEntries = new PackedNumbers(bytes, 1);
    this.repetitions = new PackedNumbers(bytes, firstEntries.end);
    this.definitions = new PackedNumbers(bytes, repetitions.end);
    this.numbers = new PackedNumbers(bytes, definitions.end);
  }

  /** A number for each row. */
  static BlockColumn of(long[] numbers) {
    return of(LongArrayList.wrap(numbers), null);
  }

  /**
   * A required column: numbers, or with {@code data} the offsets of each slice and of their end.
   */
  static BlockColumn of(LongArrayList numbers, @Nullable ByteArrayBuilder data) {
    LongArrayList none = new LongArrayList();
    return of(none, none, none, numbers, data);
  }

  static BlockColumn of(
      LongArrayList firstEntries,
      LongArrayList repetitions,
      LongArrayList definitions,
      LongArrayList numbers,
      @Nullable ByteArrayBuilder data) {
    ByteArrayBuilder head = new ByteArrayBuilder();
    head.addByte(data == null ? 0 : 1);
    for (LongArrayList list : List.of(firstEntries, repetitions, definitions, numbers)) {
      PackedNumbers.write(list.elements(), list.size(), head);
    }
    int dataBytes = data == null ? 0 : data.size;
    byte[] bytes = Arrays.copyOf(head.array, Math.addExact(head.size + Long.BYTES, dataBytes));
    if (data != null) {
      System.arraycopy(data.array, 0, bytes, head.size, dataBytes);
    }
    return new BlockColumn(bytes);
  }

  long heldBytes() {
    return OVERHEAD_BYTES + (long) bytes.length;
  }

  /** Where in {@link #bytes} a plain value begins, and the one before it ends. */
  int start(int entry) {
    return numbers.end + numbers.getInt(entry);
  }

  /**
   * Eight bytes of a plain value from an offset on, with the first on top and zeros past its end.
   */
  long prefixAt(int entry, int offset) {
    int start = start(entry) + offset;
    int left = start(entry + 1) - start;
    if (left <= 0) {
      return 0;
    }
    long word = Long.reverseBytes(ByteArrayBuilder.longAt(bytes, start));
    return left >= Long.BYTES ? word : word & ~(-1L >>> (Byte.SIZE * left));
  }
}
