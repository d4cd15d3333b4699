package io.sinter.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PartitionUtil;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a table. Iceberg plans which deletes apply to which file and decodes the files.
 * Equality keys are matched here, because Iceberg's own filter throws on a dropped key column.
 */
final class RowScan {
  private final Table table;
  private final Schema schema;
  private final Map<String, Set<Map<Integer, Object>>> keysByDeleteFile = new HashMap<>();

  RowScan(Table table, Schema schema) {
    this.table = table;
    this.schema = schema;
  }

  List<Row> read(TableScan scan) {
    List<Row> rows = new ArrayList<>();
    for (FileScanTask task : drain(scan.planFiles())) {
      read(task, rows);
    }
    return rows;
  }

  /** The positions that the task's position-delete files or its deletion vector remove. */
  static PositionDeleteIndex deletedPositions(Table table, FileScanTask task) {
    List<DeleteFile> deletes =
        task.deletes().stream()
            .filter(delete -> delete.content() == FileContent.POSITION_DELETES)
            .toList();
    return deletes.isEmpty()
        ? PositionDeleteIndex.empty()
        : new BaseDeleteLoader(delete -> table.io().newInputFile(delete.location()))
            .loadPositionDeletes(deletes, task.file().location());
  }

  static <T> List<T> drain(CloseableIterable<T> iterable) {
    try (iterable) {
      List<T> all = new ArrayList<>();
      iterable.forEach(all::add);
      return all;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void read(FileScanTask task, List<Row> rows) {
    DataFile file = task.file();
    Map<Integer, ?> constants =
        PartitionUtil.constantsMap(task, GenericDataUtil::internalToGeneric);
    boolean lineage = file.firstRowId() != null;
    List<Record> records =
        records(file, lineage ? MetadataColumns.schemaWithRowLineage(schema) : schema, constants);
    if (records.size() != file.recordCount()) {
      throw new IllegalStateException(
          "%s holds %d rows, but its manifest says %d"
              .formatted(file.location(), records.size(), file.recordCount()));
    }

    PositionDeleteIndex byPosition = deletedPositions(table, task);
    Set<Integer> byKey = deletedByKey(task, constants, records);
    int width = schema.columns().size();
    for (int offset = 0; offset < records.size(); offset++) {
      if (byPosition.isDeleted(offset) || byKey.contains(offset)) {
        continue;
      }
      Record stored = records.get(offset);
      Record record = GenericRecord.create(schema);
      for (int column = 0; column < width; column++) {
        record.set(column, stored.get(column));
      }
      rows.add(
          new Row(
              record,
              new Position(file, offset),
              lineage ? stored.get(width, Long.class) : null,
              lineage ? stored.get(width + 1, Long.class) : null));
    }
  }

  private Set<Integer> deletedByKey(
      FileScanTask task, Map<Integer, ?> constants, List<Record> records) {
    Map<Set<Integer>, List<DeleteFile>> byColumns =
        task.deletes().stream()
            .filter(delete -> delete.content() == FileContent.EQUALITY_DELETES)
            .collect(Collectors.groupingBy(delete -> Set.copyOf(delete.equalityFieldIds())));
    Set<Integer> deleted = new HashSet<>();
    byColumns.forEach(
        (columns, deletes) -> {
          List<Map<Integer, Object>> keys = keys(task.file(), columns, constants, records);
          for (DeleteFile delete : deletes) {
            Set<Map<Integer, Object>> gone =
                keysByDeleteFile.computeIfAbsent(
                    delete.location(), any -> new HashSet<>(keys(delete, columns, Map.of(), null)));
            for (int offset = 0; offset < keys.size(); offset++) {
              if (gone.contains(keys.get(offset))) {
                deleted.add(offset);
              }
            }
          }
        });
    return deleted;
  }

  /** Each row's key, from field id to value. A dropped column is read as its last schema had it. */
  private List<Map<Integer, Object>> keys(
      ContentFile<?> file,
      Set<Integer> columns,
      Map<Integer, ?> constants,
      @Nullable List<Record> alreadyRead) {
    List<Map<Integer, Object>> keys = new ArrayList<>();
    for (long i = 0; i < file.recordCount(); i++) {
      keys.add(new TreeMap<>());
    }
    for (int column : columns) {
      List<Record> records =
          alreadyRead != null && schema.findField(column) != null
              ? alreadyRead
              : records(file, TypeUtil.select(schemaWith(column), Set.of(column)), constants);
      for (int i = 0; i < records.size(); i++) {
        keys.get(i).put(column, PlainValues.of(field(records.get(i), column)));
      }
    }
    return keys;
  }

  private Schema schemaWith(int column) {
    return schema.findField(column) != null
        ? schema
        : table.schemas().values().stream()
            .filter(candidate -> candidate.findField(column) != null)
            .max(Comparator.comparingInt(Schema::schemaId))
            .orElseThrow();
  }

  private static @Nullable Object field(Record record, int id) {
    List<NestedField> fields = record.struct().fields();
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).fieldId() == id) {
        return record.get(i);
      }
      Object nested = record.get(i) instanceof Record struct ? field(struct, id) : null;
      if (nested != null) {
        return nested;
      }
    }
    return null;
  }

  private List<Record> records(ContentFile<?> file, Schema projection, Map<Integer, ?> constants) {
    ReadBuilder<Record, Object> builder =
        FormatModelRegistry.readBuilder(
            file.format(), Record.class, table.io().newInputFile(file.location()));
    String mapping = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    if (mapping != null) {
      builder.withNameMapping(NameMappingParser.fromJson(mapping));
    }
    return drain(builder.project(projection).idToConstant(constants).build());
  }
}
