package io.sinter.engine.internal.columnar;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;

/** Makes the {@link SortBlock}s of a sort, with the columns side by side, and reads from them. */
final class SortColumns {
  private static final int MAX_DICTIONARY_BYTES = 1 << 20;

  /** A dictionary takes several times the size of its values. */
  private static final int DICTIONARY_OVERHEAD = 6;

  private static final MessageType ADDED =
      Types.buildMessage()
          .required(PrimitiveTypeName.INT64)
          .named("high")
          .required(PrimitiveTypeName.INT64)
          .named("low")
          .required(PrimitiveTypeName.BINARY)
          .named("rest")
          .required(PrimitiveTypeName.INT64)
          .named("origin")
          .required(PrimitiveTypeName.INT64)
          .named("weight")
          .named("sort");

  private final List<SortColumn> columns = new ArrayList<>();
  private final int width;
  private final ParallelColumnTasks tasks;
  private final ParallelColumnTasks allTasks;
  private final Queue<SortBuffers> idle = new ConcurrentLinkedQueue<>();

  SortColumns(List<LeafColumn> leaves, long dictionariesBytes, MergeThreads threads) {
    long each =
        dictionariesBytes
            / DICTIONARY_OVERHEAD
            / Math.max(1, leaves.stream().filter(LeafColumn::isBytes).count());
    for (LeafColumn leaf : leaves) {
      columns.add(new SortColumn(columns.size(), leaf, (int) Math.min(MAX_DICTIONARY_BYTES, each)));
    }
    LeafColumn.of(ADDED).forEach(leaf -> columns.add(new SortColumn(columns.size(), leaf, 0)));
    this.width = leaves.size();
    this.tasks = new ParallelColumnTasks(leaves, threads);
    this.allTasks =
        new ParallelColumnTasks(columns.stream().map(column -> column.leaf).toList(), threads);
  }

  /** The number of columns in a block. */
  int size() {
    return columns.size();
  }

  SortColumn get(int column) {
    return columns.get(column);
  }

  int indexOf(int fieldId) {
    return IntStream.range(0, width)
        .filter(column -> columns.get(column).leaf.fieldId() == fieldId)
        .findFirst()
        .orElseThrow();
  }

  /** A step's own columns, with room for those that the sort adds. */
  BlockColumn[] decode(List<OutputRowGroup.Slice> slices, int rows) {
    if (rows > SortBlock.ROW_MASK) {
      throw new IllegalStateException("Cannot sort a step of " + rows + " rows");
    }
    BlockColumn[] cells = new BlockColumn[columns.size()];
    tasks.run(
        column ->
            withBuffers(
                buffers -> cells[column] = columns.get(column).buffer(slices, rows, buffers)));
    return cells;
  }

  /** Completes what {@link #decode} gave. */
  SortBlock block(BlockColumn[] cells, int rows, BlockColumn[] keys, long firstOrigin) {
    System.arraycopy(keys, 0, cells, width, keys.length);
    int origins = width + keys.length;
    withBuffers(
        buffers -> {
          long[] numbers = buffers.numbers(rows);
          long uniform = 0;
          for (int column = 0; column < origins; column++) {
            uniform += Math.max(0, columns.get(column).uniformRowSize(cells[column]));
          }
          Arrays.fill(numbers, 0, rows, uniform);
          for (int column = 0; column < origins; column++) {
            if (columns.get(column).uniformRowSize(cells[column]) < 0) {
              columns.get(column).addRowSizes(cells[column], rows, numbers);
            }
          }
          cells[origins + 1] = BlockColumn.of(numbers, rows);
          for (int row = 0; row < rows; row++) {
            numbers[row] = firstOrigin + row;
          }
          cells[origins] = BlockColumn.of(numbers, rows);
        });
    return new SortBlock(rows, cells);
  }

  OutputRowGroup.Slice slice(RowSelection selection) {
    return (column, sink) ->
        withBuffers(
            buffers -> new SelectedColumn(columns.get(column), selection, buffers).read(sink));
  }

  /** Copies rows into new blocks, in their order. A block ends once it reaches either limit. */
  List<SortBlock> copy(RowSelection selection, int maxRows, long maxWeight, Runnable checkpoint) {
    int[] ends = ends(selection, maxRows, maxWeight);
    BlockColumn[][] cells = new BlockColumn[ends.length][columns.size()];
    allTasks.run(
        column ->
            withBuffers(
                buffers -> {
                  checkpoint.run();
                  BlockColumn[] packed =
                      new SelectedColumn(columns.get(column), selection, buffers).pack(ends);
                  for (int block = 0; block < ends.length; block++) {
                    cells[block][column] = packed[block];
                  }
                }));
    return IntStream.range(0, ends.length)
        .mapToObj(
            block -> new SortBlock(ends[block] - (block == 0 ? 0 : ends[block - 1]), cells[block]))
        .toList();
  }

  /** Lets go of the buffers, which are as large as the largest selection so far. */
  void releaseBuffers() {
    idle.clear();
  }

  private int[] ends(RowSelection selection, int maxRows, long maxWeight) {
    IntArrayList ends = new IntArrayList();
    int rows = selection.rows();
    withBuffers(
        buffers -> {
          long[] weights = selection.scatter(block -> block.weights, buffers.numbers(rows + 1));
          for (int row = 0; row < rows; ends.add(row)) {
            int end = Math.min(rows, row + maxRows);
            for (long weight = 0; row < end && weight < maxWeight; row++) {
              weight += weights[row];
            }
          }
        });
    return ends.toIntArray();
  }

  private void withBuffers(Consumer<SortBuffers> work) {
    SortBuffers buffers = Objects.requireNonNullElseGet(idle.poll(), SortBuffers::new);
    work.accept(buffers);
    idle.add(buffers);
  }
}
