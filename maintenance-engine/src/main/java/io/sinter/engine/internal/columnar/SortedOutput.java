package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.rewrite.MergeTask;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** Writes the rows of a sort. If it sorts by partition, each partition gets files of its own. */
final class SortedOutput implements AutoCloseable {
  /** Opens the output of a partition, given at most how many rows it will get. */
  interface Opener {
    RollingOutput open(StructLike partition, long rows);
  }

  private final SortColumns columns;
  private final Opener opener;

  /** Gives the partition of a row. Null where all rows stay in the task's. */
  private final @Nullable BiFunction<SortBlock, Integer, StructLike> partitions;

  private final List<DataFile> files = new ArrayList<>();
  private RollingOutput output;

  /** A row of the open partition. */
  private @Nullable SortBlock keyBlock;

  private int keyRow;
  private long rowsToCome;

  SortedOutput(
      MergeTask task,
      long rows,
      SortColumns columns,
      Opener opener,
      @Nullable BiFunction<SortBlock, Integer, StructLike> partitions) {
    this.columns = columns;
    this.opener = opener;
    this.partitions = partitions;
    this.rowsToCome = rows;
    this.output = opener.open(task.partition(), rowsToCome);
  }

  /** The input bytes that the next step should take. */
  double stepBytes() {
    return output.stepBytes();
  }

  boolean isBetweenFiles() {
    return output.isBetweenFiles();
  }

  void write(RowSelection selection, double inputBytesPerWeight) {
    for (int from = selection.from; from < selection.to; ) {
      RowSelection part =
          partitions == null ? selection : nextPartition(selection, from, partitions);
      output.write(List.of(columns.slice(part)), part.rows(), part.weight * inputBytesPerWeight);
      rowsToCome -= part.rows();
      from = part.to;
    }
  }

  List<DataFile> finish() {
    files.addAll(output.finish());
    return List.copyOf(files);
  }

  /** Gives up an unfinished file. */
  @Override
  public void close() {
    output.close();
  }

  /** The rows that share a key with the first, for whose partition the output is then open. */
  private RowSelection nextPartition(
      RowSelection selection, int from, BiFunction<SortBlock, Integer, StructLike> partitionOf) {
    if (!hasCurrentKey(selection, from)) {
      SortBlock block = selection.blockAt(from);
      keyBlock = block;
      keyRow = selection.rowAt(from);
      files.addAll(output.finish());
      output = opener.open(partitionOf.apply(block, keyRow), rowsToCome);
    }
    int to = from + 1;
    while (to < selection.to && hasCurrentKey(selection, to)) {
      to++;
    }
    return selection.take(from, to - from, Long.MAX_VALUE);
  }

  private boolean hasCurrentKey(RowSelection selection, int pick) {
    return keyBlock != null
        && keyBlock.compareKeys(keyRow, selection.blockAt(pick), selection.rowAt(pick)) == 0;
  }
}
