package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.Position;
import io.sinter.testing.Row;
import io.sinter.testing.TableFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ByteBuffers;
import org.roaringbitmap.RoaringBitmap;

/** Builds merge tasks for unpartitioned tables, and reads what they wrote with Iceberg's reader. */
final class Merges {
  static final long ONE_FILE = 1L << 40;

  private Merges() {}

  /** The table's files in the order of their commits, with nothing deleted. */
  static List<MergeInput> sources(Table table) {
    return TableFiles.data(table).stream()
        .sorted(Comparator.comparing(DataFile::dataSequenceNumber))
        .map(file -> new MergeInput(file, new RoaringBitmap()))
        .toList();
  }

  static MergeTask task(
      Table table, List<MergeInput> sources, long targetFileSize, boolean mayCopy) {
    FrozenTable frozen = FrozenTable.of(table);
    return new MergeTask(
        frozen,
        frozen.formatVersion() >= 3
            ? MetadataColumns.schemaWithRowLineage(table.schema())
            : table.schema(),
        table.spec(),
        new PartitionData(table.spec().partitionType()),
        sources,
        targetFileSize,
        mayCopy,
        partition ->
            table
                .io()
                .newOutputFile(
                    table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet")),
        () -> {},
        (source, footer) -> {});
  }

  /** The rows in their order, with the lineage that the files store and none that is inherited. */
  static List<Map<String, Object>> rows(MergeTask task, List<DataFile> files) throws IOException {
    List<Map<String, Object>> rows = new ArrayList<>();
    Map<Integer, Long> nothingInherited =
        Map.of(
            MetadataColumns.ROW_ID.fieldId(),
            Long.MIN_VALUE,
            MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId(),
            Long.MIN_VALUE);
    for (DataFile file : files) {
      try (CloseableIterable<Record> records =
          FormatModelRegistry.readBuilder(
                  FileFormat.PARQUET, Record.class, task.table().io().newInputFile(file.location()))
              .project(task.schema())
              .idToConstant(nothingInherited)
              .build()) {
        records.forEach(
            record -> rows.add(new Row(record, new Position(file, 0), null, null).values()));
      }
    }
    return rows;
  }

  /** Everything in a manifest entry that does not depend on how the file is encoded. */
  static Map<String, Object> metrics(DataFile file) {
    return Map.of(
        "rows", file.recordCount(),
        "sized columns", new TreeSet<>(file.columnSizes().keySet()),
        "values", new TreeMap<>(file.valueCounts()),
        "nulls", new TreeMap<>(file.nullValueCounts()),
        "NaNs", new TreeMap<>(file.nanValueCounts()),
        "lower", inHex(file.lowerBounds()),
        "upper", inHex(file.upperBounds()));
  }

  private static Map<Integer, String> inHex(Map<Integer, ByteBuffer> bounds) {
    Map<Integer, String> printable = new TreeMap<>();
    bounds.forEach(
        (id, bound) -> printable.put(id, HexFormat.of().formatHex(ByteBuffers.toByteArray(bound))));
    return printable;
  }
}
