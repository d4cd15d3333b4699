package io.sinter.benchmarks;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sinter.testing.outside.ChildProcess;
import io.sinter.testing.outside.Python;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** One DuckDB process, which stays warm between statements. */
final class DuckDb implements AutoCloseable {
  private static final String SCRIPT = "duckdb_shell.py";

  private final ChildProcess process;
  private int statements;

  DuckDb(Path folder) {
    Path script = folder.resolve(SCRIPT);
    try (InputStream source = requireNonNull(DuckDb.class.getResourceAsStream("/" + SCRIPT))) {
      Files.write(script, source.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    this.process = Python.start(folder, script.toString());
  }

  long pid() {
    return process.pid();
  }

  /** The values of the first row, with spaces between them. */
  String sql(String statement) {
    process.writeLine(statement.replace('\n', ' '));
    statements++;
    return process.awaitOutput(Pattern.compile("done " + statements + ":(.*);")).group(1).strip();
  }

  /** The number of rows in some Parquet files, and a checksum of all their values. */
  String digest(List<String> files) {
    return sql("SELECT count(*), sum(hash(*COLUMNS(*))) FROM " + scan(files));
  }

  static String scan(List<String> files) {
    return files.stream()
        .map(DuckDb::quote)
        .collect(joining(", ", "read_parquet([", "], hive_partitioning = false)"));
  }

  static String quote(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  @Override
  public void close() {
    process.close();
  }
}
