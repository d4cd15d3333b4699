package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.rewrite.UuidBounds;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.Accessor;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.Type;

/** Merges into one file with Iceberg's generic reader and writer, as an oracle. */
final class GenericMerge {
  private GenericMerge() {}

  /** Empty if no row is live. The table must be unpartitioned. */
  static List<DataFile> of(MergeTask task) throws IOException {
    if (task.liveRows() == 0) {
      return List.of();
    }
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(task.table())
            .dataSchema(task.schema())
            .dataFileFormat(FileFormat.PARQUET)
            .build()
            .newDataWriter(
                EncryptedFiles.plainAsEncryptedOutput(task.newFile().apply(task.partition())),
                task.spec(),
                task.partition());
    UuidBounds uuids = new UuidBounds();
    try (writer) {
      for (MergeInput source : task.sources()) {
        int position = 0;
        try (CloseableIterable<Record> rows = read(task, source.file())) {
          for (Record row : rows) {
            if (!source.deleted().contains(position++)) {
              writer.write(row);
              noteUuids(task.schema(), row, uuids);
            }
          }
        }
      }
    }
    return List.of(uuids.applyTo(writer.toDataFile(), task.spec()));
  }

  private static CloseableIterable<Record> read(MergeTask task, DataFile file) {
    Map<Integer, Object> lineage = new HashMap<>();
    if (file.firstRowId() != null) {
      lineage.put(MetadataColumns.ROW_ID.fieldId(), file.firstRowId());
    }
    lineage.put(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId(), file.dataSequenceNumber());
    return FormatModelRegistry.readBuilder(
            file.format(), Record.class, task.table().io().newInputFile(file.location()))
        .project(task.schema())
        .idToConstant(lineage)
        .build();
  }

  private static void noteUuids(Schema schema, Record row, UuidBounds uuids) {
    for (int id : schema.idToName().keySet()) {
      Accessor<StructLike> column = schema.accessorForField(id);
      if (column != null
          && column.type().typeId() == Type.TypeID.UUID
          && column.get(row) instanceof UUID value) {
        uuids.add(id, value);
      }
    }
  }
}
