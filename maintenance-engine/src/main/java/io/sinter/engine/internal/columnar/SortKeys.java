package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.columnar.PackedNumbers.Packing;
import io.sinter.engine.internal.policy.RowOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Gives each row a key, so that to sort is to compare bytes: its {@link SortKeyField}s, one after
 * another. In a z-order the bits of their {@link ZOrderRanks} come first, taken in turn.
 */
final class SortKeys {
  private static final int ROWS_PER_TASK = 4096;
  static final int HEAD_BYTES = 2 * Long.BYTES;

  private final List<SortKeyField> fields;
  private final List<ZOrderRanks> ranks;
  private final MergeThreads threads;

  /** For each byte, its bits as far apart as there are ranks. Eight of them fill a long. */
  private final long[] spread = new long[1 << Byte.SIZE];

  /** {@code ranks} has one for each field of a z-order, and is otherwise empty. */
  SortKeys(
      RowOrder order,
      Schema schema,
      SortColumns columns,
      List<ZOrderRanks> ranks,
      MergeThreads threads) {
    this.fields =
        order.fields().stream().map(field -> new SortKeyField(field, schema, columns)).toList();
    this.ranks = ranks;
    this.threads = threads;
    for (int bits = 1; bits < spread.length; bits++) {
      spread[bits] = spread[bits >>> 1] << ranks.size() | (bits & 1);
    }
  }

  /** The three columns of a {@link SortBlock}'s keys. */
  BlockColumn[] of(BlockColumn[] block, int rows) {
    long[] highs = new long[rows];
    long[] lows = new long[rows];
    BlockColumn rests;
    int[] sizes = fields.stream().mapToInt(field -> field.fixedBytes(block)).toArray();
    if (ranks.isEmpty()
        && IntStream.of(sizes).allMatch(size -> size > 0)
        && IntStream.of(sizes).sum() <= HEAD_BYTES) {
      for (int field = 0, offset = 0; field < sizes.length; offset += sizes[field++]) {
        fields.get(field).writeAll(block, rows, offset, highs, lows);
      }
      rests = BlockColumn.of(Packing.NONE, Packing.NONE, new ByteArrayBuilder());
    } else {
      rests = writeByRows(block, rows, highs, lows);
    }
    return new BlockColumn[] {BlockColumn.of(highs, rows), BlockColumn.of(lows, rows), rests};
  }

  private BlockColumn writeByRows(BlockColumn[] block, int rows, long[] highs, long[] lows) {
    long[] offsets = new long[rows + 1];
    List<ByteArrayBuilder> parts = new ArrayList<>();
    List<Runnable> work = new ArrayList<>();
    for (int first = 0; first < rows; first += ROWS_PER_TASK) {
      ByteArrayBuilder part = new ByteArrayBuilder();
      int from = first;
      parts.add(part);
      work.add(
          () -> {
            ByteArrayBuilder key = new ByteArrayBuilder();
            int[] ends = new int[fields.size()];
            for (int row = from; row < Math.min(rows, from + ROWS_PER_TASK); row++) {
              write(block, row, key, ends);
              byte[] bytes = key.reserve(HEAD_BYTES);
              highs[row] = BlockColumn.prefixOf(bytes, 0, key.size);
              lows[row] = BlockColumn.prefixOf(bytes, Long.BYTES, key.size - Long.BYTES);
              if (key.size > HEAD_BYTES) {
                part.add(bytes, HEAD_BYTES, key.size - HEAD_BYTES);
                offsets[row + 1] = (long) key.size - HEAD_BYTES;
              }
            }
          });
    }
    threads.runAll(work);
    ByteArrayBuilder rests = new ByteArrayBuilder();
    rests.reserve(parts.stream().mapToInt(part -> part.size).sum());
    parts.forEach(part -> rests.add(part.array, 0, part.size));
    for (int row = 0; row < rows; row++) {
      offsets[row + 1] += offsets[row];
    }
    return BlockColumn.of(Packing.NONE, new Packing(offsets, 0, rows + 1), rests);
  }

  /** What each field gives for a row. */
  List<@Nullable Object> transformedValues(BlockColumn[] block, int row) {
    List<@Nullable Object> results = new ArrayList<>();
    fields.forEach(field -> results.add(field.transformed(block, row)));
    return results;
  }

  /** The key for what each field has written. */
  ByteArrayBuilder of(List<byte[]> values) {
    ByteArrayBuilder key = new ByteArrayBuilder();
    int[] ends = new int[values.size()];
    begin(key);
    for (int field = 0; field < ends.length; field++) {
      key.add(values.get(field), 0, values.get(field).length);
      ends[field] = key.size;
    }
    interleaveRanks(key, ends);
    return key;
  }

  /** Replaces the content of {@code key} with a row's. */
  private void write(BlockColumn[] block, int row, ByteArrayBuilder key, int[] ends) {
    begin(key);
    for (int field = 0; field < ends.length; field++) {
      fields.get(field).write(block, row, key);
      ends[field] = key.size;
    }
    interleaveRanks(key, ends);
  }

  /** Leaves room for the ranks. */
  private void begin(ByteArrayBuilder key) {
    key.size = 0;
    key.reserve(2 * ranks.size());
    key.size = 2 * ranks.size();
  }

  private void interleaveRanks(ByteArrayBuilder key, int[] ends) {
    int width = ranks.size();
    long high = 0;
    long low = 0;
    for (int field = 0, start = 2 * width; field < width; start = ends[field++]) {
      int rank = ranks.get(field).rankOf(key.array, start, ends[field]);
      high = high << 1 | spread[rank >>> Byte.SIZE];
      low = low << 1 | spread[rank & 0xff];
    }
    for (int at = width - 1; at >= 0; at--, high >>>= Byte.SIZE, low >>>= Byte.SIZE) {
      key.array[at] = (byte) high;
      key.array[at + width] = (byte) low;
    }
  }
}
