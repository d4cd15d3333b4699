package io.sinter.engine.internal.foreign;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.TestWarehouse;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** For one test class: a REST catalog, a Python, and a folder for the files of other writers. */
final class ImportFixture implements BeforeAllCallback, AfterAllCallback {
  private final TestWarehouse warehouse = TestWarehouse.rest();
  private @Nullable Path folder;
  private @Nullable PythonCalls python;
  private int files;

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    warehouse.beforeAll(context);
    // Inside the warehouse, which deletes it at the end.
    folder = Files.createDirectory(warehouse.folder().resolve("imports"));
    python = new PythonCalls(folder);
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    python().close();
    warehouse.afterAll(context);
  }

  PythonCalls python() {
    return requireNonNull(python);
  }

  URI catalogUri() {
    return warehouse.uri();
  }

  /** An unpartitioned table, of format version 2 unless its schema needs 3. */
  ImportedTable table(Schema schema, String... properties) {
    return table(schema, PartitionSpec.unpartitioned(), properties);
  }

  ImportedTable table(Schema schema, PartitionSpec spec, String... properties) {
    return new ImportedTable(
        this, warehouse.table(Schemas.formatVersion(schema), schema, spec, properties));
  }

  ImportedTable table(int formatVersion, Schema schema) {
    return new ImportedTable(
        this, warehouse.table(formatVersion, schema, PartitionSpec.unpartitioned()));
  }

  /** A path at which nothing is yet. */
  String newPath() {
    return requireNonNull(folder).resolve("import-" + ++files).toString();
  }

  String newPath(FileFormat format) {
    return format.addExtension(newPath());
  }

  /** A Parquet file of PyArrow's, whose ids count up from {@code firstId}. */
  String write(long firstId, StoredColumn... columns) {
    return write(FileFormat.PARQUET, firstId, List.of(columns), Map.of());
  }

  /** The options are those of PyArrow's {@code write_table}, and {@code field_ids}. */
  String write(
      FileFormat format, long firstId, List<StoredColumn> columns, Map<String, ?> options) {
    String path = newPath(format);
    python().call("stored_forms.write", path, firstId, columns, options);
    return path;
  }

  /** What PyArrow reads from these files, as {@link ImportedTable#rows} gives it. */
  List<String> rowsOf(String... paths) {
    return rowsOf(List.of(paths));
  }

  List<String> rowsOf(List<String> paths) {
    return python().texts("live_rows.by_pyarrow", paths, List.of());
  }
}
