package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.policy.RowOrder;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Gives each row a key, so that to sort is to compare bytes: its {@link SortKeyField}s, one after
 * another. In a z-order the bits of their {@link ZOrderRanks} come first, taken in turn.
 */
final class SortKeys {
  private static final int ROWS_PER_TASK = 4096;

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

  BlockColumn of(BlockColumn[] block, int rows) {
    long[] offsets = new long[rows + 1];
    List<ByteArrayBuilder> parts = new ArrayList<>();
    List<Runnable> work = new ArrayList<>();
    for (int row = 0; row < rows; row += ROWS_PER_TASK) {
      ByteArrayBuilder part = new ByteArrayBuilder();
      int from = row;
      parts.add(part);
      work.add(() -> write(block, from, Math.min(rows, from + ROWS_PER_TASK), part, offsets));
    }
    threads.runAll(work);
    ByteArrayBuilder keys = new ByteArrayBuilder();
    keys.reserve(parts.stream().mapToInt(part -> part.size).sum());
    parts.forEach(part -> keys.add(part.array, 0, part.size));
    for (int row = 0; row < rows; row++) {
      offsets[row + 1] += offsets[row];
    }
    return BlockColumn.of(LongArrayList.wrap(offsets), keys);
  }

  /** What each field gives for a row. */
  List<@Nullable Object> transformedValues(BlockColumn[] block, int row) {
    List<@Nullable Object> results = new ArrayList<>();
    fields.forEach(field -> results.add(field.transformed(block, row)));
    return results;
  }

  /** Each key's length goes to the element after its row's. */
  private void write(BlockColumn[] block, int from, int to, ByteArrayBuilder keys, long[] lengths) {
    int width = ranks.size();
    for (int row = from; row < to; row++) {
      int start = keys.size;
      keys.reserve(2 * width);
      keys.size += 2 * width;
      long high = 0;
      long low = 0;
      for (int field = 0; field < fields.size(); field++) {
        int value = keys.size;
        fields.get(field).write(block, row, keys);
        if (width > 0) {
          int rank = ranks.get(field).rankOf(keys.array, value, keys.size);
          high = high << 1 | spread[rank >>> Byte.SIZE];
          low = low << 1 | spread[rank & 0xff];
        }
      }
      for (int at = start + width - 1; at >= start; at--, high >>>= Byte.SIZE, low >>>= Byte.SIZE) {
        keys.array[at] = (byte) high;
        keys.array[at + width] = (byte) low;
      }
      lengths[row + 1] = (long) keys.size - start;
    }
  }
}
