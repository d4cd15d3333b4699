package io.sinter.testing;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.DeleteWriteResult;
import org.jspecify.annotations.Nullable;

/**
 * The statements of real writers, one call each. A {@code stage…} method scans and writes its files
 * at once and leaves {@code commit()} to the caller. Row-level statements validate as Spark's do
 * under snapshot isolation; add {@code validateNoConflictingDataFiles()} for serializable.
 */
public final class TableWriter {
  private final Table table;
  private final ContentWriter files;
  private final boolean sharedDeleteFiles;

  public TableWriter(Table table) {
    this(table, new ContentWriter(table), false);
  }

  private TableWriter(Table table, ContentWriter files, boolean sharedDeleteFiles) {
    this.table = table;
    this.files = files;
    this.sharedDeleteFiles = sharedDeleteFiles;
  }

  public TableWriter inFormat(FileFormat format) {
    return new TableWriter(table, files.inFormat(format), sharedDeleteFiles);
  }

  public TableWriter underSpec(int specId) {
    return new TableWriter(table, files.underSpec(specId), sharedDeleteFiles);
  }

  public TableWriter onBranch(String name) {
    return new TableWriter(table, files.onBranch(name), sharedDeleteFiles);
  }

  /** Lets one position-delete file or Puffin file cover several data files. */
  public TableWriter sharingDeleteFiles() {
    return new TableWriter(table, files, true);
  }

  public ContentWriter files() {
    return files;
  }

  /** A row of the current schema from its leading columns; the rest are null. */
  public Record row(@Nullable Object... values) {
    Record row = GenericRecord.create(table.schema());
    for (int i = 0; i < values.length; i++) {
      row.set(i, values[i]);
    }
    return row;
  }

  /** One row for each id from {@code from} up to, but without, {@code to}. */
  public static List<Record> rows(long from, long to, LongFunction<Record> row) {
    return LongStream.range(from, to).mapToObj(row).toList();
  }

  public List<DataFile> append(Record... rows) {
    return append(List.of(rows));
  }

  public List<DataFile> append(List<Record> rows) {
    List<DataFile> data = files.data(rows);
    AppendFiles append = table.newAppend().toBranch(files.branch);
    data.forEach(append::appendFile);
    append.commit();
    return data;
  }

  /** Adds the rows and an equality delete of their keys in one commit, as Flink does. */
  public void upsert(List<Record> rows, String... keyColumns) {
    stageUpsert(rows, keyColumns).commit();
  }

  public RowDelta stageUpsert(List<Record> rows, String... keyColumns) {
    RowDelta delta = table.newRowDelta().toBranch(files.branch);
    files.data(rows).forEach(delta::addRows);
    files.equalityDeletes(rows, keyColumns).forEach(delta::addDeletes);
    return delta;
  }

  /** Commits equality deletes and nothing else. */
  public List<DeleteFile> deleteKeys(List<Record> rows, String... keyColumns) {
    List<DeleteFile> deletes = files.equalityDeletes(rows, keyColumns);
    RowDelta delta = table.newRowDelta().toBranch(files.branch);
    deletes.forEach(delta::addDeletes);
    delta.commit();
    return deletes;
  }

  /** Merge-on-read: position deletes on v2, deletion vectors on v3. */
  public void delete(Predicate<Row> where) {
    stageDelete(where).commit();
  }

  public RowDelta stageDelete(Predicate<Row> where) {
    return deleteByPosition(rows().stream().filter(where).toList());
  }

  /** Merge-on-read. {@code change} sets fields of a copy of each matching row. */
  public void update(Predicate<Row> where, Consumer<Record> change) {
    stageUpdate(where, change).commit();
  }

  public RowDelta stageUpdate(Predicate<Row> where, Consumer<Record> change) {
    List<Row> matches = rows().stream().filter(where).toList();
    RowDelta delta =
        deleteByPosition(matches).validateDeletedFiles().validateNoConflictingDeleteFiles();
    files.data(matches.stream().map(row -> changed(row, change)).toList()).forEach(delta::addRows);
    return delta;
  }

  /** Copy-on-write: replaces each file that holds a matching row. */
  public void rewrite(Predicate<Row> where, Consumer<Record> change) {
    stageRewrite(where, change).commit();
  }

  public OverwriteFiles stageRewrite(Predicate<Row> where, Consumer<Record> change) {
    List<Row> rows = rows();
    Map<String, DataFile> touched = new LinkedHashMap<>();
    rows.stream()
        .filter(where)
        .map(row -> row.position().file())
        .forEach(file -> touched.put(file.location(), file));
    List<Record> copies =
        rows.stream()
            .filter(row -> touched.containsKey(row.position().file().location()))
            .map(row -> where.test(row) ? changed(row, change) : copy(row, row.lastUpdated()))
            .toList();

    OverwriteFiles overwrite = table.newOverwrite().toBranch(files.branch);
    touched.values().forEach(overwrite::deleteFile);
    files.data(copies).forEach(overwrite::addFile);
    if (table.snapshot(files.branch) != null) {
      overwrite.validateFromSnapshot(table.snapshot(files.branch).snapshotId());
    }
    return overwrite
        .conflictDetectionFilter(Expressions.alwaysTrue())
        .validateNoConflictingDeletes();
  }

  private List<Row> rows() {
    table.refresh();
    Snapshot head = table.snapshot(files.branch);
    // The snapshot's own schema may be older than the one that this writes.
    return head == null
        ? List.of()
        : new RowScan(table, table.schema()).read(table.newScan().useSnapshot(head.snapshotId()));
  }

  private RowDelta deleteByPosition(List<Row> rows) {
    List<Position> positions = rows.stream().map(Row::position).toList();
    RowDelta delta = table.newRowDelta().toBranch(files.branch);
    if (TableUtil.formatVersion(table) >= 3) {
      for (DeleteWriteResult vectors :
          sharedDeleteFiles
              ? List.of(files.vectors(positions))
              : files.separateVectors(positions)) {
        vectors.deleteFiles().forEach(delta::addDeletes);
        vectors.rewrittenDeleteFiles().forEach(delta::removeDeletes);
      }
    } else if (sharedDeleteFiles) {
      files.spanningPositionDeletes(positions).forEach(delta::addDeletes);
    } else {
      files.positionDeletes(positions).forEach(delta::addDeletes);
    }
    if (table.snapshot(files.branch) != null) {
      delta.validateFromSnapshot(table.snapshot(files.branch).snapshotId());
    }
    return delta
        .conflictDetectionFilter(Expressions.alwaysTrue())
        .validateDataFilesExist(positions.stream().map(each -> each.file().location()).toList());
  }

  private Record changed(Row row, Consumer<Record> change) {
    // With no last-updated number stored, the row inherits that of the commit.
    Record copy = copy(row, null);
    change.accept(copy);
    return copy;
  }

  private Record copy(Row row, @Nullable Long lastUpdated) {
    if (!TableUtil.supportsRowLineage(table)) {
      return row.record().copy();
    }
    Schema schema = MetadataColumns.schemaWithRowLineage(table.schema());
    Record copy = ContentWriter.project(row.record(), schema.asStruct());
    copy.setField(MetadataColumns.ROW_ID.name(), row.rowId());
    copy.setField(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.name(), lastUpdated);
    return copy;
  }
}
