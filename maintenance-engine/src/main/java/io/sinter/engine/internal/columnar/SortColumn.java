package io.sinter.engine.internal.columnar;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * One column of a sort: it turns batches into {@link BlockColumn}, and gathers those into batches
 * again, in any order. Strings and bytes share one dictionary across all blocks, until that is
 * full.
 */
final class SortColumn {
  final LeafColumn leaf;

  private final int column;
  private final int dictionaryBytes;
  private final OutputDictionary dictionary;
  private final ColumnBatch batch;
  private final ValueVector gathered;

  /** For each value of {@link #batch} while it is gathered, its block and its entry there. */
  private final int[] blocks = new int[ColumnBatch.CAPACITY];

  private final int[] entries = new int[ColumnBatch.CAPACITY];
  private boolean indexing;

  /** Whether every row so far has exactly one entry, and that has a value. */
  private boolean simple;

  SortColumn(int column, LeafColumn leaf, int dictionaryBytes) {
    this.column = column;
    this.leaf = leaf;
    this.dictionaryBytes = dictionaryBytes;
    this.dictionary = new OutputDictionary(leaf);
    this.batch = new ColumnBatch(leaf);
    this.gathered = batch.values;
    this.indexing = leaf.isBytes() && dictionaryBytes > 0;
    this.simple = leaf.maxRepetition() == 0;
  }

  BlockColumn buffer(List<OutputRowGroup.Slice> slices, int rows) {
    BlockColumnBuilder builder = new BlockColumnBuilder(leaf, rows, leaf.isBytes() && !indexing);
    int entriesInUse = dictionary.entries().count;
    for (OutputRowGroup.Slice slice : slices) {
      slice.read(column, next -> add(next, builder, entriesInUse));
    }
    BlockColumn cells = builder.build();
    simple &= cells.definitions.allEqual(leaf.maxDefinition());
    return cells;
  }

  /** The picked rows, in their order. */
  BlockColumn copy(SortedRows.Selection selection) {
    return buffer(List.of((same, sink) -> gather(selection, sink)), selection.rows());
  }

  void gather(SortedRows.Selection selection, Consumer<ColumnBatch> sink) {
    BlockColumn[] sources = new BlockColumn[selection.blocks.length];
    Arrays.setAll(sources, block -> selection.blocks[block].columns[column]);
    if (simple) {
      for (int from = selection.from; from < selection.to; from += ColumnBatch.CAPACITY) {
        pickValues(selection.places, from, Math.min(ColumnBatch.CAPACITY, selection.to - from));
        emit(sources, sink);
      }
      return;
    }
    for (int pick = selection.from; pick < selection.to; pick++) {
      pickEntries(sources, selection.places[pick], sink);
    }
    if (batch.entries > 0) {
      emit(sources, sink);
    }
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

  /** Adds about what each row of this column takes with no dictionary. */
  void addRowSizes(BlockColumn cells, long[] weights) {
    int entryBytes = leaf.width() == 0 ? Integer.BYTES : leaf.width();
    if (leaf.width() > 0 && leaf.maxRepetition() == 0) {
      for (int row = 0; row < weights.length; row++) {
        weights[row] += entryBytes;
      }
      return;
    }
    for (int row = 0, entry = 0; row < weights.length; row++) {
      for (int end = firstEntry(cells, row + 1); entry < end; entry++) {
        weights[row] +=
            entryBytes + (leaf.width() == 0 && hasValue(cells, entry) ? length(cells, entry) : 0L);
      }
    }
  }

  private int firstEntry(BlockColumn cells, int row) {
    return leaf.maxRepetition() == 0 ? row : cells.firstEntries.getInt(row);
  }

  private void add(ColumnBatch next, BlockColumnBuilder builder, int entriesInUse) {
    if (!indexing) {
      builder.addValues(next);
    } else if (next.values == dictionary.entries()) {
      builder.addIds(next, next.ids);
    } else {
      dictionary.encode(next, 0, next.present, entries, 0);
      builder.addIds(next, entries);
      if (dictionary.plainBytes() > dictionaryBytes) {
        indexing = false;
        builder.decodeIds(dictionary.entries());
        dictionary.seal(entriesInUse);
        dictionary.entries().trim();
      }
    }
  }

  private void pickValues(int[] places, int from, int count) {
    for (int value = 0; value < count; value++) {
      blocks[value] = places[from + value] >>> SortBlock.ROW_BITS;
      entries[value] = places[from + value] & SortBlock.ROW_MASK;
    }
    batch.rows = count;
    batch.entries = count;
    batch.present = count;
  }

  private void pickEntries(BlockColumn[] sources, int place, Consumer<ColumnBatch> sink) {
    int block = place >>> SortBlock.ROW_BITS;
    int row = place & SortBlock.ROW_MASK;
    BlockColumn cells = sources[block];
    batch.rows++;
    for (int entry = firstEntry(cells, row), end = firstEntry(cells, row + 1);
        entry < end;
        entry++) {
      int definition = cells.definitions.getInt(entry);
      batch.repetitions[batch.entries] = cells.repetitions.getInt(entry);
      batch.definitions[batch.entries++] = definition;
      blocks[batch.present] = block;
      entries[batch.present] = entry;
      batch.present += definition == leaf.maxDefinition() ? 1 : 0;
      if (batch.entries == ColumnBatch.CAPACITY) {
        emit(sources, sink);
      }
    }
  }

  /** The loops are short, so that the processor has many of their scattered reads under way. */
  private void emit(BlockColumn[] sources, Consumer<ColumnBatch> sink) {
    int count = batch.present;
    batch.indexed = indexing;
    batch.values = indexing ? dictionary.entries() : gathered;
    gathered.clear();
    if (indexing) {
      for (int value = 0; value < count; value++) {
        batch.ids[value] = sources[blocks[value]].numbers.getInt(entries[value]);
      }
    } else if (leaf.isBytes()) {
      gatherSlices(sources, count);
    } else {
      gathered.reserve(count);
      long[] numbers = gathered.numbers;
      for (int value = 0; value < count; value++) {
        numbers[value] = sources[blocks[value]].numbers.get(entries[value]);
      }
      gathered.count = count;
    }
    sink.accept(batch);
    batch.rows = 0;
    batch.entries = 0;
    batch.present = 0;
  }

  private void gatherSlices(BlockColumn[] sources, int count) {
    int[] starts = batch.ids;
    int[] lengths = entries;
    for (int value = 0; value < count; value++) {
      starts[value] = start(sources[blocks[value]], entries[value]);
      lengths[value] = length(sources[blocks[value]], entries[value]);
    }
    for (int value = 0; value < count; value++) {
      gathered.add(array(sources[blocks[value]]), starts[value], lengths[value]);
    }
  }
}
