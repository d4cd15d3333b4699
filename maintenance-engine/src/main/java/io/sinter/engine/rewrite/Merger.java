package io.sinter.engine.rewrite;

import io.sinter.engine.columnar.ColumnScan;
import io.sinter.engine.columnar.ColumnarMerger;
import io.sinter.engine.deletes.EqualityDeletes;
import io.sinter.engine.deletes.KeyColumns;
import io.sinter.engine.deletes.KeyReader;
import io.sinter.engine.order.RowOrder;
import io.sinter.engine.storage.MemoryBudget;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.OutputFile;

/**
 * Turns many data files into few. It is called from several threads at once. Each method throws
 * {@link RefusedFileException} for a file that cannot be rewritten exactly. What a merger does not
 * do itself, the columnar one does on one thread.
 */
public interface Merger {
  /**
   * Writes the live rows of the sources, in their order, so that the row map follows from counts
   * alone. Each output but the last is close to the target size, a remainder below a quarter of the
   * target joins the output before it, and no output is empty.
   */
  Merged merge(MergeTask task);

  /**
   * As {@link #merge}, with the rows in the given order; equal ones stay in theirs. It also writes
   * the {@link SortedRowMap}.
   */
  default Merged sort(MergeTask task, RowOrder order, OutputFile rowMap) {
    try (ColumnarMerger columnar = new ColumnarMerger(memory())) {
      return columnar.sort(task, order, rowMap);
    }
  }

  /** As {@link #sort}, with each row in its partition of the task's spec, whichever that names. */
  default Merged repartition(MergeTask task, OutputFile rowMap) {
    try (ColumnarMerger columnar = new ColumnarMerger(memory())) {
      return columnar.repartition(task, rowMap);
    }
  }

  /** Reads the sources as a rewrite would, and writes nothing. */
  default void tryReading(MergeTask task) {
    try (ColumnarMerger columnar = new ColumnarMerger(memory())) {
      columnar.tryReading(task);
    }
  }

  /** Matches with this merger's way of reading keys, and within its budget. */
  default EqualityDeletes equalityDeletes(Table table, Runnable checkpoint) {
    return new EqualityDeletes(table, key -> keys(table, key), memory(), checkpoint);
  }

  /** Reads the columns by which equality deletes are matched. */
  default KeyReader keys(Table table, KeyColumns key) {
    return new ColumnScan(table, key.schema());
  }

  /** The budget that merges share with the matching of equality deletes. */
  default MemoryBudget memory() {
    return MemoryBudget.ofHeap();
  }
}
