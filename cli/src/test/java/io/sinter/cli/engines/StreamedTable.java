package io.sinter.cli.engines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.TestAdminClient;
import io.sinter.testing.Rows;
import io.sinter.testing.TableWriter;
import io.sinter.testing.outside.Events;
import io.sinter.testing.outside.Events.Event;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.LongStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;

/** A table that an engine fills with {@link Events}, and the jobs that run on it. */
record StreamedTable(TableIdentifier name, Table table, Events events, TestAdminClient admin) {
  private static final List<String> JOBS =
      List.of(
          "manifests",
          "lite",
          "expire",
          "retention",
          "erase",
          "medium",
          "statistics",
          "orphans",
          "full");
  private static final int MAX_PASSES = 5;

  /** Returns once the server has seen that the table is enabled. */
  static StreamedTable create(
      RESTCatalog client,
      TestAdminClient admin,
      TableIdentifier name,
      Events events,
      Map<String, String> properties) {
    Table table =
        client.createTable(name, Events.SCHEMA, PartitionSpec.unpartitioned(), properties);
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> admin.describe(name).path("enabled").asBoolean());
    return new StreamedTable(name, table, events, admin);
  }

  /** Repeats {@code write}, while the jobs take turns until each has done work. */
  void besideEveryJob(Runnable write) {
    Semaphore written = new Semaphore(0);
    Runnable awaitWrite =
        () -> {
          written.drainPermits();
          written.acquireUninterruptibly();
        };
    CompletableFuture<Void> jobs =
        CompletableFuture.runAsync(
            () -> betweenEveryJob(awaitWrite),
            task -> {
              // It waits for ever if the writer fails.
              Thread thread = new Thread(task);
              thread.setDaemon(true);
              thread.start();
            });
    while (!jobs.isDone()) {
      write.run();
      written.release();
    }
    jobs.join();
  }

  /** The same by turns: {@code write} comes before each run. */
  void betweenEveryJob(Runnable write) {
    Set<String> idle = new HashSet<>(JOBS);
    if (events == Events.APPENDS) {
      // It takes its turn all the same, but an appender may leave it nothing to do.
      idle.remove("erase");
    }
    for (int pass = 0; pass < MAX_PASSES && !idle.isEmpty(); pass++) {
      plantOrphan();
      for (String job : JOBS) {
        write.run();
        if (run(job, Map.of()).equals("success")) {
          idle.remove(job);
        }
      }
    }
    assertThat(idle).as("jobs that never had work on %s", name).isEmpty();
  }

  /** Appends the events from {@code from} up to and without {@code to}, with Iceberg's library. */
  void append(long from, long to) {
    TableWriter writer = new TableWriter(table);
    writer.append(
        LongStream.range(from, to)
            .mapToObj(events::event)
            .map(event -> writer.row(event.id(), event.n(), event.day()))
            .toList());
  }

  /** Leaves Sinter's snapshot at the head, and as few others as expiry allows. */
  void compactAndExpire() {
    assertThat(run("full", Map.of())).isEqualTo("success");
    run("expire", Map.of());
  }

  /** Deletes all that Sinter takes for garbage, however new. No write may be in progress. */
  void deleteGarbageAtOnce() {
    run("expire", Map.of("delete-delay", "0s"));
    run(
        "orphans",
        Map.of("delete-delay", "0s", "orphans.older-than", "1s", "orphans.max-share", "100%"));
  }

  /** Gives the status of the run, which must not fail. */
  String run(String job, Map<String, String> settings) {
    // A scheduled run may be in progress.
    TestAdminClient.Answer started =
        await()
            .atMost(Duration.ofMinutes(5))
            .until(
                () ->
                    admin.post(
                        TestAdminClient.table(name) + "/runs",
                        Map.of("type", job, "settings", settings)),
                answer -> answer.status() != 409);
    JsonNode run = admin.ended(started.expect(202).path("id").asText());
    assertThat(run.path("status").asText()).as("%s", run).isIn("success", "skipped");
    return run.path("status").asText();
  }

  /** Waits for something that the engine does, unless the engine reports a failure first. */
  void awaitEngine(Callable<String> failures, Callable<Boolean> done) {
    await(name.name())
        .atMost(Duration.ofMinutes(3))
        .pollInterval(Duration.ofMillis(250))
        .failFast(() -> assertThat(failures.call()).isEmpty())
        .until(done);
  }

  /** How many events the table has taken, going by the last that retention does not remove. */
  long count() {
    return countIn(recent(rows()));
  }

  /** As {@link #count}, for a table from which no row retention removes the old rows. */
  long countWithOldRows() {
    return countIn(rows());
  }

  /** Asserts that the table holds the first so many events, each once, apart from old rows. */
  void assertHoldsFirst(long count) {
    assertThat(recent(rows())).as("%s", name).isEqualTo(recent(events.rowsAfter(count)));
  }

  /** The same for a stream whose length the test does not know. */
  void assertHoldsAPrefix() {
    List<Event> recent = recent(rows());
    assertThat(recent)
        .as("%s", name)
        .isNotEmpty()
        .isEqualTo(recent(events.rowsAfter(countIn(recent))));
  }

  /** For the end of a test, when the engine has stopped. */
  void assertSound() {
    List<Event> recent = recent(rows());
    run("retention", Map.of());
    deleteGarbageAtOnce();
    assertThat(rows()).as("%s", name).isEqualTo(recent);
    table.snapshots().forEach(snapshot -> Rows.at(table, snapshot.snapshotId()));
    assertThat(admin.describe(name).path("protection").path("commits-unchecked").asInt(-1))
        .isZero();
  }

  private List<Event> rows() {
    return Rows.located(table).stream()
        .map(row -> new Event(row.id(), (Long) row.get("n")))
        .sorted(Comparator.comparingLong(Event::id))
        .toList();
  }

  private static List<Event> recent(List<Event> rows) {
    return rows.stream().filter(row -> !row.isOld()).toList();
  }

  private static long countIn(List<Event> rows) {
    return rows.stream().mapToLong(Event::n).max().orElse(-1) + 1;
  }

  private void plantOrphan() {
    try {
      Path data = Files.createDirectories(Path.of(table.location(), "data"));
      Path orphan = Files.writeString(data.resolve(UUID.randomUUID() + ".parquet"), "left over");
      Files.setLastModifiedTime(orphan, FileTime.fromMillis(1_000_000_000_000L));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
