package io.sinter.engine.internal.cleanup;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.interruptedBy;
import static io.sinter.engine.Compactions.run;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.api.RunType.EXPIRE;
import static io.sinter.engine.api.RunType.LITE;
import static io.sinter.engine.internal.cleanup.Cleanups.snapshotIds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.ownership.DeletionProtection;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.publish.MemoryRunJournal;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.TableWriter;
import java.io.File;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What keeps a snapshot whatever its age. */
class PinsTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.rest();

  @ParameterizedTest
  @CsvSource({"2000, 2999, false", "2000, 2999, true", "2999, 2000, true"})
  void holdOfTheSameNameLiftsNoOther(int inherited, int own, boolean fixed) {
    Table table =
        WAREHOUSE.table(
            2, "sinter.expire.older-than", "0s", "sinter.hold.legal", own + "-01-01T00:00:00Z");
    appendFragments(table, "a", 0, 3);

    Outcome outcome =
        Cleanups.of(table)
            .scheduled(
                RunType.EXPIRE,
                new PolicyLayer(
                    "above",
                    Map.of("sinter.hold.legal", inherited + "-01-01T00:00:00Z"),
                    fixed ? PolicyLayer.Kind.FIXED : PolicyLayer.Kind.ORDINARY));

    assertThat(snapshotIds(table)).hasSize(3);
    assertThat(outcome.reason()).contains("streaming marker or hold");
  }

  @Test
  void honoursBranchesAndTagsAndSaysWhatATagKeeps() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 5);
    List<Long> ids = snapshotIds(table);
    table
        .manageSnapshots()
        .createTag("kept", ids.get(0))
        .createTag("aged", ids.get(1))
        .setMaxRefAgeMs("aged", 1000)
        .createBranch("audit", ids.get(3))
        .setMinSnapshotsToKeep("audit", 2)
        .commit();
    Cleanups jobs = Cleanups.of(table).after(Duration.ofDays(8));
    long listBytes = new File(table.snapshot(ids.get(0)).manifestListLocation()).length();

    assertThat(jobs.preview(EXPIRE).expiring().kept())
        .containsExactly(new JobPlan.PinUsage("tag", "kept", 1, listBytes));
    assertSucceeded(jobs.run(EXPIRE));

    assertHolds(table, ids(0, 50));
    assertThat(snapshotIds(table))
        .containsExactlyInAnyOrder(ids.get(0), ids.get(2), ids.get(3), ids.get(4));
    assertThat(table.refs()).containsOnlyKeys("main", "kept", "audit");
    assertThat(table.refs().get("audit").minSnapshotsToKeep()).isEqualTo(2);
  }

  @Test
  void rewriteInProgressKeepsItsPlanningSnapshot() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 3);
    MemoryRunJournal journal = new MemoryRunJournal();
    Table other = WAREHOUSE.reopen(table);
    Runnable expiry =
        () -> {
          appendFragments(other, "b", 30, 2);
          assertSucceeded(
              Cleanups.of(other)
                  .with(() -> Cleanups.protecting(DeletionProtection.NONE, journal))
                  .expireAll());
          assertThat(other.snapshots()).hasSize(3);
        };

    assertSucceeded(run(table, LITE, interruptedBy(expiry).withJournal(journal)));

    assertThat(journal.receipts().get(0).removed().dataFiles()).isEqualTo(3);
    assertHolds(table, ids(0, 50));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void keepsTheChainBackToEachWritersNewestMarker(int quietest) {
    List<Map<String, String>> writers =
        new ArrayList<>(
            List.of(
                flink("job-a"),
                flink("job-b"),
                Map.of("kafka.connect.offsets.control.group", "{}"),
                Map.of(
                    "spark.sql.streaming.queryId", "query", "spark.sql.streaming.epochId", "7")));
    Collections.rotate(writers, -quietest);
    Table table = WAREHOUSE.table(2);
    writers.forEach(marker -> mark(table, marker));
    writers.forEach(marker -> mark(table, marker));
    mark(table, Map.of());
    List<Long> ids = snapshotIds(table);
    Cleanups jobs = Cleanups.of(table);

    assertThat(jobs.preview(EXPIRE, "expire.older-than", "0s").expiring().kept())
        .extracting(JobPlan.PinUsage::snapshots)
        .containsExactly(1, 2, 3, 4);
    assertSucceeded(jobs.expireAll());

    assertThat(SnapshotUtil.currentAncestorIds(table))
        .containsExactlyInAnyOrderElementsOf(ids.subList(4, 9));
  }

  @Test
  void markerOfADeadJobLapsesWithAWarning() {
    Table table = WAREHOUSE.table(2);
    mark(table, flink("dead"));
    mark(table, Map.of());

    assertSkipped(Cleanups.of(table).after(Duration.ofDays(29)).run(EXPIRE), "No snapshot");
    Cleanups jobs = Cleanups.of(table).after(Duration.ofDays(60));
    assertSucceeded(jobs.run(EXPIRE));

    assertThat(jobs.log())
        .contains("The streaming marker of Flink job dead", "sinter.expire.marker-limit");
  }

  @Test
  void holdKeepsTheHistoryThatAReaderHasYetToRead() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 4);
    List<Long> ids = snapshotIds(table);
    Cleanups jobs = Cleanups.of(table);

    table.updateProperties().set("sinter.hold.etl", "12345").commit();
    assertFailed(jobs.expireAll(), "The hold etl names snapshot 12345");
    table.updateProperties().set("sinter.hold.etl", ids.get(1).toString()).commit();
    assertSucceeded(jobs.expireAll());
    assertThat(snapshotIds(table)).isEqualTo(ids.subList(1, 4));
    table
        .updateProperties()
        .set(
            "sinter.hold.etl",
            Instant.ofEpochMilli(table.snapshot(ids.get(2)).timestampMillis()).toString())
        .commit();
    assertSucceeded(jobs.expireAll());
    assertThat(snapshotIds(table)).isEqualTo(ids.subList(2, 4));

    SnapshotHistory history =
        SnapshotHistory.of(
            FrozenTable.of(table),
            Policy.of(table),
            Set.of(),
            Map.of(ids.get(2), "run"),
            Instant.now());
    assertThat(history.snapshots())
        .extracting(SnapshotHistory.Entry::run)
        .containsExactly(null, "run");
    assertThat(history.snapshots().get(1).keptBy()).containsExactly("hold etl");
  }

  @ParameterizedTest
  @CsvSource({"0s, 1", "1h, 0", "2999-01-01T00:00:00Z, 3"})
  void holdKeepsTheSnapshotThatAStreamingReaderStaysAt(String hold, int oldestKept) {
    Table table = WAREHOUSE.table(2, "sinter.hold.stream", hold);
    appendFragments(table, "a", 0, 2);
    new TableWriter(table).delete(row -> row.id() == 1);
    new TableWriter(table).delete(row -> row.id() == 2);
    assertSucceeded(run(table, RunType.FULL));
    List<Long> ids = snapshotIds(table);

    Cleanups.of(table).expireAll();

    assertThat(snapshotIds(table)).isEqualTo(ids.subList(oldestKept, 5));
  }

  private static Map<String, String> flink(String job) {
    return Map.of(
        "flink.job-id", job, "flink.operator-id", "sink", "flink.max-committed-checkpoint-id", "3");
  }

  private static void mark(Table table, Map<String, String> marker) {
    AppendFiles append = table.newAppend();
    marker.forEach(append::set);
    append.commit();
  }
}
