package io.sinter.engine.internal.rewrite;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * A new Parquet data file, in a form that survives JSON. Iceberg's own JSON form cannot hold a NaN
 * partition value.
 *
 * @param sortOrderId zero, as where the JSON lacks it, stands for unsorted
 */
public record SerializedDataFile(
    String location,
    int specId,
    List<@Nullable ByteBuffer> partition,
    long bytes,
    long rows,
    @Nullable Map<Integer, Long> columnSizes,
    @Nullable Map<Integer, Long> valueCounts,
    @Nullable Map<Integer, Long> nullCounts,
    @Nullable Map<Integer, Long> nanCounts,
    @Nullable Map<Integer, ByteBuffer> lowerBounds,
    @Nullable Map<Integer, ByteBuffer> upperBounds,
    @Nullable List<Long> splitOffsets,
    int sortOrderId) {
  public static SerializedDataFile of(Table table, DataFile file) {
    return of(table, file, SortOrder.unsorted().orderId());
  }

  public static SerializedDataFile of(Table table, DataFile file, int sortOrderId) {
    List<Types.NestedField> fields =
        requireNonNull(table.specs().get(file.specId())).partitionType().fields();
    List<@Nullable ByteBuffer> partition = new ArrayList<>();
    for (int position = 0; position < fields.size(); position++) {
      partition.add(
          Conversions.toByteBuffer(
              fields.get(position).type(), file.partition().get(position, Object.class)));
    }
    return new SerializedDataFile(
        file.location(),
        file.specId(),
        partition,
        file.fileSizeInBytes(),
        file.recordCount(),
        file.columnSizes(),
        file.valueCounts(),
        file.nullValueCounts(),
        file.nanValueCounts(),
        file.lowerBounds(),
        file.upperBounds(),
        file.splitOffsets(),
        sortOrderId);
  }

  public DataFile toDataFile(Table table) {
    PartitionSpec spec = requireNonNull(table.specs().get(specId));
    PartitionData tuple = new PartitionData(spec.partitionType());
    for (int position = 0; position < partition.size(); position++) {
      Object value = Conversions.fromByteBuffer(tuple.getType(position), partition.get(position));
      tuple.set(position, value instanceof CharSequence ? value.toString() : value);
    }
    return DataFiles.builder(spec)
        .withPath(location)
        .withFormat(FileFormat.PARQUET)
        .withPartition(tuple)
        .withFileSizeInBytes(bytes)
        .withMetrics(
            new Metrics(
                rows, columnSizes, valueCounts, nullCounts, nanCounts, lowerBounds, upperBounds))
        .withSplitOffsets(splitOffsets)
        .withSortOrderId(sortOrderId)
        .build();
  }
}
