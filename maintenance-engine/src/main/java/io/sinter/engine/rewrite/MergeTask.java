package io.sinter.engine.rewrite;

import io.sinter.engine.storage.FrozenTable;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.OutputFile;

/**
 * Files of one partition to merge into Parquet files.
 *
 * @param schema the columns to write: the table's, and from format version 3 on those of row
 *     lineage
 * @param mayCopyRowGroups whether a large row group with no deletes may be copied as it is
 * @param newFile gives each output; the caller removes those that end up unused
 * @param checkpoint to be called often; it throws {@link CancellationException} to stop the work
 */
public record MergeTask(
    FrozenTable table,
    Schema schema,
    PartitionSpec spec,
    StructLike partition,
    List<Source> sources,
    long targetFileSize,
    boolean mayCopyRowGroups,
    Supplier<OutputFile> newFile,
    Runnable checkpoint) {}
