package io.sinter.engine.columnar;

import io.sinter.engine.rewrite.MergeTask;
import java.util.ArrayList;
import java.util.Arrays;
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

  private final HeldColumns columns;
  private final Opener opener;

  /** Gives the partition of a row. Null where all rows stay in the task's. */
  private final @Nullable BiFunction<Block, Integer, StructLike> partitions;

  private final List<DataFile> files = new ArrayList<>();
  private RollingOutput output;
  private byte @Nullable [] key;
  private long rowsToCome;

  SortedOutput(
      MergeTask task,
      HeldColumns columns,
      Opener opener,
      @Nullable BiFunction<Block, Integer, StructLike> partitions) {
    this.columns = columns;
    this.opener = opener;
    this.partitions = partitions;
    this.rowsToCome = task.liveRows();
    this.output = opener.open(task.partition(), rowsToCome);
  }

  /** The input bytes that the next step should take. */
  double stepBytes() {
    return output.stepBytes();
  }

  boolean isBetweenFiles() {
    return output.isBetweenFiles();
  }

  void write(SortedRows.Picks picks, double inputBytesPerWeight) {
    for (int from = picks.from; from < picks.to; ) {
      SortedRows.Picks part = partitions == null ? picks : nextPartition(picks, from, partitions);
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
  private SortedRows.Picks nextPartition(
      SortedRows.Picks picks, int from, BiFunction<Block, Integer, StructLike> partitionOf) {
    if (!hasCurrentKey(picks, from)) {
      Block block = picks.blocks[picks.places[from] >>> Block.ROW_BITS];
      int row = picks.places[from] & Block.ROW_MASK;
      key = Arrays.copyOfRange(block.keys.bytes, block.keys.start(row), block.keys.start(row + 1));
      files.addAll(output.finish());
      output = opener.open(partitionOf.apply(block, row), rowsToCome);
    }
    int to = from + 1;
    while (to < picks.to && hasCurrentKey(picks, to)) {
      to++;
    }
    return SortedRows.Picks.take(picks.blocks, picks.places, from, to - from, Long.MAX_VALUE);
  }

  private boolean hasCurrentKey(SortedRows.Picks picks, int pick) {
    Cells keys = picks.blocks[picks.places[pick] >>> Block.ROW_BITS].keys;
    int row = picks.places[pick] & Block.ROW_MASK;
    return key != null
        && Arrays.equals(key, 0, key.length, keys.bytes, keys.start(row), keys.start(row + 1));
  }
}
