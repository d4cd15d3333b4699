package io.sinter.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.DeleteWriteResult;
import org.apache.iceberg.io.FileWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/** Writes data and delete files for a table, and commits nothing. */
public final class ContentWriter {
  private final Table table;
  private final FileFormat format;
  private final @Nullable Integer specId;
  final String branch;

  /** Writes Parquet, under whichever partition spec is current at the time. */
  public ContentWriter(Table table) {
    this(table, FileFormat.PARQUET, null, SnapshotRef.MAIN_BRANCH);
  }

  private ContentWriter(Table table, FileFormat format, @Nullable Integer specId, String branch) {
    this.branch = branch;
    this.table = table;
    this.format = format;
    this.specId = specId;
  }

  public ContentWriter inFormat(FileFormat newFormat) {
    return new ContentWriter(table, newFormat, specId, branch);
  }

  public ContentWriter underSpec(int newSpecId) {
    return new ContentWriter(table, format, newSpecId, branch);
  }

  ContentWriter onBranch(String name) {
    return new ContentWriter(table, format, specId, name);
  }

  /** One data file for each partition that the rows fall into, in the rows' own schema. */
  public List<DataFile> data(List<Record> rows) {
    List<DataFile> files = new ArrayList<>();
    byPartition(rows)
        .forEach(
            (partition, part) -> {
              var writer =
                  writers()
                      .dataSchema(schemaOf(part))
                      .build()
                      .newDataWriter(newFile(spec(), partition), spec(), partition);
              files.addAll(write(writer, part).dataFiles());
            });
    return files;
  }

  /**
   * One equality-delete file for each partition that the rows fall into. Only the key columns
   * (dotted, when inside a struct) and the partition's source columns of a row need values.
   */
  public List<DeleteFile> equalityDeletes(List<Record> rows, String... keyColumns) {
    int[] ids =
        Arrays.stream(keyColumns)
            .mapToInt(name -> table.schema().findField(name).fieldId())
            .toArray();
    Schema keys =
        TypeUtil.select(table.schema(), Arrays.stream(ids).boxed().collect(Collectors.toSet()));
    List<DeleteFile> files = new ArrayList<>();
    byPartition(rows)
        .forEach(
            (partition, part) -> {
              var writer =
                  writers()
                      .equalityFieldIds(ids)
                      .equalityDeleteRowSchema(keys)
                      .build()
                      .newEqualityDeleteWriter(newFile(spec(), partition), spec(), partition);
              List<Record> keyRows =
                  part.stream().map(row -> project(row, keys.asStruct())).toList();
              files.addAll(write(writer, keyRows).deleteFiles());
            });
    return files;
  }

  /** Format v2: one position-delete file for each data file. */
  public List<DeleteFile> positionDeletes(List<Position> positions) {
    return group(positions, DataFile::location).stream().map(this::positionDeleteFile).toList();
  }

  /** Format v2: one position-delete file for each partition, which spans its data files. */
  public List<DeleteFile> spanningPositionDeletes(List<Position> positions) {
    return group(
            positions, file -> file.specId() + "/" + specOf(file).partitionToPath(file.partition()))
        .stream()
        .map(this::positionDeleteFile)
        .toList();
  }

  /**
   * Format v3: one Puffin file, with a vector for each data file that also holds the positions
   * deleted before. The commit must remove the result's {@code rewrittenDeleteFiles()}.
   */
  public DeleteWriteResult vectors(List<Position> positions) {
    Map<String, FileScanTask> tasks = new HashMap<>();
    RowScan.drain(table.newScan().useRef(branch).planFiles())
        .forEach(task -> tasks.put(task.file().location(), task));
    BaseDVFileWriter writer =
        new BaseDVFileWriter(
            locations(FileFormat.PUFFIN),
            path -> {
              FileScanTask task = tasks.get(path);
              var before = task == null ? null : RowScan.deletedPositions(table, task);
              return before == null || before.isEmpty() ? null : before;
            });
    try (writer) {
      for (Position position : positions) {
        DataFile file = position.file();
        writer.delete(file.location(), position.offset(), specOf(file), file.partition());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.result();
  }

  /** Like {@link #vectors}, with a Puffin file for each vector. */
  public List<DeleteWriteResult> separateVectors(List<Position> positions) {
    return group(positions, DataFile::location).stream().map(this::vectors).toList();
  }

  /** The row's values for the fields of {@code struct}, matched by id; other fields are null. */
  static Record project(Record row, StructType struct) {
    Record projected = GenericRecord.create(struct);
    for (NestedField field : struct.fields()) {
      NestedField source = row.struct().field(field.fieldId());
      Object value = source == null ? null : row.getField(source.name());
      projected.setField(
          field.name(),
          value instanceof Record nested ? project(nested, field.type().asStructType()) : value);
    }
    return projected;
  }

  private DeleteFile positionDeleteFile(List<Position> positions) {
    DataFile first = positions.get(0).file();
    PartitionSpec spec = specOf(first);
    var writer =
        writers()
            .build()
            .newPositionDeleteWriter(newFile(spec, first.partition()), spec, first.partition());
    List<PositionDelete<Record>> deletes =
        positions.stream()
            .sorted(
                Comparator.comparing((Position position) -> position.file().location())
                    .thenComparingLong(Position::offset))
            .map(each -> PositionDelete.<Record>create().set(each.file().location(), each.offset()))
            .toList();
    return write(writer, deletes).deleteFiles().get(0);
  }

  private static Collection<List<Position>> group(
      List<Position> positions, Function<DataFile, String> key) {
    return positions.stream()
        .collect(
            Collectors.groupingBy(
                position -> key.apply(position.file()), LinkedHashMap::new, Collectors.toList()))
        .values();
  }

  private Map<PartitionKey, List<Record>> byPartition(List<Record> rows) {
    Map<PartitionKey, List<Record>> partitions = new LinkedHashMap<>();
    if (!rows.isEmpty()) {
      PartitionKey key = new PartitionKey(spec(), schemaOf(rows));
      InternalRecordWrapper internal = new InternalRecordWrapper(rows.get(0).struct());
      for (Record row : rows) {
        key.partition(internal.wrap(row));
        partitions.computeIfAbsent(key.copy(), any -> new ArrayList<>()).add(row);
      }
    }
    return partitions;
  }

  private static Schema schemaOf(List<Record> rows) {
    return new Schema(rows.get(0).struct().fields());
  }

  private static <T, R> R write(FileWriter<T, R> writer, List<T> rows) {
    try (writer) {
      writer.write(rows);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.result();
  }

  private GenericFileWriterFactory.Builder writers() {
    return new GenericFileWriterFactory.Builder(table)
        .dataFileFormat(format)
        .deleteFileFormat(format);
  }

  private EncryptedOutputFile newFile(PartitionSpec spec, StructLike partition) {
    OutputFileFactory locations = locations(format);
    return spec.isUnpartitioned()
        ? locations.newOutputFile()
        : locations.newOutputFile(spec, partition);
  }

  private OutputFileFactory locations(FileFormat fileFormat) {
    return OutputFileFactory.builderFor(table, 0, 0).format(fileFormat).build();
  }

  private PartitionSpec spec() {
    return specId == null ? table.spec() : Objects.requireNonNull(table.specs().get(specId));
  }

  private PartitionSpec specOf(DataFile file) {
    return Objects.requireNonNull(table.specs().get(file.specId()));
  }
}
