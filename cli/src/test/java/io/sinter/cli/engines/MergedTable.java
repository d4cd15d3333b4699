package io.sinter.cli.engines;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.TestAdminClient;
import io.sinter.testing.Rows;
import io.sinter.testing.TableWriter;
import io.sinter.testing.outside.Soak;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;

/** A table whose rows an SQL engine changes, with the rows that its statements should leave. */
final class MergedTable {
  /** Lite follows every commit. An engine and an appender then race, so both may retry. */
  static final Map<String, String> LITE_ON_EVERY_COMMIT =
      Map.of(
          "sinter.lite.on-commit", "true",
          "sinter.lite.min-interval", "0s",
          "sinter.lite.min-files", "1",
          "commit.retry.num-retries", "100",
          "commit.retry.max-wait-ms", "200",
          "write.merge.isolation-level", "snapshot",
          "write.delete.isolation-level", "snapshot");

  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "amount", Types.LongType.get()),
          Types.NestedField.optional(3, "due", Types.DateType.get()));
  private static final LocalDate FUTURE = LocalDate.of(2200, 1, 1);
  private static final int FIRST_ROWS = 200;

  final TableIdentifier name;

  private final RESTCatalog catalog;
  private final TestAdminClient admin;
  private final Consumer<String> engine;
  private final Map<Long, Long> amounts = new ConcurrentSkipListMap<>();
  private final AtomicLong nextId = new AtomicLong();
  private long turns;

  /** Returns once Sinter maintains it. */
  MergedTable(
      RESTCatalog catalog,
      TestAdminClient admin,
      TableIdentifier name,
      Path warehouse,
      Map<String, String> properties,
      Consumer<String> engine) {
    this.catalog = catalog;
    this.admin = admin;
    this.name = name;
    this.engine = engine;
    Map<String, String> all = new HashMap<>();
    all.put("sinter.enabled", "true");
    all.put("sinter.lite.on-commit", "false");
    // On a loaded machine a piggyback commit can take longer than the default allows.
    all.put("sinter.publish.max-hold", "20s");
    all.putAll(properties);
    catalog.createNamespace(name.namespace());
    catalog
        .buildTable(name, SCHEMA)
        .withLocation("file://" + warehouse.resolve(name.toString()))
        .withProperties(all)
        .create();
    append(FIRST_ROWS / 2);
    append(FIRST_ROWS / 2);
    await().until(() -> admin.describe(name).path("enabled").asBoolean());
  }

  Table load() {
    return catalog.loadTable(name);
  }

  /** Adds rows that are not in the model, since row retention is to remove them. */
  void appendOldRows(int rows) {
    TableWriter writer = new TableWriter(load());
    writer.append(TableWriter.rows(-rows, 0, id -> writer.row(id, 0L, LocalDate.of(2001, 1, 1))));
  }

  void insert() {
    long id = nextId.getAndIncrement();
    engine.accept("INSERT INTO %s VALUES (%d, 0, DATE '%s')".formatted(name, id, FUTURE));
    amounts.put(id, 0L);
  }

  void update() {
    long id = nextTarget();
    engine.accept("UPDATE %s SET amount = amount + 1 WHERE id = %d".formatted(name, id));
    amounts.computeIfPresent(id, (key, amount) -> amount + 1);
  }

  void delete() {
    long id = nextTarget();
    engine.accept("DELETE FROM %s WHERE id = %d".formatted(name, id));
    amounts.remove(id);
  }

  /** Changes one row, and adds another. */
  void merge() {
    List<Long> ids = List.of(nextTarget(), nextId.getAndIncrement());
    engine.accept(
        """
        MERGE INTO %s t USING (SELECT %d AS id UNION ALL SELECT %d) s ON t.id = s.id
        WHEN MATCHED THEN UPDATE SET amount = t.amount + 7
        WHEN NOT MATCHED THEN INSERT (id, amount, due) VALUES (s.id, 7, DATE '%s')"""
            .formatted(name, ids.get(0), ids.get(1), FUTURE));
    ids.forEach(id -> amounts.merge(id, 7L, Long::sum));
  }

  /**
   * Starts a MERGE job while an appender and Lite are at work. Only its first statement may fail,
   * and Lite must go on.
   */
  void assertNewMergeJobGetsThrough() {
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> appender =
        CompletableFuture.runAsync(
            () -> {
              while (!done.get()) {
                append(1);
                LockSupport.parkNanos(MILLISECONDS.toNanos(300));
              }
            },
            task -> new Thread(task).start());
    try {
      await().until(() -> rewrites() >= 2);
      try {
        merge();
      } catch (RuntimeException first) {
        assertThat(first).hasMessageContaining("ValidationException");
      }
      long before = rewrites();
      int wanted = Soak.rounds(3);
      for (int merges = 0; merges < 10 * wanted && rewrites() < before + wanted; merges++) {
        merge();
      }
      assertThat(rewrites()).isGreaterThanOrEqualTo(before + wanted);
    } finally {
      done.set(true);
      appender.join();
    }
    assertRowsAndNoConflict();
  }

  /** Sinter must tell these from row-level statements, before and after a rewrite. */
  void assertQueriesAndInsertsDelayNoRewrite(String fileColumn) {
    for (String column : List.of("amount", "due")) {
      insert();
      engine.accept("SELECT %s, count(*) FROM %s GROUP BY 1".formatted(fileColumn, name));
      engine.accept("SELECT * FROM %s WHERE %s IS NULL".formatted(name, column));
      await()
          .until(
              () -> admin.get(TestAdminClient.table(name) + "/reads").toString().contains(column));

      String run = admin.start(name, "full");

      assertThat(admin.ended(run).path("status").asText()).isEqualTo("success");
      assertThat(admin.get("/api/v1/runs/" + run + "/log").toString())
          .doesNotContain("row-level writer");
    }
  }

  /** As Trino prints them, in the order of their ids. */
  List<String> expectedRows() {
    List<String> rows = new ArrayList<>();
    amounts.forEach((id, amount) -> rows.add(List.of(id, amount).toString()));
    return rows;
  }

  void assertRowsAndNoConflict() {
    assertThat(Rows.located(load()))
        .map(row -> List.of(row.id(), row.get("amount")).toString())
        .containsExactlyInAnyOrderElementsOf(expectedRows());
    JsonNode counts = admin.describe(name).path("protection");
    assertThat(counts.path("rides").asInt()).isPositive();
    assertThat(counts.path("conflicts-from-maintenance").asInt()).isZero();
    assertThat(counts.path("commits-unchecked").asInt()).isZero();
  }

  private void append(int rows) {
    long from = nextId.getAndAdd(rows);
    TableWriter writer = new TableWriter(load());
    writer.append(TableWriter.rows(from, from + rows, id -> writer.row(id, 0L, FUTURE)));
    LongStream.range(from, from + rows).forEach(id -> amounts.put(id, 0L));
  }

  private long rewrites() {
    long rewrites = 0;
    for (var snapshot : SnapshotUtil.currentAncestors(load())) {
      rewrites += DataOperations.REPLACE.equals(snapshot.operation()) ? 1 : 0;
    }
    return rewrites;
  }

  private long nextTarget() {
    return ++turns * 37 % FIRST_ROWS;
  }
}
