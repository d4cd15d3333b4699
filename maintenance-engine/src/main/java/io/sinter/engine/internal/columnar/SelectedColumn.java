package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.columnar.PackedNumbers.Packing;
import java.util.function.Consumer;

/** One column of a {@link RowSelection}, which it gives in order, as batches or as new blocks. */
final class SelectedColumn {
  private static final int FETCHED_SLICES = 128;

  private final SortColumn column;
  private final LeafColumn leaf;
  private final RowSelection selection;
  private final SortBuffers buffers;
  private final BlockColumn[] sources;
  private final byte[][] arrays;

  /** Whether the values are slices, and not numbers or ids. */
  private boolean plain;

  /** Whether no row has a null or an empty collection. */
  private boolean dense = true;

  private boolean blank = true;

  @SuppressWarnings("UnusedVariable") // Without it the compiler would drop the reads.
  private int fetched;

  SelectedColumn(SortColumn column, RowSelection selection, SortBuffers buffers) {
    this.column = column;
    this.leaf = column.leaf;
    this.selection = selection;
    this.buffers = buffers;
    this.sources = new BlockColumn[selection.blocks.length];
    this.arrays = new byte[sources.length][];
    for (int block = 0; block < sources.length; block++) {
      BlockColumn cells = selection.blocks[block].columns[column.column];
      sources[block] = cells;
      arrays[block] = column.array(cells);
      plain |= cells.plain;
      dense &= cells.definitions.allEqual(leaf.maxDefinition());
      blank &= cells.isBlank();
    }
  }

  void read(Consumer<ColumnBatch> sink) {

    ColumnBatch batch = new ColumnBatch(leaf);
    if (leaf.maxRepetition() > 0) {
      readRepeated(selection.from, selection.to, batch, sink);
      return;
    }
    long[] values = scatterValues();
    long[] definitions = scatterDefinitions();
    int[] places = selection.places;
    int[] presentPlaces = new int[dense ? 0 : ColumnBatch.CAPACITY];
    for (int first = 0; first < selection.rows(); first += ColumnBatch.CAPACITY) {
      int rows = Math.min(ColumnBatch.CAPACITY, selection.rows() - first);
      int present = dense ? rows : 0;
      for (int row = 0; !dense && row < rows; row++) {
        batch.definitions[row] = (int) definitions[first + row];
        values[first + present] = values[first + row];
        presentPlaces[present] = places[selection.from + first + row];
        present += batch.definitions[row] == leaf.maxDefinition() ? 1 : 0;
      }
      batch.rows = rows;
      batch.entries = rows;
      batch.present = present;
      fill(
          batch, values, first, dense ? places : presentPlaces, dense ? selection.from + first : 0);
      sink.accept(batch);
    }
  }

  /** The column of a block for each stretch of rows, which end where {@code ends} say. */
  BlockColumn[] pack(int[] ends) {
    BlockColumn[] packed = new BlockColumn[ends.length];
    if (leaf.maxRepetition() > 0) {
      ColumnBatch batch = new ColumnBatch(leaf);
      for (int block = 0, first = 0; block < ends.length; first = ends[block++]) {
        BlockColumnBuilder builder =
            new BlockColumnBuilder(leaf, ends[block] - first, plain, buffers);
        readRepeated(
            selection.from + first,
            selection.from + ends[block],
            batch,
            leaf.isBytes() && !plain ? ids -> builder.addIds(ids, ids.ids) : builder::addValues);
        packed[block] = builder.build();
      }
      return packed;
    }
    long[] values = blank ? new long[0] : scatterValues();
    long[] definitions = scatterDefinitions();
    for (int block = 0, first = 0; block < ends.length; first = ends[block++]) {
      int end = ends[block];
      Packing levels =
          dense ? Packing.constant(leaf.maxDefinition()) : new Packing(definitions, first, end);
      if (blank) {
        packed[block] = BlockColumn.of(levels, Packing.NONE, buffers.emptyData());
      } else if (plain) {
        packed[block] = packSlices(levels, values, first, end);
      } else {
        packed[block] = BlockColumn.of(levels, new Packing(values, first, end), null);
      }
    }
    return packed;
  }

  private BlockColumn packSlices(Packing levels, long[] slices, int first, int end) {
    long[] offsets = buffers.offsets(end - first + 1);
    ByteArrayBuilder data = buffers.emptyData();
    byte[] target = data.reserve(bytesFor(slices, first, end - first, 0));
    int size = 0;
    for (int row = first; row < end; row++) {
      if ((row - first) % FETCHED_SLICES == 0) {
        fetch(
            slices,
            row,
            Math.min(FETCHED_SLICES, end - row),
            selection.places,
            selection.from + row);
      }
      byte[] source = arrays[selection.places[selection.from + row] >>> SortBlock.ROW_BITS];
      offsets[row - first] = size;
      BlockColumn.copySlice(source, startOf(slices[row]), (int) slices[row], target, size);
      size += (int) slices[row];
    }
    offsets[end - first] = size;
    data.size = size;
    return BlockColumn.of(levels, new Packing(offsets, 0, end - first + 1), data);
  }

