package io.sinter.engine.cleanup;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.interruptedBy;
import static io.sinter.engine.Compactions.run;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.Warehouse.appendFragments;
import static io.sinter.engine.Warehouse.ids;
import static io.sinter.engine.policy.RunType.EXPIRE;
import static io.sinter.engine.policy.RunType.LITE;
import static io.sinter.engine.policy.RunType.ORPHANS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.Intercepted;
import io.sinter.engine.Outcome;
import io.sinter.engine.Warehouse;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.publish.MemoryJournal;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpiryTest {
  @RegisterExtension static final Warehouse WAREHOUSE = Warehouse.rest();

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void deletesExactlyWhatThePreviewNames(int version) {
    Table table = compacted(WAREHOUSE.table(version));
    Cleanups jobs = Cleanups.of(table);
    Map<String, Long> before = sizes(table);

    Preview preview = jobs.preview(EXPIRE, "expire.older-than", "0s");
    assertThat(sizes(table)).isEqualTo(before);
    Outcome outcome = jobs.expireAll();

    assertSucceeded(outcome);
    before.keySet().removeAll(TableFiles.onDisk(table));
    assertThat(
            preview.files().stream()
                .collect(Collectors.toMap(SizedFile::location, SizedFile::bytes)))
        .isEqualTo(before);
    assertThat(outcome.counts())
        .containsAllEntriesOf(preview.counts())
        .containsEntry("snapshots", 3L)
        .containsEntry("deleted-files", (long) before.size());
    assertHolds(table, ids(0, 30));
    assertThat(table.snapshots()).hasSize(1);
    assertThat(table.history()).hasSize(1);
    assertThat(strays(table)).isEmpty();
    assertSkipped(jobs.expireAll(), "No snapshot");
  }

  @Test
  void goesBySevenDaysThenTheTableThenThePolicy() {
    Table table = compacted(WAREHOUSE.table(2));
    assertThat(Cleanups.of(table).after(Duration.ofDays(6)).preview(EXPIRE).snapshots()).isEmpty();
    assertThat(Cleanups.of(table).after(Duration.ofDays(8)).preview(EXPIRE).snapshots()).hasSize(3);

    table
        .updateProperties()
        .set("history.expire.max-snapshot-age-ms", "60000")
        .set("history.expire.min-snapshots-to-keep", "2")
        .commit();
    Cleanups jobs = Cleanups.of(table).after(Duration.ofHours(1));
    assertThat(jobs.preview(EXPIRE).snapshots()).hasSize(2);
    assertThat(jobs.preview(EXPIRE, "expire.retain-last", "3").snapshots()).hasSize(1);
    assertThat(jobs.preview(EXPIRE, "expire.older-than", "2h").snapshots()).isEmpty();

    table.updateProperties().set("history.expire.max-snapshot-age-ms", "-1").commit();
    assertFailed(jobs.run(EXPIRE), "history.expire.max-snapshot-age-ms");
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

    assertThat(jobs.preview(EXPIRE).kept())
        .containsExactly(new History.Keeper("tag", "kept", 1, listBytes));
    assertSucceeded(jobs.run(EXPIRE));

    assertHolds(table, ids(0, 50));
    assertThat(snapshotIds(table))
        .containsExactlyInAnyOrder(ids.get(0), ids.get(2), ids.get(3), ids.get(4));
    assertThat(table.refs()).containsOnlyKeys("main", "kept", "audit");
    assertThat(table.refs().get("audit").minSnapshotsToKeep()).isEqualTo(2);
  }

  @Test
  void filesWaitOutTheDelayAndAreCheckedAgain() {
    Table table = WAREHOUSE.table(2);
    List<DataFile> inputs = appendFragments(table, "a", 0, 3);
    assertKeepsRows(table, LITE);
    Cleanups jobs = Cleanups.of(table);

    assertSucceeded(jobs.run(EXPIRE, "expire.older-than", "0s", "delete-delay", "1h"));
    assertThat(jobs.after(Duration.ofMinutes(59)).sweep().files()).isZero();
    table.newAppend().appendFile(inputs.get(0)).commit();
    assertThat(jobs.after(Duration.ofMinutes(61)).sweep().files()).isPositive();

    assertThat(TableFiles.missing(table)).isEmpty();
    assertThat(strays(table)).isEmpty();
    assertThat(jobs.log()).contains("Leaving 1 file", "the table needs them");
  }

  @Test
  void tagThatRacesExpiryStopsAllDeletion() {
    Table table = compacted(WAREHOUSE.table(2));
    long oldest = snapshotIds(table).get(0);
    Set<String> before = TableFiles.onDisk(table);
    Cleanups jobs =
        Cleanups.of(
            racing(
                table,
                () ->
                    WAREHOUSE.reopen(table).manageSnapshots().createTag("late", oldest).commit()));

    assertFailed(jobs.expireAll(), "The ref late was set while its snapshot expired");
    jobs.after(Duration.ofDays(9)).run(ORPHANS);

    assertThat(TableFiles.onDisk(table)).containsAll(before);
    assertThat(jobs.ledger().held()).isPresent();
  }

  @Test
  void tagThatWasLostJustBeforeACrashStopsOrphanRemoval() {
    Table table = compacted(WAREHOUSE.table(2));
    long oldest = snapshotIds(table).get(0);
    Set<String> before = TableFiles.onDisk(table);
    Cleanups crashing =
        Cleanups.of(
            Intercepted.commits(
                table,
                commit -> {
                  WAREHOUSE.reopen(table).manageSnapshots().createTag("late", oldest).commit();
                  commit.run();
                  throw new OutOfMemoryError();
                }));
    assertThatThrownBy(crashing::expireAll).isInstanceOf(OutOfMemoryError.class);

    assertFailed(
        Cleanups.of(table).with(crashing.ledger()).after(Duration.ofDays(9)).run(ORPHANS),
        "The ref late");

    assertThat(TableFiles.onDisk(table)).containsAll(before);
  }

  @Test
  void rollbackThatRacesExpiryWins() {
    Table table = compacted(WAREHOUSE.table(2));
    long second = snapshotIds(table).get(1);

    Cleanups.of(
            racing(
                table, () -> WAREHOUSE.reopen(table).manageSnapshots().rollbackTo(second).commit()))
        .expireAll();

    assertHolds(table, ids(0, 20));
  }

  @Test
  void movedTagThatRacesExpiryWins() {
    Table table = compacted(WAREHOUSE.table(2));
    List<Long> ids = snapshotIds(table);
    table.manageSnapshots().createTag("moving", ids.get(3)).commit();

    assertSucceeded(
        Cleanups.of(
                racing(
                    table,
                    () ->
                        WAREHOUSE
                            .reopen(table)
                            .manageSnapshots()
                            .replaceTag("moving", ids.get(0))
                            .commit()))
            .expireAll());

    assertHolds(table, ids(0, 30));
    assertThat(Rows.at(table, table.refs().get("moving").snapshotId())).hasSize(10);
  }

  @Test
  void rewriteInProgressKeepsItsPlanningSnapshot() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 3);
    MemoryJournal journal = new MemoryJournal();
    Table other = WAREHOUSE.reopen(table);
    Runnable expiry =
        () -> {
          appendFragments(other, "b", 30, 2);
          assertSucceeded(Cleanups.of(other).with(() -> Protection.NONE.and(journal)).expireAll());
          assertThat(other.snapshots()).hasSize(3);
        };

    assertSucceeded(run(table, LITE, interruptedBy(expiry).with(journal)));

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

    assertThat(jobs.preview(EXPIRE, "expire.older-than", "0s").kept())
        .extracting(History.Keeper::snapshots)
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

    assertThat(jobs.log()).contains("The marker of Flink job dead", "sinter.expire.marker-limit");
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

    History history =
        History.of(
            FrozenTable.of(table),
            Policy.of(table),
            Set.of(),
            Map.of(ids.get(2), "run"),
            Instant.now());
    assertThat(history.snapshots()).extracting(History.Entry::run).containsExactly(null, "run");
    assertThat(history.snapshots().get(1).keptBy()).containsExactly("hold etl");
  }

  @Test
  void lostReplyStillFreesTheFiles() {
    Table table = compacted(WAREHOUSE.table(2));

    assertSucceeded(
        Cleanups.of(
                Intercepted.commits(
                    table,
                    commit -> {
                      commit.run();
                      throw new CommitStateUnknownException(new IOException("timeout"));
                    }))
            .expireAll());

    assertThat(strays(table)).isEmpty();
  }

  @Test
  void commitThatLandsLateIsFinishedByTheNextRun() {
    Table table = compacted(WAREHOUSE.table(2));
    List<Runnable> delayed = new ArrayList<>();
    Cleanups first =
        Cleanups.of(
            Intercepted.commits(
                table,
                commit -> {
                  delayed.add(commit);
                  throw new CommitStateUnknownException(new IOException("timeout"));
                }));
    assertFailed(first.expireAll(), "timeout");
    assertThat(TableFiles.missing(table)).isEmpty();
    delayed.get(0).run();

    assertSucceeded(Cleanups.of(table).with(first.ledger()).expireAll());

    assertHolds(table, ids(0, 30));
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void sharedPuffinFileStaysWhileOneOfItsVectorsIsLive() {
    Table table = WAREHOUSE.table(3);
    appendFragments(table, "a", 0, 2);
    new TableWriter(table).sharingDeleteFiles().delete(row -> row.id() == 1 || row.id() == 11);
    new TableWriter(table).delete(row -> row.id() == 2);

    assertSucceeded(Cleanups.of(table).expireAll());

    assertHolds(table, ids(0, 20, 1, 2, 11));
  }

  @Test
  void brokenSnapshotExpiresAndLeavesItsFiles() {
    Table table = compacted(WAREHOUSE.table(2));
    table.io().deleteFile(table.snapshot(snapshotIds(table).get(0)).manifestListLocation());
    Set<String> before = TableFiles.onDisk(table);
    Cleanups jobs = Cleanups.of(table);

    assertSucceeded(jobs.expireAll());

    assertThat(TableFiles.onDisk(table)).containsAll(before);
    assertThat(jobs.log()).contains("left for orphan removal");
    assertHolds(table, ids(0, 30));
  }

  private static Table compacted(Table table) {
    appendFragments(table, "a", 0, 3);
    assertKeepsRows(table, LITE);
    return table;
  }

  /** Lets {@code rival} commit once, between Sinter's last look and its commit. */
  private static Table racing(Table table, Runnable rival) {
    AtomicBoolean raced = new AtomicBoolean();
    return Intercepted.commits(
        table,
        commit -> {
          if (!raced.getAndSet(true)) {
            rival.run();
          }
          commit.run();
        });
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

  private static List<Long> snapshotIds(Table table) {
    table.refresh();
    return FrozenTable.of(table).metadata().snapshots().stream().map(Snapshot::snapshotId).toList();
  }

  private static Map<String, Long> sizes(Table table) {
    return TableFiles.onDisk(table).stream()
        .collect(Collectors.toMap(file -> file, file -> new File(file).length()));
  }
}
