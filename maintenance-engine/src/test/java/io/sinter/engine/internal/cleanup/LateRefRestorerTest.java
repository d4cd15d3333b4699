package io.sinter.engine.internal.cleanup;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.api.RunType.EXPIRE;
import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.api.RunType.ORPHANS;
import static io.sinter.engine.internal.cleanup.Cleanups.compacted;
import static io.sinter.engine.internal.cleanup.Cleanups.snapshotIds;
import static io.sinter.engine.internal.cleanup.ExpiryRacesTest.racing;
import static org.apache.iceberg.TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED;
import static org.apache.iceberg.TableProperties.METADATA_PREVIOUS_VERSIONS_MAX;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.CommitInterceptor;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.ImmutableGenericPartitionStatisticsFile;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tags and branches that are set between expiry's last look at a table and its commit. */
class LateRefRestorerTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.rest();

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void tagComesBackWithItsSnapshotAsItWas(int version) {
    Table table = WAREHOUSE.table(version);
    appendFragments(table, "a", 0, 3);
    if (version > 1) {
      new TableWriter(table).delete(row -> row.record().getField("id").equals(7L));
    }
    Snapshot tagged = table.currentSnapshot();
    List<Map<String, Object>> rows = Rows.of(table);
    List<Map<String, Object>> lineage = version == 3 ? Rows.withLineage(table) : List.of();
    assertKeepsRows(table, FULL);
    appendFragments(table, "a", 30, 1);
    addStatistics(table, tagged.snapshotId());
    TableMetadata before = metadata(table);
    Cleanups jobs = Cleanups.of(racing(table, tagging(table, tagged.snapshotId())));

    assertThat(jobs.expireAll().counts())
        .containsEntry("snapshots", before.snapshots().size() - 2L);

    TableMetadata after = metadata(table);
    assertThat(Rows.at(table, after.ref("late").snapshotId())).isEqualTo(rows);
    assertThat(snapshotIds(table))
        .containsExactlyInAnyOrder(tagged.snapshotId(), before.currentSnapshot().snapshotId());
    assertThat(after.snapshot(tagged.snapshotId()))
        .extracting(LateRefRestorerTest::facts)
        .isEqualTo(facts(tagged));
    assertThat(after.lastSequenceNumber()).isEqualTo(before.lastSequenceNumber());
    assertThat(after.nextRowId()).isEqualTo(before.nextRowId());
    assertThat(after.statisticsFiles()).isEqualTo(before.statisticsFiles());
    assertThat(after.partitionStatisticsFiles()).isEqualTo(before.partitionStatisticsFiles());
    assertThat(TableFiles.missing(table)).isEmpty();
    assertThat(TableFiles.onDisk(table)).filteredOn(file -> file.endsWith(".stats")).hasSize(2);
    assertThat(strays(table)).isEmpty();
    assertThat(jobs.queue().suspension()).isEmpty();
    assertThat(jobs.log()).contains("Restored the ref late");
    if (version == 3) {
      table.manageSnapshots().setCurrentSnapshot(tagged.snapshotId()).commit();
      assertThat(Rows.withLineage(table)).isEqualTo(lineage);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void heldSnapshotsComeBack(boolean byTime) {
    Table table = compacted(WAREHOUSE.table(2));
    List<Long> ids = snapshotIds(table);
    String point = byTime ? "2000-01-01T00:00:00Z" : ids.get(1).toString();
    Runnable holding =
        () -> WAREHOUSE.reopen(table).updateProperties().set("sinter.hold.legal", point).commit();
    Cleanups jobs = Cleanups.of(racing(table, holding));

    jobs.expireAll();

    assertThat(snapshotIds(table))
        .containsExactlyInAnyOrderElementsOf(ids.subList(byTime ? 0 : 1, ids.size()));
    assertThat(TableFiles.missing(table)).isEmpty();
    assertThat(jobs.log()).contains("Restored the hold legal");
  }

  @Test
  void tagComesBackWhenAnUnansweredExpiryLandsAfterTheNextOne() {
    Table table = compacted(WAREHOUSE.table(2));
    List<Runnable> unanswered = new ArrayList<>();
    Cleanups first =
        Cleanups.of(
            CommitInterceptor.commits(
                WAREHOUSE.reopen(table),
                commit -> {
                  unanswered.add(commit);
                  throw new CommitStateUnknownException(new IllegalStateException("408"));
                }));
    first.expireAll();
    tagging(table, snapshotIds(table).get(0)).run();
    Cleanups jobs = Cleanups.of(table).with(first.queue());
    assertSucceeded(jobs.expireAll());

    unanswered.get(0).run();
    assertThat(metadata(table).refs()).doesNotContainKey("late");
    jobs.after(Duration.ofDays(4)).run(RunType.ORPHANS);

    assertTagHasRows(table, 10);
  }

  @Test
  void snapshotFromBeforeAnUpgradeComesBack() {
    Table table = compacted(WAREHOUSE.table(1));
    long second = snapshotIds(table).get(1);
    table.updateProperties().set("format-version", "3").commit();
    appendFragments(table, "a", 30, 1);

    assertSucceeded(Cleanups.of(racing(table, tagging(table, second))).expireAll());

    assertTagHasRows(table, 20);
    assertHolds(table, ids(0, 40));
  }

  @Test
  void branchComesBackWithTheHistoryThatItKeepsAndTakesCommits() {
    Table table = compacted(WAREHOUSE.table(2));
    List<Long> ids = snapshotIds(table);
    Runnable branching =
        managing(
            table, refs -> refs.createBranch("late", ids.get(2)).setMinSnapshotsToKeep("late", 2));

    assertSucceeded(Cleanups.of(racing(table, branching)).expireAll());

    assertThat(snapshotIds(table)).containsExactlyInAnyOrderElementsOf(ids.subList(1, 4));
    assertThat(table.refs().get("late").minSnapshotsToKeep()).isEqualTo(2);
    assertThat(Rows.at(table, ids.get(1))).hasSize(20);
    table
        .newAppend()
        .appendFile(new TableWriter(table).files().data(TestWarehouse.rows("a", 30, 35)).get(0))
        .toBranch("late")
        .commit();
    assertTagHasRows(table, 35);
  }

  @Test
  void expiryOfNothingButATaggedSnapshotIsSkipped() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 2);
    Cleanups jobs = Cleanups.of(racing(table, tagging(table, snapshotIds(table).get(0))));

    assertSkipped(jobs.expireAll(), "needs its old snapshots again");

    assertTagHasRows(table, 10);
    assertThat(jobs.queue().pendingExpiry()).isEmpty();
  }

  @Test
  void agedTagThatIsGivenALongerLifeComesBack() {
    Table table = compacted(WAREHOUSE.table(2));
    long oldest = snapshotIds(table).get(0);
    table.manageSnapshots().createTag("late", oldest).setMaxRefAgeMs("late", 1).commit();
    long year = Duration.ofDays(365).toMillis();

    assertSucceeded(
        Cleanups.of(racing(table, managing(table, refs -> refs.setMaxRefAgeMs("late", year))))
            .expireAll());

    assertTagHasRows(table, 10);
    assertThat(table.refs().get("late").maxRefAgeMs()).isEqualTo(year);
  }

  @Test
  void retentionThatIsSetOnABranchIsNotUndone() {
    Table table = compacted(WAREHOUSE.table(2));
    List<Long> ids = snapshotIds(table);

    assertSucceeded(
        Cleanups.of(racing(table, managing(table, refs -> refs.setMinSnapshotsToKeep("main", 2))))
            .expireAll());

    assertThat(snapshotIds(table)).containsExactlyInAnyOrderElementsOf(ids.subList(2, 4));
    assertThat(table.refs().get("main").minSnapshotsToKeep()).isEqualTo(2);
    assertThat(Rows.at(table, ids.get(2))).hasSize(30);
  }

  @Test
  void writerThatOvertakesThePuttingBackKeepsItsSequenceNumber() {
    Table table = compacted(WAREHOUSE.table(3));

    assertSucceeded(
        Cleanups.of(
                withLateTag(
                    table,
                    2,
                    commit -> {
                      appendFragments(WAREHOUSE.reopen(table), "a", 30, 1);
                      commit.run();
                    }))
            .expireAll());

    assertTagHasRows(table, 10);
    assertHolds(table, ids(0, 40));
    assertThat(metadata(table).lastSequenceNumber())
        .isEqualTo(table.currentSnapshot().sequenceNumber());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void lostReplyToThePuttingBackDoesNoHarm(boolean landed) {
    Table table = compacted(WAREHOUSE.table(2));

    assertSucceeded(
        Cleanups.of(
                withLateTag(
                    table,
                    2,
                    commit -> {
                      if (landed) {
                        commit.run();
                      }
                      throw new CommitStateUnknownException(new IOException("timeout"));
                    }))
            .expireAll());

    assertTagHasRows(table, 10);
  }

  @Test
  void catalogThatRefusesAnOldTimestampGetsANewOne() {
    Table table = compacted(WAREHOUSE.table(2));
    Snapshot oldest = table.snapshot(snapshotIds(table).get(0));

    assertSucceeded(
        Cleanups.of(
                withLateTag(
                    table,
                    2,
                    commit -> {
                      throw new BadRequestException("Invalid snapshot timestamp");
                    }))
            .expireAll());

    assertTagHasRows(table, 10);
    assertThat(table.snapshot("late").timestampMillis()).isGreaterThan(oldest.timestampMillis());
    assertThat(table.snapshot("late").sequenceNumber()).isEqualTo(oldest.sequenceNumber());
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void nextRunPutsBackWhatWasLostBeforeACrashHoweverShortTheLog(String deleteAfterCommit) {
    Table table = compacted(withShortLog(deleteAfterCommit));
    Map<String, String> properties = table.properties();
    Cleanups crashing =
        Cleanups.of(
            withLateTag(
                table,
                1,
                commit -> {
                  commit.run();
                  throw new OutOfMemoryError();
                }));
    assertThatThrownBy(crashing::expireAll).isInstanceOf(OutOfMemoryError.class);
    appendFragments(WAREHOUSE.reopen(table), "a", 30, 4);

    Cleanups.of(table).with(crashing.queue()).after(Duration.ofDays(9)).run(ORPHANS);

    assertTagHasRows(table, 10);
    assertHolds(table, ids(0, 70));
    assertThat(table.properties()).isEqualTo(properties);
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void catalogGoesOnDeletingOldMetadataAfterExpiry() {
    Table table = compacted(withShortLog("true"));
    Map<String, String> properties = table.properties();

    assertSucceeded(Cleanups.of(table).expireAll());

    assertThat(metadata(table).properties()).isEqualTo(properties);
    assertThat(TableFiles.onDisk(table)).filteredOn(file -> file.endsWith(".json")).hasSize(2);
  }

  @Test
  void expiryNeedsNoRightToSetProperties() {
    Table table = compacted(withShortLog("true"));

    assertSucceeded(
        Cleanups.of(
                withLateTag(
                    table,
                    1,
                    commit -> {
                      throw new ForbiddenException("No right to set properties");
                    }))
            .expireAll());

    assertTagHasRows(table, 10);
    assertThat(snapshotIds(table)).hasSize(2);
  }

  @Test
  void tagThatTheCatalogWillNotTakeBackStopsAllDeletion() {
    Table table = compacted(WAREHOUSE.table(2));
    Runnable tagging = tagging(table, snapshotIds(table).get(0));
    Set<String> before = TableFiles.onDisk(table);
    AtomicInteger commits = new AtomicInteger();
    Cleanups jobs =
        Cleanups.of(
            CommitInterceptor.commits(
                table,
                commit -> {
                  if (commits.incrementAndGet() > 1) {
                    throw new ForbiddenException("No right to add snapshots");
                  }
                  tagging.run();
                  commit.run();
                }));

    assertFailed(jobs.expireAll(), "The ref late was set while its snapshot expired");
    jobs.after(Duration.ofDays(9)).run(ORPHANS);

    assertThat(TableFiles.onDisk(table)).containsAll(before);
    assertThat(jobs.queue().suspension()).isPresent();
  }

  @Test
  void tagThatItsOwnerDropsAfterwardsStaysDropped() {
    Table table = compacted(WAREHOUSE.table(2));
    Cleanups jobs = Cleanups.of(racing(table, tagging(table, snapshotIds(table).get(0))));
    assertSucceeded(jobs.expireAll());
    managing(table, refs -> refs.removeTag("late")).run();

    assertSucceeded(jobs.run(EXPIRE, "expire.older-than", "0s"));

    assertThat(metadata(table).refs()).containsOnlyKeys("main");
    assertThat(snapshotIds(table)).hasSize(1);
  }

  /** Tags the oldest snapshot before Sinter's first commit, and gives its nth to {@code fate}. */
  private static Table withLateTag(Table table, int nth, Consumer<Runnable> fate) {
    AtomicInteger commits = new AtomicInteger();
    return racing(
        CommitInterceptor.commits(
            table,
            commit -> {
              if (commits.incrementAndGet() == nth) {
                fate.accept(commit);
              } else {
                commit.run();
              }
            }),
        tagging(table, snapshotIds(table).get(0)));
  }

  private static Table withShortLog(String deleteAfterCommit) {
    return WAREHOUSE.table(
        2,
        METADATA_PREVIOUS_VERSIONS_MAX,
        "1",
        METADATA_DELETE_AFTER_COMMIT_ENABLED,
        deleteAfterCommit);
  }

  private static Runnable tagging(Table table, long snapshot) {
    return managing(table, refs -> refs.createTag("late", snapshot));
  }

  private static Runnable managing(Table table, UnaryOperator<ManageSnapshots> change) {
    return () -> change.apply(WAREHOUSE.reopen(table).manageSnapshots()).commit();
  }

  private static void assertTagHasRows(Table table, int rows) {
    assertThat(metadata(table).refs()).containsKey("late");
    assertThat(Rows.at(table, table.refs().get("late").snapshotId()))
        .extracting(row -> row.get("id"))
        .containsExactlyInAnyOrderElementsOf(ids(0, rows));
    assertThat(TableFiles.missing(table)).isEmpty();
  }

  private static void addStatistics(Table table, long snapshot) {
    table
        .updateStatistics()
        .setStatistics(
            new GenericStatisticsFile(
                snapshot, Cleanups.stray(table, "metadata/table.stats"), 5, 0, List.of()))
        .commit();
    table
        .updatePartitionStatistics()
        .setPartitionStatistics(
            ImmutableGenericPartitionStatisticsFile.builder()
                .snapshotId(snapshot)
                .path(Cleanups.stray(table, "metadata/partition.stats"))
                .fileSizeInBytes(5)
                .build())
        .commit();
  }

  private static List<Object> facts(Snapshot snapshot) {
    return List.of(
        snapshot.sequenceNumber(),
        snapshot.parentId(),
        snapshot.timestampMillis(),
        snapshot.manifestListLocation(),
        snapshot.operation(),
        snapshot.summary(),
        snapshot.schemaId());
  }

  private static TableMetadata metadata(Table table) {
    table.refresh();
    return FrozenTable.of(table).metadata();
  }
}
