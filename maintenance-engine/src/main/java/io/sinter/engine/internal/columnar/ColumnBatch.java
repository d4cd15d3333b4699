package io.sinter.engine.internal.columnar;

import java.util.BitSet;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive entries of one column. An entry is a value, a null or an empty collection. A batch is
 * used again for the next entries, and a repeated column's row can span batches.
 */
final class ColumnBatch {
  static final int CAPACITY = 2048;
  static final int EMPTY_BYTES = 3 * CAPACITY * Integer.BYTES;

  private static final LeafColumn ANY_COLUMN =
      LeafColumn.of(
              Types.buildMessage().required(PrimitiveTypeName.INT32).named("any").named("any"))
          .get(0);
  private static final ValueVector NO_VALUES = new ValueVector(ANY_COLUMN);
  private static final ThreadLocal<ColumnBatch> OF_THREAD =
      ThreadLocal.withInitial(() -> new ColumnBatch(ANY_COLUMN));

  /** Unused where the column is not repeated. */
  final int[] repetitions = new int[CAPACITY];

  /** Unused while {@link #isDense}. */
  final int[] definitions = new int[CAPACITY];

  final int[] ids = new int[CAPACITY];
  int entries;

  /** The entries that hold a value. */
  int present;

  /** The rows that begin here. */
  int rows;

  /** The values, or while {@link #indexed} the dictionary that {@link #ids} point into. */
  ValueVector values;

  /** A dictionary is never changed, so its identity stands for its content. */
  boolean indexed;

  /** The page that these entries are from, unless its compressed bytes cannot serve again. */
  @Nullable StoredPage storedPage;

  /** How many entries of {@link #storedPage} follow. */
  int leftInStoredPage;

  ColumnBatch(LeafColumn leaf) {
    this.values = new ValueVector(leaf);
  }

  /**
   * The batch that this thread reads into, so that a column needs none of its own. Whoever uses it
   * calls {@link #forgetValues} at the end, and reads no other column meanwhile.
   */
  static ColumnBatch ofThread() {
    return OF_THREAD.get();
  }

  void forgetValues() {
    values = NO_VALUES;
    storedPage = null;
  }

  /** The lengths of its strings or bytes together. */
  long valueBytes() {
    long bytes = 0;
    for (int value = 0; value < present; value++) {
      bytes += values.lengths[indexOf(value)];
    }
    return bytes;
  }

  boolean isDense() {
    return present == entries;
  }

  /** Where in {@link #values} the value with this ordinal is. */
  int indexOf(int value) {
    return indexed ? ids[value] : value;
  }

  /** How many entries of a range have this definition level, above which there is none. */
  int countAtLevel(int from, int to, int level) {
    int count = 0;
    for (int entry = from; entry < to; entry++) {
      count += (level - 1 - definitions[entry]) >>> 31;
    }
    return count;
  }

  /** Drops deleted rows. {@code firstRow} is the position of the first row that begins here. */
  void removeDeleted(BitSet deleted, int firstRow, LeafColumn leaf) {
    storedPage = deleted.isEmpty() ? storedPage : null;
    boolean repeated = leaf.maxRepetition() > 0;
    int next = deleted.nextSetBit(repeated && repetitions[0] != 0 ? firstRow - 1 : firstRow);
    if (next < 0 || next >= firstRow + rows) {
      return;
    }
    if (repeated || !isDense()) {
      removeEntries(deleted, firstRow, repeated, leaf.maxDefinition());
      return;
    }
    int kept = next - firstRow;
    for (int from = deleted.nextClearBit(next) - firstRow; from < entries; ) {
      next = deleted.nextSetBit(firstRow + from);
      int to = next < 0 ? entries : Math.min(entries, next - firstRow);
      move(from, kept, to - from);
      kept += to - from;
      from = deleted.nextClearBit(firstRow + to) - firstRow;
    }
    entries = kept;
    present = kept;
    rows = kept;
  }

  private void removeEntries(BitSet deleted, int firstRow, boolean repeated, int maxDefinition) {
    boolean dense = isDense();
    int row = firstRow - 1;
    int value = 0;
    int all = entries;
    entries = 0;
    present = 0;
    rows = 0;
    for (int entry = 0; entry < all; entry++) {
      int begins = !repeated || repetitions[entry] == 0 ? 1 : 0;
      boolean hasValue = dense || definitions[entry] == maxDefinition;
      row += begins;
      if (!deleted.get(row)) {
        rows += begins;
        repetitions[entries] = repetitions[entry];
        definitions[entries++] = definitions[entry];
        if (hasValue && indexed) {
          ids[present++] = ids[value];
        } else if (hasValue) {
          values.move(value, present++, 1);
        }
      }
      value += hasValue ? 1 : 0;
    }
  }

  private void move(int from, int to, int length) {
    if (indexed) {
      System.arraycopy(ids, from, ids, to, length);
    } else {
      values.move(from, to, length);
    }
  }
}
