package io.sinter.engine.internal.cleanup;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.CommitInterceptor;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.ownership.DeletionQueue;
import io.sinter.engine.internal.ownership.MemoryDeletionQueue;
import io.sinter.engine.internal.plan.PastRuns;
import io.sinter.engine.internal.publish.MemoryRunJournal;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunJournal;
import io.sinter.engine.internal.storage.LocalIO;
import io.sinter.engine.internal.undo.RecordedRuns;
import io.sinter.engine.internal.undo.UndoJob;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stops each job dead after each of its lasting effects in turn, and lets the next run finish. */
class CrashTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "day", Types.DateType.get()));
  private static final Set<String> EFFECTS =
      Set.of(
          "recordNewFile",
          "forgetFiles",
          "stage",
          "openReceipt",
          "resolve",
          "pause",
          "setPendingExpiry",
          "add",
          "markDeleted");
  private static final String[] SETTINGS = {
    "expire.older-than",
    "0s",
    "retention.column",
    "day",
    "retention.keep",
    "30d",
    "erase.within",
    "0s"
  };

  private static final class Killed extends Error {}

  private final AtomicInteger effectsLeft = new AtomicInteger();

  @ParameterizedTest
  @ValueSource(strings = {"expire", "orphans", "retention", "manifests", "statistics"})
  void nextRunFinishesWhatACrashCutOff(RunType type) {
    assertThat(
            Stream.of(RunJournal.class, DeletionQueue.class, PastRuns.class)
                .flatMap(api -> Stream.of(api.getMethods()))
                .map(Method::getName))
        .containsAll(EFFECTS);
    int crashes = 0;
    while (crashesAfter(crashes + 1, type)) {
      crashes++;
    }
    assertThat(crashes).isGreaterThanOrEqualTo(type == RunType.STATISTICS ? 3 : 4);
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"retention", "full"})
  void nextAttemptFinishesAnUndoAndNoCrashLeavesTheJobUnpaused(RunType undone) {
    int crashes = 0;
    while (undoCrashesAfter(crashes + 1, undone)) {
      crashes++;
    }
    assertThat(crashes).isGreaterThanOrEqualTo(6);
  }

  private boolean undoCrashesAfter(int effects, RunType undone) {
    Table table = newTable();
    RecordedRuns runs = new RecordedRuns(table);
    String[] settings = {"undo.run", runs.run(undone, SETTINGS)};
    List<Long> before = Rows.ids(table);
    Snapshot head = table.currentSnapshot();
    RunJournal journal = new MemoryRunJournal();
    effectsLeft.set(effects);
    try {
      Cleanups.of(CommitInterceptor.commits(table, this::effect))
          .with(mortal(PastRuns.class, runs))
          .with(RunContext.standalone().withJournal(mortal(RunJournal.class, journal)))
          .run(UndoJob.TYPE, settings);
      return false;
    } catch (Killed e) {
      table.refresh();
      boolean landed = !table.currentSnapshot().equals(head);
      assertHolds(table, landed ? ids(0, 3) : before);
      assertThat(!landed || runs.paused().contains(undone)).isTrue();
    }
    Cleanups next =
        Cleanups.of(table).with(runs).with(RunContext.standalone().withJournal(journal));
    Outcome outcome = next.run(UndoJob.TYPE, settings);
    next.run(UndoJob.TYPE, settings);
    assertThat(outcome.status()).as(outcome.reason()).isNotEqualTo(Outcome.Status.FAILED);
    assertHolds(table, ids(0, 3));
    assertThat(table.currentSnapshot().parentId()).isEqualTo(head.snapshotId());
    assertThat(runs.paused()).contains(undone);
    assertThat(strays(table)).as("after %d effects", effects).isEmpty();
    return true;
  }

  @Test
  @Tag("slow")
  void nextRunFinishesAnErasure() {
    nextRunFinishesWhatACrashCutOff(RunType.ERASE);
  }

  private static Table newTable() {
    Table table = WAREHOUSE.table(2, SCHEMA, PartitionSpec.unpartitioned());
    TableWriter writer = new TableWriter(table);
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    writer.append(writer.row(0L, today), writer.row(1L, today.minusDays(99)));
    writer.append(writer.row(2L, today.minusDays(99)));
    return table;
  }

  private boolean crashesAfter(int effects, RunType type) {
    Table table = newTable();
    if (type == RunType.EXPIRE) {
      table.updateSchema().addColumn("note", Types.StringType.get()).commit();
      assertKeepsRows(table, RunType.FULL);
    } else if (type == RunType.ERASE) {
      TableWriter writer = new TableWriter(table);
      writer.deleteKeys(List.of(writer.row(1L), writer.row(2L)), "id");
    } else if (type == RunType.ORPHANS) {
      List.of("data/a", "data/b").forEach(name -> Cleanups.stray(table, name));
    }
    List<Long> before = Rows.ids(table);
    List<Long> after = type == RunType.RETENTION ? ids(0, 1) : before;
    DeletionQueue queue = new MemoryDeletionQueue();
    RunJournal journal = new MemoryRunJournal();
    FileIO io =
        new LocalIO() {
          @Override
          public void deleteFile(String location) {
            effect(() -> super.deleteFile(location));
          }
        };
    effectsLeft.set(effects);
    try {
      Cleanups.of(CommitInterceptor.commits(table, this::effect), io)
          .with(mortal(DeletionQueue.class, queue))
          .with(RunContext.standalone().withJournal(mortal(RunJournal.class, journal)))
          .after(Duration.ofDays(4))
          .run(type, SETTINGS);
      return false;
    } catch (Killed e) {
      assertThat(TableFiles.missing(table)).isEmpty();
      assertThat(Rows.ids(table)).isIn(before, after);
    }

    Cleanups next =
        Cleanups.of(table)
            .with(queue)
            .with(RunContext.standalone().withJournal(journal))
            .after(Duration.ofDays(4));
    Outcome outcome = next.run(type, SETTINGS);
    // A receipt that was never sent is known to be lost only once another commit has overtaken it.
    next.run(type, SETTINGS);

    assertThat(outcome.status()).as(outcome.reason()).isNotEqualTo(Outcome.Status.FAILED);
    assertHolds(table, after);
    if (type == RunType.ERASE) {
      assertThat(table.snapshots()).hasSize(1);
      assertThat(TableFiles.onDisk(table)).filteredOn(file -> file.endsWith(".parquet")).hasSize(1);
    }
    assertThat(next.preview(type, SETTINGS).verdict()).isEqualTo(Preview.Verdict.NOTHING);
    assertThat(table.schemas()).hasSize(1);
    if (type == RunType.STATISTICS) {
      assertThat(table.statisticsFiles()).hasSize(1);
      // A run leaves the file of a commit that may have been sent.
      next.run(RunType.ORPHANS);
    }
    assertThat(strays(table)).as("after %d effects", effects).isEmpty();
    assertThat(queue.due(Instant.MAX, "", 1)).isEmpty();
    return true;
  }

  private void effect(Runnable effect) {
    if (effectsLeft.get() > 0) {
      effect.run();
    }
    if (effectsLeft.decrementAndGet() <= 0) {
      throw new Killed();
    }
  }

  private <T> T mortal(Class<T> type, T durable) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (self, method, arguments) -> {
              if (effectsLeft.get() <= 0) {
                throw new Killed();
              }
              Object result = method.invoke(durable, arguments);
              if (EFFECTS.contains(method.getName())) {
                effect(() -> {});
              }
              return result;
            }));
  }
}
