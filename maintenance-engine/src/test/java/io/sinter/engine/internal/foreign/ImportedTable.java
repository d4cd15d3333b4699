package io.sinter.engine.internal.foreign;

import static io.sinter.engine.Compactions.assertSucceeded;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.Compactions;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.rewrite.MemoryRefusedFiles;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFiles;
import io.sinter.testing.ContentWriter;
import io.sinter.testing.Position;
import io.sinter.testing.TableFiles;
import java.io.File;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.orc.OrcMetrics;
import org.apache.iceberg.util.ByteBuffers;

/** A table of other writers' files. Only Python reads its rows. */
final class ImportedTable {
  private final ImportFixture imports;
  private final Table table;
  private final Set<String> imported = new HashSet<>();
  private RefusedFiles refused = new MemoryRefusedFiles();

  ImportedTable(ImportFixture imports, Table table) {
    this.imports = imports;
    this.table = table;
  }

  Table table() {
    table.refresh();
    return table;
  }

  String name() {
    return TestWarehouse.nameOf(table).toString();
  }

  ImportedTable withNameMapping() {
    String mapping = NameMappingParser.toJson(MappingUtil.create(table.schema()));
    table.updateProperties().set(TableProperties.DEFAULT_NAME_MAPPING, mapping).commit();
    return this;
  }

  /** Imports with PyIceberg's {@code add_files}, which must take them all. */
  ImportedTable addFiles(String... paths) {
    assertThat(offerToPyIceberg(List.of(paths))).as("what PyIceberg rejects").isEmpty();
    return this;
  }

  /** Imports with {@code add_files}, and {@link #register}s the files that it rejects. */
  ImportedTable addOrRegister(List<String> paths) {
    return register(offerToPyIceberg(paths));
  }

  /** Appends manifest entries that have no metrics. */
  ImportedTable register(List<String> paths) {
    return append(
        paths.stream().map(path -> entry(path, imports.rowsOf(path).size()).build()).toList());
  }

  /** Appends an ORC file with the metrics that Spark's {@code add_files} records. */
  ImportedTable registerWithOrcMetrics(String path) {
    Metrics metrics =
        OrcMetrics.fromInputFile(
            table.io().newInputFile(path),
            MetricsConfig.forTable(table),
            MappingUtil.create(table.schema()));
    return append(List.of(entry(path, metrics.recordCount()).withMetrics(metrics).build()));
  }

  DataFiles.Builder entry(String path, long rows) {
    return DataFiles.builder(table.spec())
        .withPath(path)
        .withFileSizeInBytes(new File(path).length())
        .withRecordCount(rows);
  }

  ImportedTable append(List<DataFile> files) {
    if (!files.isEmpty()) {
      AppendFiles append = table().newAppend();
      files.forEach(append::appendFile);
      append.commit();
      imported.addAll(TableFiles.locations(files));
    }
    return this;
  }

  /** With a position-delete file or a vector, as the format version asks. */
  void deletePositions(String path, List<Long> offsets) {
    DataFile file =
        TableFiles.data(table).stream()
            .filter(each -> each.location().equals(path))
            .findAny()
            .orElseThrow();
    List<Position> positions = offsets.stream().map(each -> new Position(file, each)).toList();
    ContentWriter writer = new ContentWriter(table);
    RowDelta delta = table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
    (TableUtil.formatVersion(table) < 3
            ? writer.positionDeletes(positions)
            : writer.vectors(positions).deleteFiles())
        .forEach(delta::addDeletes);
    delta.commit();
  }

  /** With an equality-delete file of PyArrow's, for the column after {@code id}. Gives its path. */
  String deleteKeys(StoredColumn keys) {
    return deleteKeys(keys, Map.of("field_ids", true));
  }

  String deleteKeys(StoredColumn keys, Map<String, ?> options) {
    String path = imports.write(FileFormat.PARQUET, 0, List.of(keys), options);
    table()
        .newRowDelta()
        .addDeletes(
            FileMetadata.deleteFileBuilder(table.spec())
                .ofEqualityDeletes(table.schema().findField(keys.name()).fieldId())
                .withPath(path)
                .withFileSizeInBytes(new File(path).length())
                .withRecordCount(keys.values().size())
                .build())
        .commit();
    return path;
  }

