package io.sinter.benchmarks;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/**
 * What a user could script in place of a Full: DuckDB's {@code COPY} of the table's files, with its
 * equality deletes and its sort order. It plans nothing, commits nothing and syncs nothing.
 */
final class DuckDbCopy {
  private static final int TRIES = 2;

  private final DuckDb duckDb;
  private final Path folder;
  private final String query;
  private final Layout best;

  /** A sorted copy must keep its order, which only the first of these does. */
  private enum Layout {
    ONE_FILE_IN_ORDER,
    ONE_FILE,
    FILE_PER_THREAD
  }

  /** Tries each way to write the output, which also warms DuckDB up. */
  DuckDbCopy(BenchmarkEnvironment env, SampleTable sample) {
    this.duckDb = env.duckDb();
    this.folder = env.folder.resolve("copy-of-" + sample.name.name());
    this.query = query(sample);
    record Try(Layout layout, Cost cost) {}
    this.best =
        Stream.of(Layout.values())
            .limit(sample.sortColumns().isEmpty() ? Layout.values().length : 1)
            .flatMap(layout -> Stream.generate(() -> new Try(layout, copy(layout))).limit(TRIES))
            .peek(each -> Report.progress("Trying DuckDB on %s: %s", sample.name, each))
            .min(Comparator.comparingDouble(each -> each.cost().seconds()))
            .orElseThrow()
            .layout();
  }

  Cost copy() {
    return copy(best);
  }

  /** Fails unless the last copy holds the same rows as these files. */
  void checkAgainst(List<DataFile> compacted) {
    String copied = duckDb.digest(outputs().map(File::getPath).toList());
    String expected = duckDb.digest(locations(compacted));
    if (!copied.equals(expected)) {
      throw new IllegalStateException(
          "DuckDB's copy has the rows %s, and the table %s".formatted(copied, expected));
    }
  }

  long bytes() {
    return outputs().mapToLong(File::length).sum();
  }

  private Cost copy(Layout layout) {
    folder.toFile().mkdirs();
    outputs().forEach(File::delete);
    duckDb.sql("SET preserve_insertion_order = " + (layout == Layout.ONE_FILE_IN_ORDER));
    boolean perThread = layout == Layout.FILE_PER_THREAD;
    String statement =
        "COPY (%s) TO %s (FORMAT parquet, COMPRESSION zstd, PER_THREAD_OUTPUT %s)"
            .formatted(
                query,
                DuckDb.quote((perThread ? folder : folder.resolve("all.parquet")).toString()),
                perThread);
    return Cost.of(duckDb.pid(), () -> duckDb.sql(statement));
  }

  private Stream<File> outputs() {
    return Stream.of(folder.toFile().listFiles());
  }

  private static String query(SampleTable sample) {
    List<DeleteFile> deletes = sample.equalityDeletes();
    String rows = "SELECT * FROM " + DuckDb.scan(locations(sample.inputs()));
    if (!deletes.isEmpty()) {
      rows =
          """
          SELECT d.* EXCLUDE (sequence) FROM (%s) d
          ANTI JOIN (%s) k ON k.sequence > d.sequence AND %s"""
              .formatted(
                  withSequenceNumbers(sample.inputs()),
                  withSequenceNumbers(deletes),
                  deletes.get(0).equalityFieldIds().stream()
                      .map(sample::columnName)
                      .map(key -> "k." + key + " = d." + key)
                      .collect(joining(" AND ")));
    }
    List<String> order = sample.sortColumns();
    return order.isEmpty() ? rows : rows + " ORDER BY " + String.join(", ", order);
  }

  private static String withSequenceNumbers(List<? extends ContentFile<?>> files) {
    return "SELECT *, %s[file_index::INTEGER + 1] AS sequence FROM %s"
        .formatted(
            files.stream().map(ContentFile::dataSequenceNumber).toList(),
            DuckDb.scan(locations(files)));
  }

  private static List<String> locations(List<? extends ContentFile<?>> files) {
    return files.stream().map(ContentFile::location).toList();
  }
}
