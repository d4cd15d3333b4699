package io.sinter.engine.storage;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Reads data and delete files as Iceberg's generic records, with no deletes applied. */
public final class Records {
  private Records() {}

  /** The columns of a data file as an engine sees them: with partition values and row lineage. */
  public static CloseableIterable<Record> ofData(Table table, DataFile file, Schema columns) {
    return open(table, file, columns).idToConstant(constants(table, file, columns)).build();
  }

  /** Fails at the end if rows are missing, as Avro takes a file that was cut short for whole. */
  public static CloseableIterable<Record> ofDeletes(Table table, DeleteFile file, Schema columns) {
    CloseableIterable<Record> rows = open(table, file, columns).build();
    return CloseableIterable.combine(() -> counted(rows.iterator(), file.recordCount()), rows);
  }

  /** The failure to give for a file that cannot be read, so that it is always named. */
  public static RuntimeException unreadable(ContentFile<?> file, Exception cause) {
    if (cause instanceof CancellationException cancelled) {
      return cancelled;
    }
    return new IllegalStateException(
        "Cannot read " + file.location() + ": " + cause.getMessage(), cause);
  }

  private static Iterator<Record> counted(Iterator<Record> rows, long expected) {
    return new Iterator<>() {
      private long count;

      @Override
      public boolean hasNext() {
        boolean more = rows.hasNext();
        if (!more && count < expected) {
          throw new IllegalStateException(
              "it holds " + count + " rows, and its manifest says " + expected);
        }
        return more;
      }

      @Override
      public Record next() {
        count++;
        return rows.next();
      }
    };
  }

  private static ReadBuilder<Record, ?> open(Table table, ContentFile<?> file, Schema columns) {
    InputFile input = table.io().newInputFile(file.location(), file.fileSizeInBytes());
    ReadBuilder<Record, ?> builder =
        FormatModelRegistry.readBuilder(file.format(), Record.class, input);
    String mapping = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    if (mapping != null) {
      builder.withNameMapping(NameMappingParser.fromJson(mapping));
    }
    return builder.project(columns);
  }

  private static Map<Integer, @Nullable Object> constants(
      Table table, DataFile file, Schema columns) {
    Map<Integer, @Nullable Object> constants = new HashMap<>();
    if (file.firstRowId() != null) {
      constants.put(MetadataColumns.ROW_ID.fieldId(), file.firstRowId());
    }
    constants.put(
        MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId(), file.dataSequenceNumber());
    List<PartitionField> fields = requireNonNull(table.specs().get(file.specId())).fields();
    for (int position = 0; position < fields.size(); position++) {
      PartitionField field = fields.get(position);
      Type type = columns.findType(field.sourceId());
      if (field.transform().isIdentity() && type != null) {
        Object value = file.partition().get(position, Object.class);
        constants.put(
            field.sourceId(),
            value instanceof CharSequence
                ? value.toString()
                : GenericDataUtil.internalToGeneric(type, value));
      }
    }
    return constants;
  }
}