  private long[] scatterDefinitions() {
    return dense
        ? new long[0]
        : selection.scatter(
            block -> block.columns[column.column].definitions,
            buffers.definitions(selection.rows() + 1));
  }

  /** Each row's {@link #valueOf}. */
  private long[] scatterValues() {
    long[] values = buffers.numbers(selection.rows() + 1);
    selection.forEachSpan(
        (block, firstRow, rows, ranks, firstRank) -> {
          BlockColumn cells = sources[block];
          if (!plain) {
            cells.numbers.scatter(firstRow, rows, ranks, firstRank, values);
          } else if (cells.plain) {
            for (int row = 0, start = cells.start(firstRow); row < rows; row++) {
              int end = cells.start(firstRow + row + 1);
              values[ranks[firstRank + row]] = slice(start, end - start);
              start = end;
            }
          } else {
            for (int row = 0; row < rows; row++) {
              values[ranks[firstRank + row]] =
                  column.hasValue(cells, firstRow + row) ? valueOf(cells, firstRow + row) : 0;
            }
          }
        });
    return values;
  }

  /** A number, an id, or a slice of the block's array in {@link #arrays}. */
  private long valueOf(BlockColumn cells, int entry) {
    return plain
        ? slice(column.start(cells, entry), column.length(cells, entry))
        : cells.numbers.get(entry);
  }

  private void readRepeated(int from, int to, ColumnBatch batch, Consumer<ColumnBatch> sink) {
    long[] values = buffers.offsets(ColumnBatch.CAPACITY);
    int[] places = new int[ColumnBatch.CAPACITY];
    Runnable flush =
        () -> {
          fill(batch, values, 0, places, 0);
          sink.accept(batch);
          batch.rows = 0;
          batch.entries = 0;
          batch.present = 0;
        };
    for (int pick = from; pick < to; pick++) {
      BlockColumn cells = sources[selection.places[pick] >>> SortBlock.ROW_BITS];
      int row = selection.rowAt(pick);
      batch.rows++;
      for (int entry = column.firstEntry(cells, row), end = column.firstEntry(cells, row + 1);
          entry < end;
          entry++) {
        int definition = cells.definitions.getInt(entry);
        batch.repetitions[batch.entries] = cells.repetitions.getInt(entry);
        batch.definitions[batch.entries++] = definition;
        if (definition == leaf.maxDefinition()) {
          places[batch.present] = selection.places[pick];
          values[batch.present++] = valueOf(cells, entry);
        }
        if (batch.entries == ColumnBatch.CAPACITY) {
          flush.run();
        }
      }
    }
    if (batch.entries > 0) {
      flush.run();
    }
  }

  /** Gives a batch its values, each a {@link #valueOf} the row at the same index of the places. */
  private void fill(ColumnBatch batch, long[] values, int first, int[] places, int firstPlace) {
    int count = batch.present;
    if (leaf.isBytes() && !plain) {
      batch.indexed = true;
      batch.values = column.dictionary();
      for (int value = 0; value < count; value++) {
        batch.ids[value] = (int) values[first + value];
      }
      return;
    }
    ValueVector vector = batch.values;
    vector.clear();
    vector.reserve(count);
    vector.count = count;
    if (!plain) {
      System.arraycopy(values, first, vector.numbers, 0, count);
      return;
    }
    int prefix = leaf.width() == 0 ? Integer.BYTES : 0;
    byte[] target = vector.data.reserve(bytesFor(values, first, count, prefix));
    int size = 0;
    for (int value = 0; value < count; value++) {
      if (value % FETCHED_SLICES == 0) {
        fetch(
            values,
            first + value,
            Math.min(FETCHED_SLICES, count - value),
            places,
            firstPlace + value);
      }
      long slice = values[first + value];
      byte[] source = arrays[places[firstPlace + value] >>> SortBlock.ROW_BITS];
      // Where the encoding has no length, the value overwrites it.
      ByteArrayBuilder.setInt(target, size, (int) slice);
      size += prefix;
      BlockColumn.copySlice(source, startOf(slice), (int) slice, target, size);
      vector.starts[value] = size;
      vector.lengths[value] = (int) slice;
      size += (int) slice;
    }
    vector.data.size = size;
  }

  /** Reads into the cache many slices at once, where to copy them would wait for each in turn. */
  private void fetch(long[] slices, int first, int count, int[] places, int firstPlace) {
    int sum = 0;
    for (int value = 0; value < count; value++) {
      byte[] source = arrays[places[firstPlace + value] >>> SortBlock.ROW_BITS];
      int start = startOf(slices[first + value]);
      if (start <= source.length - BlockColumn.SLACK_BYTES) {
        sum += source[start] + source[start + BlockColumn.SLACK_BYTES - 1];
      }
    }
    fetched = sum;
  }

  private static int bytesFor(long[] slices, int first, int count, int prefix) {
    long bytes = BlockColumn.SLACK_BYTES + (long) count * prefix;
    for (int value = first; value < first + count; value++) {
      bytes += (int) slices[value];
    }
    return Math.toIntExact(bytes);
  }

  private static long slice(int start, int length) {
    return (long) start << Integer.SIZE | length;
  }

  private static int startOf(long slice) {
    return (int) (slice >>> Integer.SIZE);
  }
}
