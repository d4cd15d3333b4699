package io.sinter.engine.internal.repair;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/** Copies of manifest entries with another size and row count. They have no sequence numbers. */
final class CorrectedEntries {
  private CorrectedEntries() {}

  /** Changes the two figures and nothing else. */
  static ContentFile<?> withFigures(
      FrozenTable table, ContentFile<?> entry, long bytes, long rows) {
    return copy(table, entry, bytes, metrics(entry, rows, true), entry.firstRowId());
  }

  /** Also leaves out what was derived from a wrong row count. */
  static ContentFile<?> corrected(FrozenTable table, ContentFile<?> entry, FileFault fault) {
    Map<Integer, Long> values = requireNonNullElse(entry.valueCounts(), Map.of());
    boolean countsHold = fault.rows() == entry.recordCount() || values.containsValue(fault.rows());
    return copy(
        table,
        entry,
        fault.bytes(),
        metrics(entry, fault.rows(), countsHold),
        needsNewRowIds(entry, fault) ? null : entry.firstRowId());
  }

  /**
   * Only as many ids as the entry counts were set aside, so the further rows have another file's.
   */
  static boolean needsNewRowIds(ContentFile<?> entry, FileFault fault) {
    return entry.firstRowId() != null && fault.rows() > entry.recordCount();
  }

  private static Metrics metrics(ContentFile<?> entry, long rows, boolean withCounts) {
    return new Metrics(
        rows,
        entry.columnSizes(),
        withCounts ? entry.valueCounts() : null,
        withCounts ? entry.nullValueCounts() : null,
        withCounts ? entry.nanValueCounts() : null,
        entry.lowerBounds(),
        entry.upperBounds());
  }

  private static ContentFile<?> copy(
      FrozenTable table,
      ContentFile<?> entry,
      long bytes,
      Metrics metrics,
      @Nullable Long firstRowId) {
    PartitionSpec spec = table.spec(entry.specId());
    if (entry instanceof DataFile data) {
      return DataFiles.builder(spec)
          .copy(data)
          .withFileSizeInBytes(bytes)
          .withMetrics(metrics)
          .withFirstRowId(firstRowId)
          .build();
    }
    // The builder's own copy loses the key columns, and rejects a sort order that writers do set.
    DeleteFile deletes = (DeleteFile) entry;
    FileMetadata.Builder copy =
        FileMetadata.deleteFileBuilder(spec)
            .withPath(entry.location())
            .withFormat(entry.format())
            .withPartition(entry.partition())
            .withFileSizeInBytes(bytes)
            .withMetrics(metrics)
            .withSplitOffsets(entry.splitOffsets())
            .withReferencedDataFile(deletes.referencedDataFile());
    if (ContentFileUtil.isDV(deletes)) {
      copy.withContentOffset(deletes.contentOffset())
          .withContentSizeInBytes(deletes.contentSizeInBytes());
    }
    return DeleteIndex.isEquality(entry)
        ? copy.ofEqualityDeletes(entry.equalityFieldIds().stream().mapToInt(id -> id).toArray())
            .withSortOrder(table.sortOrders().get(requireNonNullElse(entry.sortOrderId(), 0)))
            .build()
        : copy.ofPositionDeletes().build();
  }
}
