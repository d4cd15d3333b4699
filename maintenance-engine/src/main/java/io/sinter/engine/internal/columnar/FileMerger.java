package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.deletes.EqualityDeleteMatcher;
import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.rewrite.SortPart;
import io.sinter.engine.internal.rewrite.SortedParts;
import io.sinter.engine.internal.rewrite.SortedRowMap;
import io.sinter.engine.internal.storage.MemoryBudget;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.OutputFile;

/**
 * Turns many data files into few. It is called from several threads at once. Each method throws
 * {@link RefusedFileException} for a file that cannot be rewritten exactly.
 */
public interface FileMerger {
  /**
   * Writes the live rows of the sources, in their order, so that the row map follows from counts
   * alone. Each output but the last is close to the target size, a remainder below a quarter of the
   * target joins the output before it, and no output is empty.
   */
  MergeResult merge(MergeTask task);

  /**
   * As {@link #merge}, with the rows in the given order; equal ones stay in theirs. It also writes
   * the {@link SortedRowMap}.
   */
  MergeResult sort(MergeTask task, RowOrder order, OutputFile rowMap);

  /**
   * As {@link #sort}, for only the rows in one range of keys. Its map is of use only to {@link
   * SortedParts}, which joins it with those of the other parts.
   */
  MergeResult sortPart(MergeTask task, RowOrder order, SortPart part, OutputFile rowMap);

  /** As {@link #sort}, with each row in its partition of the task's spec, whichever that names. */
  MergeResult repartition(MergeTask task, OutputFile rowMap);

  /** Reads the sources as a rewrite would, and writes nothing. */
  void checkReadable(MergeTask task);

  /**
   * Gives the live values of each of the task's columns, which must be primitive, to its set.
   *
   * @param heldBytes what the sets take, which it reserves meanwhile
   */
  void collect(MergeTask task, List<? extends ValueSet> sets, long heldBytes);

  /** The budget that its work shares with whatever else reads rows. */
  MemoryBudget memory();

  /** Matches with this merger's way of reading keys, and within its budget. */
  EqualityDeleteMatcher deleteMatcher(Table table, Runnable checkpoint);
}
