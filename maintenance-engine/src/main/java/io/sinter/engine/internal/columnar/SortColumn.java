package io.sinter.engine.internal.columnar;

import java.util.List;

/**
 * One column of a sort, which turns batches into {@link BlockColumn}. Strings and bytes share one
 * dictionary across all blocks, until that is full.
 */
final class SortColumn {
  /** Values up to this long count alike for a row's weight. */
  private static final int SHORT_VALUE_BYTES = 32;

  final LeafColumn leaf;
  final int column;

  private final int dictionaryBytes;
  private final OutputDictionary dictionary;
  private boolean indexing;
  private int longestEntry;

  SortColumn(int column, LeafColumn leaf, int dictionaryBytes) {
    this.column = column;
    this.leaf = leaf;
    this.dictionaryBytes = dictionaryBytes;
    this.dictionary = new OutputDictionary(leaf);
    this.indexing = leaf.isBytes() && dictionaryBytes > 0;
  }

  BlockColumn buffer(List<OutputRowGroup.Slice> slices, int rows, SortBuffers buffers) {
    BlockColumnBuilder builder =
        new BlockColumnBuilder(leaf, rows, leaf.isBytes() && !indexing, buffers);
    ValueVector entries = dictionary.entries();
    int entriesInUse = entries.count;
    int[] ids = new int[indexing ? ColumnBatch.CAPACITY : 0];
    for (OutputRowGroup.Slice slice : slices) {
      slice.read(column, next -> add(next, builder, ids, entriesInUse));
    }
    for (int id = entriesInUse; id < entries.count; id++) {
      longestEntry = Math.max(longestEntry, entries.lengths[id]);
    }
    return builder.build();
  }

  /** What the ids of this column's blocks point into. */
  ValueVector dictionary() {
    return dictionary.entries();
  }

  boolean hasValue(BlockColumn cells, int entry) {
    return cells.definitions.get(entry) == leaf.maxDefinition();
  }

  /** The array in which the column's strings or bytes lie. */
  byte[] array(BlockColumn cells) {
    return cells.plain ? cells.bytes : dictionary.entries().data.array;
  }

  int start(BlockColumn cells, int entry) {
    return cells.plain
        ? cells.start(entry)
        : dictionary.entries().starts[cells.numbers.getInt(entry)];
  }

  int length(BlockColumn cells, int entry) {
    return cells.plain
        ? cells.start(entry + 1) - cells.start(entry)
        : dictionary.entries().lengths[cells.numbers.getInt(entry)];
  }

  /** About what each row takes with no dictionary, if that is much the same for all. Else -1. */
  int uniformRowSize(BlockColumn cells) {
    if (leaf.maxRepetition() > 0) {
      return -1;
    } else if (leaf.width() > 0) {
      return leaf.width();
    } else if (cells.plain) {
      return cells.isBlank() ? Integer.BYTES : -1;
    }
    return longestEntry <= SHORT_VALUE_BYTES ? Integer.BYTES + longestEntry : -1;
  }

  /** Adds about what each row of this column takes with no dictionary. */
  void addRowSizes(BlockColumn cells, int rows, long[] weights) {
    if (cells.plain && leaf.maxRepetition() == 0) {
      for (int row = 0; row < rows; row++) {
        weights[row] += Integer.BYTES + cells.numbers.get(row + 1) - cells.numbers.get(row);
      }
      return;
    }
    int entryBytes = leaf.width() == 0 ? Integer.BYTES : leaf.width();
    for (int row = 0, entry = 0; row < rows; row++) {
      for (int end = firstEntry(cells, row + 1); entry < end; entry++) {
        weights[row] +=
            entryBytes + (leaf.width() == 0 && hasValue(cells, entry) ? length(cells, entry) : 0L);
      }
    }
  }

  int firstEntry(BlockColumn cells, int row) {
    return leaf.maxRepetition() == 0 ? row : cells.firstEntries.getInt(row);
  }

  private void add(ColumnBatch next, BlockColumnBuilder builder, int[] ids, int entriesInUse) {
    if (!indexing) {
      builder.addValues(next);
      return;
    }
    dictionary.encode(next, 0, next.present, ids, 0);
    builder.addIds(next, ids);
    if (dictionary.plainBytes() > dictionaryBytes) {
      indexing = false;
      builder.decodeIds(dictionary.entries());
      dictionary.seal(entriesInUse);
    }
  }
}
