package io.sinter.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.TableFiles;
import io.sinter.testing.outside.Spark;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** A table in need of compaction, which is compacted again and again from the same snapshot. */
final class SampleTable {
  final TableIdentifier name;
  private final BenchmarkEnvironment env;
  private final Table table;
  private final long original;
  private final List<DataFile> inputs;
  private final List<DeleteFile> equalityDeletes;
  private @Nullable List<JsonNode> rows;

  SampleTable(BenchmarkEnvironment env, TableIdentifier name) {
    this.env = env;
    this.name = name;
    this.table = env.catalog.loadTable(name);
    this.original = table.currentSnapshot().snapshotId();
    this.inputs = TableFiles.data(table);
    this.equalityDeletes = TableFiles.equalityDeletes(table);
  }

  List<DataFile> inputs() {
    return inputs;
  }

  /** Those of the first snapshot. */
  List<DeleteFile> equalityDeletes() {
    return equalityDeletes;
  }

  String columnName(int fieldId) {
    return table.schema().findColumnName(fieldId);
  }

  List<String> sortColumns() {
    return table.sortOrder().fields().stream().map(field -> columnName(field.sourceId())).toList();
  }

  /** The data files of the table as it stands. */
  List<DataFile> files() {
    return TableFiles.data(table);
  }

  static long bytes(List<DataFile> files) {
    return files.stream().mapToLong(DataFile::fileSizeInBytes).sum();
  }

  /** Goes back to the first snapshot. Sinter has then seen it, as it sees any commit. */
  void reset() {
    table.refresh();
    table.manageSnapshots().rollbackTo(original).commit();
    env.sinter.describe(name);
  }

  Cost compactWithSinter(String type) {
    return compactWith(env.sinter, type);
  }

  Cost compactWith(SinterServer server, String type) {
    return checked(server.pid(), () -> server.compact(name, type));
  }

  /** {@code options} are the arguments of a SQL {@code map}. */
  Cost compactWithSpark(String options) {
    return checked(env.spark().pid(), () -> rewriteInSpark(options));
  }

  /** As {@link #compactWithSpark}, with no check of the rows. */
  Cost trySpark(String options) {
    reset();
    return Cost.of(env.spark().pid(), () -> rewriteInSpark(options));
  }

  void warmUpSinter(String type) {
    reset();
    Cost.awaitQuiet();
    env.sinter.compact(name, type);
  }

  /** Fails unless the table, as it stands, is in its sort order. */
  void checkOrder() {
    OrderCheck.verify(table);
  }

  static String rewrite(TableIdentifier table, String options) {
    return rewrite(table, "binpack", options);
  }

  private static String rewrite(TableIdentifier table, String strategy, String options) {
    return "CALL %s.system.rewrite_data_files(table => '%s', strategy => '%s', options => map(%s))"
        .formatted(Spark.CATALOG, table, strategy, options);
  }

  private void rewriteInSpark(String options) {
    env.spark().sql(rewrite(name, table.sortOrder().isSorted() ? "sort" : "binpack", options));
  }

  /** A count and a checksum of all rows, as Spark reads them. */
  static List<JsonNode> digest(BenchmarkEnvironment env, TableIdentifier name) {
    // Spark hashes no map, so nested columns go as text.
    String columns =
        env.catalog.loadTable(name).schema().columns().stream()
            .map(
                column ->
                    column.type().isNestedType() ? "to_json(" + column.name() + ")" : column.name())
            .collect(Collectors.joining(", "));
    return env.spark()
        .sql(
            "SELECT count(*), string(sum(cast(xxhash64(%s) AS decimal(38)))) FROM %s"
                .formatted(columns, name));
  }

  private Cost checked(long pid, Runnable compaction) {
    reset();
    if (rows == null) {
      rows = digest(env, name);
    }
    Cost cost = Cost.of(pid, compaction);
    table.refresh();
    if (table.currentSnapshot().snapshotId() == original) {
      throw new IllegalStateException("Nothing was committed to " + name);
    }
    List<JsonNode> found = digest(env, name);
    if (!found.equals(rows)) {
      throw new IllegalStateException(
          "The rows of %s changed from %s to %s".formatted(name, rows, found));
    }
    return cost;
  }
}
