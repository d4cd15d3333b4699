package io.sinter.engine;

import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.health.HealthReader;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.publish.CommitGate;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.rewrite.MemoryRefusedFiles;
import io.sinter.engine.internal.rewrite.RefusedFiles;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.LargeTable;
import io.sinter.testing.RandomTable;
import io.sinter.testing.Rows;
import io.sinter.testing.Seeds;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.PropertyUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs on tables with more files than they may load at a time, which is four here. */
class BatchesTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  private static final int BATCH = 4;

  private final JobRunner runner = new JobRunner(new SnapshotFilesCache(BATCH), Compactions.MERGER);

  @ParameterizedTest
  @ValueSource(ints = {0, 20})
  void scoringAndLiteLeaveTheOtherManifestsUnread(int filesPerPartition) {
    Table table =
        new LargeTable(100)
            .filesPerPartition(filesPerPartition)
            .filesPerManifest(30)
            .property("sinter.lite.min-files", "2")
            .create(WAREHOUSE.catalog(), WAREHOUSE.newName());
    HealthReader health = new HealthReader(runner.fileCache());
    health.read(FrozenTable.of(table), Policy.of(table).fileSizes());
    List<ManifestFile> old = table.currentSnapshot().allManifests(table.io());
    for (long id = 0; id < 3; id++) {
      table
          .newFastAppend()
          .appendFile(new TableWriter(table).files().data(List.of(LargeTable.row(id, 9))).get(0))
          .commit();
    }
    old.forEach(manifest -> table.io().deleteFile(manifest.path()));

    Outcome outcome = run(table, RunType.LITE, false);

    assertSucceeded(outcome);
    assertThat(outcome.removed().dataFiles()).isEqualTo(3);
    assertThat(table.currentSnapshot().allManifests(table.io())).containsAll(old);
    assertThat(health.read(FrozenTable.of(table), Policy.of(table).fileSizes()).counts().files())
        .extracting(files -> files.dataFiles())
        .isEqualTo(101L);
    assertThat(run(table, RunType.LITE, false).code()).isEqualTo(ReasonCode.NO_WORK);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2, 12})
  void oneRunCompactsAllBatchesAndCommitsEachAlone(int filesPerPartition) {
    Table table =
        new LargeTable(12)
            .filesPerPartition(filesPerPartition)
            .fragments(12)
            .create(WAREHOUSE.catalog(), WAREHOUSE.newName());
    List<Long> before = Rows.ids(table);

    assertSucceeded(run(table, RunType.LITE, true));

    assertThat(Rows.ids(table)).isEqualTo(before);
    assertThat(TableFiles.data(table)).hasSize(filesPerPartition == 2 ? 6 : 1);
    assertThat(table.snapshots()).allMatch(snapshot -> removedFiles(snapshot) <= BATCH);
  }

  @Test
  void maxInputFilesCountsOverAllBatches() {
    Table table =
        new LargeTable(12)
            .filesPerPartition(2)
            .fragments(12)
            .property("sinter.max-input-files", "6")
            .create(WAREHOUSE.catalog(), WAREHOUSE.newName());

    assertThat(run(table, RunType.LITE, true).removed().dataFiles()).isEqualTo(6);
  }

  @Test
  void equalityDeleteWithTooManyTargetsStaysUntilFullHasRewrittenThemAll() {
    Table table = WAREHOUSE.table(2, "sinter.small-file-size", "1KB");
    appendFragments(table, "a", 0, 2 * BATCH + 1);
    new TableWriter(table).deleteKeys(List.of(row(0), row(45), row(89)), "id");

    Outcome lite = run(table, RunType.LITE, true);
    assertThat(lite.code()).isEqualTo(ReasonCode.INPUT_LIMIT);
    assertThat(lite.reason()).contains("more than 8 data files");

    assertSucceeded(run(table, RunType.FULL, true));
    assertThat(Rows.ids(table)).isEqualTo(ids(0, 90, 0, 45, 89));
    assertThat(TableFiles.deletes(table)).isEmpty();
  }

  @Test
  void refusedEqualityDeleteOfHealthyFilesIsNotPlannedAgain() throws IOException {
    Table table = WAREHOUSE.table(2, "sinter.small-file-size", "1KB");
    appendFragments(table, "a", 0, 2);
    DeleteFile keys = new TableWriter(table).deleteKeys(List.of(row(5)), "id").get(0);
    Files.write(Path.of(keys.location()), new byte[(int) keys.fileSizeInBytes()]);
    RefusedFiles refused = new MemoryRefusedFiles();
    Compactions.run(table, RunType.LITE, refused);
    assertThat(refused.all()).hasSize(1);

    JobRequest request = new JobRequest(RunType.LITE, Policy.of(table), true, refused);

    assertThat(runner.plan(table, request, CleanupContext.standalone(), Clock.systemUTC()).code())
        .isEqualTo(ReasonCode.NO_WORK);
  }

  @Test
  void retentionRemovesAllBatchesAndStillRefusesToEmptyTheTable() {
    Table table = withThreeBatchesOfOldRows();
    assertThat(run(table, RunType.RETENTION, true).code()).isEqualTo(ReasonCode.REFUSED);
    long now = System.currentTimeMillis() / 1000;
    appendFragments(table, "a", now, 1);

    Outcome outcome = run(table, RunType.RETENTION, true);

    assertThat(outcome.counts()).containsEntry("rows", 90L);
    assertThat(Rows.ids(table)).isEqualTo(ids(now, now + 10));
    assertThat(table.snapshots()).allMatch(snapshot -> removedFiles(snapshot) <= BATCH);
  }

  @Test
  void retentionThatFailsPartWayCountsTheRowsThatAreGone() {
    Table table = withThreeBatchesOfOldRows();
    appendFragments(table, "a", System.currentTimeMillis() / 1000, 1);
    AtomicBoolean committed = new AtomicBoolean();
    CommitGate once =
        attempt -> {
          if (committed.getAndSet(true)) {
            throw new IllegalStateException("The catalog is down.");
          }
          CommitGate.NONE.commit(attempt);
        };

    Outcome outcome =
        runner.run(
            table,
            new JobRequest(RunType.RETENTION, Policy.of(table), true),
            CleanupContext.standalone(),
            RunContext.standalone().withGate(once));

    Compactions.assertFailed(outcome, "The catalog is down.");
    assertThat(Rows.ids(table)).hasSize(60);
    assertThat(outcome.counts()).containsEntry("rows", 40L);
  }

  static LongStream seeds() {
    return Seeds.range(1, 4);
  }

  @Tag("slow")
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void everyTypeKeepsTheRowsOfARandomTable(long seed) {
    RandomTable random = new RandomTable(WAREHOUSE.catalog(), WAREHOUSE.newName(), seed);
    Table table = random.table();
    table.updateProperties().set("sinter.full.force-repartition", "true").commit();
    for (RunType type : List.of(seed % 2 == 0 ? RunType.LITE : RunType.MEDIUM, RunType.FULL)) {
      random.grow(8);
      String story = "seed " + seed + ", " + type + " after\n" + random;
      List<Map<String, Object>> before = Rows.of(table);

      Outcome outcome = run(table, type, true);

      assertThat(outcome.status()).as("%s: %s", outcome, story).isNotEqualTo(Outcome.Status.FAILED);
      assertThat(Rows.of(table)).as(story).isEqualTo(before);
    }
    assertThat(TableFiles.deletes(table)).as("%s", random).isEmpty();
    assertThat(TableFiles.data(table)).allMatch(file -> file.specId() == table.spec().specId());
    assertThat(TableFiles.missing(table)).isEmpty();
  }

  private Outcome run(Table table, RunType type, boolean manual) {
    table.refresh();
    Outcome outcome =
        runner.run(
            table,
            new JobRequest(type, Policy.of(table), manual),
            CleanupContext.standalone(),
            RunContext.standalone());
    table.refresh();
    return outcome;
  }

  private static Table withThreeBatchesOfOldRows() {
    Table table =
        WAREHOUSE.table(
            2,
            "sinter.retention.column",
            "id",
            "sinter.retention.epoch-unit",
            "seconds",
            "sinter.retention.keep",
            "1d");
    appendFragments(table, "a", 1_000_000_000, 2 * BATCH + 1);
    return table;
  }

  private static Record row(long id) {
    return rows("a", id, id + 1).get(0);
  }

  private static int removedFiles(Snapshot snapshot) {
    return PropertyUtil.propertyAsInt(snapshot.summary(), SnapshotSummary.DELETED_FILES_PROP, 0);
  }
}
