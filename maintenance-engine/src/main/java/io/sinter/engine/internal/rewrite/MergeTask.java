package io.sinter.engine.internal.rewrite;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.TypeUtil;
import org.apache.parquet.format.FileMetaData;

/**
 * Files to merge into Parquet files.
 *
 * @param schema the columns to write: the table's, and from format version 3 on those of row
 *     lineage
 * @param mayCopyRowGroups whether a large row group with no deletes may be copied as it is
 * @param newFile gives each output of a partition; the caller removes those that end up unused
 * @param checkpoint to be passed often, and told how far the work has come
 * @param footers may be shown the footer of a source, from any thread, to save reading it again
 */
public record MergeTask(
    FrozenTable table,
    Schema schema,
    PartitionSpec spec,
    StructLike partition,
    List<MergeInput> sources,
    long targetFileSize,
    boolean mayCopyRowGroups,
    Function<StructLike, OutputFile> newFile,
    Checkpoint checkpoint,
    BiConsumer<MergeInput, FileMetaData> footers) {

  /** All columns of the sources, into files with this label in their names. */
  public static MergeTask of(
      FrozenTable table,
      PartitionSpec spec,
      StructLike partition,
      List<MergeInput> sources,
      RunType type,
      Policy policy,
      OutputFiles files,
      String label,
      Checkpoint checkpoint) {
    String named =
        label + FormerSpecs.label(sources.stream().map(MergeInput::file).toList(), spec.specId());
    return new MergeTask(
        table,
        table.formatVersion() >= 3
            ? MetadataColumns.schemaWithRowLineage(table.schema())
            : table.schema(),
        spec,
        partition,
        sources,
        policy.fileSizes().target(),
        // A writer may have put values of other row groups into a row group's dictionary.
        type != RunType.FULL && type != RunType.ERASE,
        tuple -> files.newContentFile(named, FileFormat.PARQUET, spec, tuple),
        checkpoint,
        (source, footer) -> {});
  }

  /** Some columns of files from any partitions, for work that writes nothing. */
  public static MergeTask toRead(
      FrozenTable table, Schema columns, List<MergeInput> sources, Checkpoint checkpoint) {
    PartitionSpec spec = PartitionSpec.unpartitioned();
    return new MergeTask(
        table,
        columns,
        spec,
        new PartitionData(spec.partitionType()),
        sources,
        Long.MAX_VALUE,
        false,
        tuple -> {
          throw new IllegalStateException("A task that only reads has no output");
        },
        checkpoint,
        (source, footer) -> {});
  }

  public long inputBytes() {
    return sources.stream().mapToLong(source -> source.file().fileSizeInBytes()).sum();
  }

  public long liveRows() {
    return sources.stream().mapToLong(MergeInput::liveRows).sum();
  }

  /** About what a row takes in the inputs. */
  public double bytesPerRow() {
    long rows = sources.stream().mapToLong(source -> source.file().recordCount()).sum();
    return inputBytes() / (double) Math.max(1, rows);
  }

  /** The same rows, with only some of their columns. */
  public MergeTask select(Set<Integer> fieldIds) {
    return with(TypeUtil.select(schema, fieldIds), partition, checkpoint, footers);
  }

  public MergeTask inPartition(StructLike other) {
    return with(schema, other, checkpoint, footers);
  }

  public MergeTask withFooters(BiConsumer<MergeInput, FileMetaData> observer) {
    return with(schema, partition, checkpoint, observer);
  }

  /** As a stage that takes the whole task from one share to another. */
  public MergeTask between(double from, double to) {
    return with(schema, partition, checkpoint.between(from, to), footers);
  }

  private MergeTask with(
      Schema columns,
      StructLike tuple,
      Checkpoint stage,
      BiConsumer<MergeInput, FileMetaData> observer) {

    return new MergeTask(
        table,
        columns,
        spec,
        tuple,
        sources,
        targetFileSize,
        mayCopyRowGroups,
        newFile,
        stage,
        observer);
  }
}