  /** Runs with no memory of earlier refusals. */
  Outcome run(RunType type) {
    refused = new MemoryRefusedFiles();
    return Compactions.run(table, type, refused);
  }

  /** What the last run refused. */
  List<RefusedFile> refused() {
    return refused.all();
  }

  List<String> liveFiles() {
    return List.copyOf(TableFiles.locations(TableFiles.data(table)));
  }

  /** The imported files that no run has replaced. */
  List<String> liveImports() {
    return liveFiles().stream().filter(imported::contains).toList();
  }

  /** What PyArrow reads from the live files, less the positions that are deleted. */
  List<String> rows() {
    List<?> deletes = TableFiles.positionDeletes(table).stream().map(this::describe).toList();
    return python().texts("live_rows.by_pyarrow", liveFiles(), deletes);
  }

  /** The ids that PyIceberg finds with this filter. */
  List<Long> idsWhere(String condition) {
    return python()
        .texts("pyiceberg_user.ids_where", imports.catalogUri(), name(), condition)
        .stream()
        .map(Long::valueOf)
        .toList();
  }

  /** The run must replace every imported file, and leave these rows. */
  void assertRewritesTo(RunType type, List<String> expected) {
    Outcome outcome = run(type);

    assertSucceeded(outcome);
    assertThat(refused()).isEmpty();
    assertThat(liveImports()).isEmpty();
    assertThat(rows()).isNotEmpty().containsExactlyElementsOf(expected);
    assertOutputsSound();
  }

  void assertKeepsRows(RunType type) {
    assertRewritesTo(type, rows());
  }

  /** The run must refuse these files, leave them in the table, and replace all other imports. */
  Outcome assertRefuses(RunType type, List<String> paths) {
    Outcome outcome = run(type);

    assertSucceeded(outcome);
    assertThat(refused()).map(RefusedFile::location).containsExactlyInAnyOrderElementsOf(paths);
    assertThat(liveImports()).containsExactlyInAnyOrderElementsOf(paths);
    assertThat(outcome.reason()).containsAnyOf(paths.toArray(String[]::new));
    assertOutputsSound();
    return outcome;
  }

  /** Sinter's files have the table's types, and metrics that hide no row. */
  void assertOutputsSound() {
    List<?> outputs =
        TableFiles.data(table).stream()
            .filter(file -> !imported.contains(file.location()))
            .map(this::describe)
            .toList();
    assertThat(python().texts("output_audit.faults", SchemaParser.toJson(table.schema()), outputs))
        .isEmpty();
  }

  static String hex(ByteBuffer bytes) {
    return HexFormat.of().formatHex(ByteBuffers.toByteArray(bytes));
  }

  private PythonCalls python() {
    return imports.python();
  }

  private List<String> offerToPyIceberg(List<String> paths) {
    imported.addAll(paths);
    return python().texts("pyiceberg_user.add_files", imports.catalogUri(), name(), paths);
  }

  private Map<String, ?> describe(DataFile file) {
    return Map.of(
        "path", file.location(),
        "nulls", Objects.requireNonNullElse(file.nullValueCounts(), Map.of()),
        "lower", describe(file.lowerBounds()),
        "upper", describe(file.upperBounds()));
  }

  private Map<Integer, String> describe(Map<Integer, ByteBuffer> bounds) {
    return bounds == null
        ? Map.of()
        : bounds.entrySet().stream()
            .collect(toMap(Map.Entry::getKey, each -> hex(each.getValue())));
  }

  private Map<String, ?> describe(DeleteFile file) {
    return file.contentOffset() == null
        ? Map.of("path", file.location())
        : Map.of(
            "path", file.location(),
            "data", file.referencedDataFile(),
            "offset", file.contentOffset(),
            "length", file.contentSizeInBytes());
  }
}
