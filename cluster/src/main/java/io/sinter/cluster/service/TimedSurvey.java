package io.sinter.cluster.service;

import io.sinter.cluster.discovery.TableStatus;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.Parallel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Examines tables in parallel while a user waits, so it starts on none after ten seconds. */
final class TimedSurvey {
  private static final Duration TIME_LIMIT = Duration.ofSeconds(10);

  /** What was found, in the order of the tables, and a warning for each table that failed. */
  record Result<T>(List<T> found, int examined, List<String> warnings) {}

  private TimedSurvey() {}

  /** {@code examine} adds what it finds in a table to the list that it is given. */
  static <T> Result<T> of(
      List<TableStatus> tables, int maxTables, BiConsumer<TableStatus, List<T>> examine) {
    long deadline = System.nanoTime() + TIME_LIMIT.toNanos();
    List<Result<T>> parts =
        Parallel.map(
            tables.stream().limit(maxTables).toList(),
            table ->
                System.nanoTime() - deadline > 0
                    ? new Result<T>(List.of(), 0, List.of())
                    : one(table, examine));
    return new Result<>(
        parts.stream().flatMap(part -> part.found().stream()).toList(),
        parts.stream().mapToInt(Result::examined).sum(),
        parts.stream().flatMap(part -> part.warnings().stream()).toList());
  }

  private static <T> Result<T> one(TableStatus table, BiConsumer<TableStatus, List<T>> examine) {
    List<T> found = new ArrayList<>();
    try {
      examine.accept(table, found);
      return new Result<>(found, 1, List.of());
    } catch (RuntimeException e) {
      return new Result<>(
          found, 1, List.of("Cannot examine " + table.name() + ": " + Causes.describe(e)));
    }
  }
}
