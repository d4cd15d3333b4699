package io.sinter.engine.internal.columnar;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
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
          .required(PrimitiveTypeName.BINARY)
          .named("key")
          .required(PrimitiveTypeName.INT64)
          .named("origin")
          .required(PrimitiveTypeName.INT64)
          .named("weight")
          .named("sort");

  private final List<SortColumn> columns = new ArrayList<>();
  private final int width;
  private final ParallelColumnTasks tasks;
  private final ParallelColumnTasks allTasks;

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
    tasks.run(column -> cells[column] = columns.get(column).buffer(slices, rows));
    return cells;
  }

  /** Completes what {@link #decode} gave. */
  SortBlock block(BlockColumn[] cells, int rows, BlockColumn keys, long firstOrigin) {
    long[] numbers = new long[rows];
    cells[width] = keys;
    for (int column = 0; column <= width; column++) {
      columns.get(column).addRowSizes(cells[column], numbers);
    }
    cells[width + 2] = BlockColumn.of(numbers);
    for (int row = 0; row < rows; row++) {
      numbers[row] = firstOrigin + row;
    }
    cells[width + 1] = BlockColumn.of(numbers);
    return new SortBlock(rows, cells);
  }

  OutputRowGroup.Slice slice(SortedRows.Selection selection) {
    return (column, sink) -> columns.get(column).gather(selection, sink);
  }

  /** Does something for each column of a block, side by side. */
  void forEach(IntConsumer work) {
    allTasks.run(work);
  }
}
