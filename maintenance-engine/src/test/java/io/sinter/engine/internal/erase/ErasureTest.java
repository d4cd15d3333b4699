package io.sinter.engine.internal.erase;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.ErasureReport;
import io.sinter.engine.api.ErasureReport.Holder;
import io.sinter.engine.api.ErasureReport.Kind;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.cleanup.Cleanups;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.publish.CommitGate;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.sinter.testing.ValueSearch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionStatsHandler;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class ErasureTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  /** Short and last in order, so that it is a bound in full. */
  private static final String ADDRESS = "zed@erase.me";

  private static final long PERSON = 15;

  /** Without a store, row maps go as orphans. */
  private static final String[] AT_ONCE = {
    "erase.within", "0s", "publish.row-map-age", "0s", "orphans.older-than", "1s"
  };

  @ParameterizedTest
  @CsvSource({
    "2, position, lite",
    "2, shared, ",
    "3, position, sorted",
    "2, key, ",
    "3, key, lite",
    "1, copy, ",
    "2, copy, lite",
    "3, copy, ",
    "2, position, compacted"
  })
  void valueLeavesEveryFile(int version, String delete, String history) {
    Table table = people(WAREHOUSE.table(version));
    if ("compacted".equals(history)) {
      assertKeepsRows(table, RunType.LITE);
    } else if ("sorted".equals(history)) {
      table.replaceSortOrder().desc("text").commit();
    }
    TableWriter writer = new TableWriter(table);
    switch (delete) {
      case "position" -> writer.delete(row -> row.id() == PERSON);
      case "shared" -> writer.sharingDeleteFiles().delete(row -> row.id() == PERSON);
      case "key" -> writer.deleteKeys(List.of(writer.row(PERSON, "a", ADDRESS)), "text");
      default -> writer.rewrite(row -> row.id() == PERSON, row -> row.setField("text", "gone"));
    }
    if ("lite".equals(history)) {
      assertKeepsRows(table, RunType.LITE);
    }
    List<Map<String, Object>> before = Rows.withLineage(table);
    assertThat(search(table))
        .anyMatch(file -> file.endsWith(".parquet"))
        .anyMatch(file -> file.endsWith(".avro"));

    Outcome outcome = later(table).run(RunType.ERASE, AT_ONCE);

    assertSucceeded(outcome);
    assertThat(outcome.erasure().holders()).isEmpty();
    assertThat(search(table)).isEmpty();
    assertThat(Rows.withLineage(table)).isEqualTo(before);
    assertThat(TableFiles.missing(table)).isEmpty();
    assertThat(later(table).preview(RunType.ERASE, AT_ONCE).hasWork()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyTheFilesWithDeletedRowsAreRewrittenAndNothingElseGoesWithoutADeadline(boolean byKey) {
    Table table = people(WAREHOUSE.table(2));
    Set<String> files = TableFiles.locations(TableFiles.data(table));
    TableWriter writer = new TableWriter(table);
    if (byKey) {
      // The second key matches no row, and lies within the bounds of every file.
      writer.deleteKeys(List.of(writer.row(0L, "a", ADDRESS), writer.row(0L, "a", "8")), "text");
    } else {
      writer.sharingDeleteFiles().delete(row -> row.id() == PERSON);
    }
    Set<String> stored = TableFiles.onDisk(table);
    JobPlan preview = later(table).preview(RunType.ERASE);
    assertThat(TableFiles.onDisk(table)).isEqualTo(stored);

    Outcome outcome = later(table).run(RunType.ERASE);

    assertThat(kinds(preview.erasure()))
        .containsExactly(Kind.DATA_FILES, Kind.DELETE_FILES, Kind.SNAPSHOTS, Kind.MANIFESTS);
    assertThat(preview.snapshots()).isEmpty();
    files.retainAll(TableFiles.locations(TableFiles.data(table)));
    assertThat(files).hasSize(2);
    assertThat(TableFiles.deletes(table)).isEmpty();
    assertThat(TableFiles.onDisk(table)).containsAll(stored);
    assertThat(kinds(outcome.erasure()))
        .contains(Kind.SNAPSHOTS, Kind.MANIFESTS)
        .doesNotContain(Kind.DATA_FILES);
    assertHolds(table, ids(0, 30, PERSON));
  }

  @Test
  void refsAndHoldsStayAndAreReportedOnlyIfTheyHaveTheRow() {
    Table table = withDeletion(WAREHOUSE.table(2));
    List<Long> history = snapshots(table);
    table
        .manageSnapshots()
        .createTag("before", history.get(0))
        .createTag("audit", history.get(1))
        .setMaxRefAgeMs("audit", 1)
        .createBranch("test", history.get(2))
        .commit();
    table.updateProperties().set("sinter.hold.export", String.valueOf(history.get(3))).commit();

    ErasureReport held = later(table).run(RunType.ERASE, AT_ONCE).erasure();

    assertThat(held.blockers())
        .extracting(Holder::label)
        .containsExactly("tag audit", "branch test", "hold export");
    assertThat(table.refs()).containsKeys("before", "audit", "test");
    assertThat(search(table)).isNotEmpty();
    assertThat(TableFiles.missing(table)).isEmpty();

    table.manageSnapshots().removeTag("audit").removeBranch("test").removeTag("before").commit();
    table.updateProperties().remove("sinter.hold.export").commit();
    assertThat(later(table).run(RunType.ERASE, AT_ONCE).erasure().holders()).isEmpty();
    assertThat(search(table)).isEmpty();
    assertThat(snapshots(table)).hasSize(1);
  }

  @Test
  void automaticRunKeepsTheSnapshotsForHalfOfTheDeadlineAndTheirFilesForAGracePeriod() {
    Table table =
        withDeletion(
            WAREHOUSE.table(
                2,
                "sinter.erase.within",
                "8d",
                "sinter.delete-delay",
                "9d",
                "history.expire.min-snapshots-to-keep",
                "99"));
    Cleanups runs = Cleanups.of(table);

    runs.after(Duration.ofDays(3)).scheduled(RunType.ERASE);
    assertThat(TableFiles.deletes(table)).isEmpty();
    assertThat(snapshots(table)).hasSize(6);

    Outcome expired = runs.after(Duration.ofDays(5)).scheduled(RunType.ERASE);
    assertThat(snapshots(table)).hasSize(1);
    assertThat(kinds(expired.erasure())).containsExactly(Kind.QUEUED_FILES);
    assertThat(search(table)).isNotEmpty();

    runs.after(Duration.ofDays(6).plusMinutes(1)).sweep();
    assertThat(search(table)).isEmpty();
  }

  @Test
  void oldFileThatAnExpiryFreesIsNotCountedAgainAsAnOrphan() throws IOException {
    Table table = withDeletion(WAREHOUSE.table(2));
    Cleanups.stray(table, "data/stray.parquet");
    Cleanups.age(table);

    Map<String, Long> counts = later(table).run(RunType.ERASE, AT_ONCE).counts();

    assertThat(counts)
        .containsEntry("files", counts.get("deleted-files"))
        .containsEntry("bytes", counts.get("deleted-bytes"));
  }

  @Test
  void snapshotThatWasJustReplacedStaysForItsReaders() {
    Table table = withDeletion(WAREHOUSE.table(2));
    List<Long> history = snapshots(table);

    later(table).run(RunType.ERASE, "erase.within", "8d", "delete-delay", "1h");

    assertThat(snapshots(table)).containsAll(history);
  }

  @Test
  void noSnapshotStaysBehindAGapInTheHistoryOfMain() {
    Table table = withDeletion(WAREHOUSE.table(2));
    List<Long> history = snapshots(table);
    List<Long> shown = later(table).preview(RunType.ERASE, AT_ONCE).snapshots();

    later(table).run(RunType.ERASE, AT_ONCE);

    assertThat(shown).containsExactlyInAnyOrderElementsOf(history);
    assertThat(snapshots(table)).hasSameElementsAs(SnapshotUtil.currentAncestorIds(table));
    assertHolds(table, ids(0, 30, PERSON));
  }

  @Test
  void tableWithoutDeletionsKeepsItsHistory() {
    Table table = people(WAREHOUSE.table(2));
    assertKeepsRows(table, RunType.LITE);
    appendFragments(table, "a", 30, 1);
    List<Long> history = snapshots(table);

    assertThat(later(table).run(RunType.ERASE, AT_ONCE).erasure().holders()).isEmpty();
    assertThat(snapshots(table)).isEqualTo(history);
  }

  @Test
  void historyThatTheCatalogFixesStays() {
    Table table = withDeletion(WAREHOUSE.table(2, "sinter.erase.within", "1h"));
    List<Long> history = snapshots(table);

    Outcome outcome =
        Cleanups.of(table)
            .after(Duration.ofDays(1))
            .scheduled(
                RunType.ERASE,
                PolicyLayer.ofFixedPolicy("lake", Map.of("expire.older-than", "30d")));

    assertThat(snapshots(table)).containsAll(history);
    assertThat(outcome.erasure().blockers())
        .extracting(Holder::kind)
        .contains(Kind.REQUIRED_HISTORY);
  }

  @Test
  void stagedWorkAndAStreamingWritersPlaceStay() {
    Table table = people(WAREHOUSE.table(2));
    TableWriter writer = new TableWriter(table);
    table.newAppend().set("spark.sql.streaming.queryId", "q").commit();
    table
        .newAppend()
        .appendFile(writer.files().data(rows("a", 30, 31)).get(0))
        .set("wap.id", "w")
        .stageOnly()
        .commit();
    List<Long> kept = snapshots(table).subList(3, 5);
    writer.delete(row -> row.id() == PERSON);

    Outcome outcome = later(table).run(RunType.ERASE, AT_ONCE);

    assertThat(snapshots(table)).containsAll(kept);
    assertThat(outcome.erasure().blockers())
        .extracting(Holder::kind)
        .containsExactly(Kind.MARKER, Kind.STAGED_SNAPSHOT);
  }

  @Test
  void partitionValueLeavesManifestListsAndOldMetadata() {
    Table table =
        WAREHOUSE.table(
            2,
            TestWarehouse.SCHEMA,
            TestWarehouse.BY_PART,
            "write.summary.partition-limit",
            "9",
            "write.metadata.previous-versions-max",
            "50");
    new TableWriter(table)
        .append(Stream.concat(rows("a", 0, 5).stream(), rows(ADDRESS, 5, 7).stream()).toList());
    table.newDelete().deleteFromRowFilter(Expressions.equal("part", ADDRESS)).commit();
    assertThat(search(table)).anyMatch(file -> file.endsWith(".metadata.json"));

    Outcome outcome = later(table).run(RunType.ERASE, AT_ONCE);

    assertThat(search(table)).isEmpty();
    assertThat(outcome.erasure().holders()).isEmpty();
    assertHolds(table, ids(0, 5));
    assertThat(table.properties()).containsEntry("write.metadata.previous-versions-max", "50");
  }

  @Test
  void fileThatCannotBeRewrittenIsReportedWithTheCause() throws IOException {
    Table table = withDeletion(WAREHOUSE.table(2));
    Path holder =
        Path.of(
            search(table).stream()
                .filter(file -> file.endsWith(".parquet"))
                .findAny()
                .orElseThrow());
    Files.write(holder, new byte[(int) Files.size(holder)]);

    Outcome outcome = later(table).run(RunType.ERASE, AT_ONCE);

    assertThat(outcome.status()).isEqualTo(Outcome.Status.FAILED);
    assertThat(outcome.erasure().blockers()).extracting(Holder::kind).contains(Kind.DATA_FILES);
    assertThat(outcome.erasure().blockers().get(0).detail()).contains(holder.toString());
  }

  @Test
  void fileOfSeveralRowGroupsLosesTheValueFromItsDictionariesAndIndexes() {
    Table table =
        WAREHOUSE.table(
            2, "write.parquet.row-group-size-bytes", "2000", "write.parquet.page-row-limit", "20");
    List<Record> rows = rows("a", 0, 1000);
    rows.forEach(row -> row.setField("text", "city " + (Long) row.getField("id") % 7));
    rows.get((int) PERSON).setField("text", ADDRESS);
    TableWriter writer = new TableWriter(table);
    assertThat(writer.append(rows).get(0).splitOffsets()).hasSizeGreaterThan(1);
    writer.delete(row -> row.id() == PERSON);

    Outcome outcome = later(table).run(RunType.ERASE, AT_ONCE);

    assertThat(outcome.inputBytesByPath()).containsOnlyKeys("columnar");
    assertThat(search(table)).isEmpty();
    assertHolds(table, ids(0, 1000, PERSON));
  }

  @Test
  void rowsThatARollbackRemovedAreErased() {
    Table table = people(WAREHOUSE.table(2));
    table.manageSnapshots().rollbackTo(snapshots(table).get(0)).commit();

    assertThat(later(table).run(RunType.ERASE, AT_ONCE).erasure().holders()).isEmpty();
    assertThat(search(table)).isEmpty();
    assertHolds(table, ids(0, 10));
  }

  @ParameterizedTest
  @ValueSource(strings = {"transaction", "cherry-pick", "fast-forward", "tag"})
  void rolledBackRowsAreFoundInSnapshotsThatTheSnapshotLogLacks(String history) {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 1);
    long start = table.currentSnapshot().snapshotId();
    TableWriter writer = new TableWriter(table);
    DataFile person = writer.files().data(List.of(writer.row(PERSON, "a", ADDRESS))).get(0);
    switch (history) {
      case "transaction" -> {
        Transaction both = table.newTransaction();
        both.newAppend().appendFile(person).commit();
        both.newAppend().commit();
        both.commitTransaction();
      }
      case "cherry-pick", "fast-forward" -> {
        table.newAppend().appendFile(person).set("wap.id", "w").stageOnly().commit();
        if (history.equals("cherry-pick")) {
          table.newAppend().commit();
        }
        table.manageSnapshots().cherrypick(snapshots(table).get(1)).commit();
      }
      default -> {
        table.newAppend().appendFile(person).commit();
        table.manageSnapshots().createTag("audit", snapshots(table).get(1)).commit();
        table.newAppend().commit();
      }
    }
    table.manageSnapshots().rollbackTo(start).commit();

    if (history.equals("tag")) {
      assertThat(later(table).run(RunType.ERASE, AT_ONCE).erasure().blockers())
          .extracting(Holder::label)
          .containsExactly("tag audit");
      table.manageSnapshots().removeTag("audit").commit();
    }
    assertThat(later(table).run(RunType.ERASE, AT_ONCE).erasure().holders()).isEmpty();
    assertThat(search(table)).isEmpty();
    assertHolds(table, ids(0, 10));
  }

  @Test
  void rowsCountAsDeletedWhenMainWasRolledBackAndNotWhenTheyWereWritten() {
    Table table = people(WAREHOUSE.table(2, "sinter.erase.within", "8d"));
    List<Long> history = snapshots(table);
    await().until(() -> System.currentTimeMillis() > table.currentSnapshot().timestampMillis() + 1);
    table.manageSnapshots().rollbackTo(history.get(0)).commit();
    Instant justBefore = Instant.ofEpochMilli(table.history().get(3).timestampMillis() - 1);

    Cleanups.of(table).at(justBefore.plus(Duration.ofDays(4))).scheduled(RunType.ERASE);
    Cleanups.of(table)
        .at(justBefore.plus(Duration.ofHours(1)))
        .run(RunType.ERASE, "delete-delay", "1h");
    assertThat(snapshots(table)).isEqualTo(history);

    Cleanups.of(table).after(Duration.ofDays(5)).scheduled(RunType.ERASE);
    assertThat(snapshots(table)).containsExactly(history.get(0));
  }

  @Test
  void tablesDeadlineDoesNotStartACleanupThatTheCatalogFixesAsOff() throws IOException {
    Table table = withDeletion(WAREHOUSE.table(2, "sinter.erase.within", "0s"));
    Cleanups.stray(table, "data/stray.parquet");
    Cleanups.age(table);
    Set<String> stored = TableFiles.onDisk(table);
    Map<String, String> off = Map.of("expire.enabled", "false", "orphans.enabled", "false");

    Outcome outcome = later(table).scheduled(RunType.ERASE, PolicyLayer.ofFixedPolicy("lake", off));

    assertThat(TableFiles.onDisk(table)).containsAll(stored);
    assertThat(outcome.erasure().blockers())
        .filteredOn(holder -> holder.detail().contains("fixed-policy"))
        .extracting(Holder::kind)
        .containsExactly(Kind.SNAPSHOTS, Kind.UNREFERENCED_FILES);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/files", "-files"})
  void leftoverOutsideTheStandardDirectoriesIsReported(String suffix) throws IOException {
    Table table = WAREHOUSE.table(2);
    table.updateProperties().set("write.data.path", table.location() + suffix).commit();
    TableWriter writer = new TableWriter(withDeletion(table));
    Path failedWrite =
        Path.of(writer.files().data(List.of(writer.row(PERSON, "a", ADDRESS))).get(0).location());

    assertThat(later(table).run(RunType.ERASE, AT_ONCE).erasure().blockers())
        .singleElement()
        .matches(holder -> holder.count() == 1 && holder.detail().contains(failedWrite.toString()));

    Files.delete(failedWrite);
    assertThat(later(table).run(RunType.ERASE, AT_ONCE).erasure().holders()).isEmpty();
  }

  @Test
  void partitionStatisticsThatKeepADeletedPartitionBlockTheDeadline() throws IOException {
    Table table = WAREHOUSE.table(2, TestWarehouse.SCHEMA, TestWarehouse.BY_PART);
    appendFragments(table, ADDRESS, 0, 1);
    computePartitionStatistics(table);
    table.newDelete().deleteFromRowFilter(Expressions.equal("part", ADDRESS)).commit();
    appendFragments(table, "a", 10, 1);
    computePartitionStatistics(table);

    ErasureReport report = later(table).run(RunType.ERASE, AT_ONCE).erasure();

    assertThat(search(table)).containsExactly(table.partitionStatisticsFiles().get(0).path());
    assertThat(report.blockers()).extracting(Holder::kind).containsExactly(Kind.STATISTICS_FILES);
    assertSucceeded(Cleanups.of(table).run(RunType.STATISTICS));
    assertThat(later(table).run(RunType.ERASE, AT_ONCE).erasure().holders()).isEmpty();
    assertThat(search(table)).isEmpty();
  }

  @Test
  void branchThatBuildsOnMainMovesAlongAndLosesTheRowToo() {
    Table table = withDeletion(WAREHOUSE.table(2, "sinter.publish.max-wait", "0s"));
    table.manageSnapshots().createBranch("audit").commit();
    new TableWriter(table).onBranch("audit").append(rows("a", 30, 31));

    assertThat(later(table).run(RunType.ERASE, AT_ONCE).erasure().holders()).isEmpty();

    assertThat(search(table)).isEmpty();
    table.manageSnapshots().fastForwardBranch("main", "audit").commit();
    assertHolds(table, ids(0, 31, PERSON));
  }

  @Test
  void tableThatMayDeleteNothingIsRewrittenAndSaysSo() {
    Table table = withDeletion(WAREHOUSE.table(2, "gc.enabled", "false"));
    Set<String> stored = TableFiles.onDisk(table);

    Outcome outcome = later(table).run(RunType.ERASE, AT_ONCE);

    assertThat(TableFiles.deletes(table)).isEmpty();
    assertThat(TableFiles.onDisk(table)).containsAll(stored);
    assertThat(outcome.erasure().blockers()).extracting(Holder::kind).containsExactly(Kind.CATALOG);
  }

  @Test
  void orphanIsReportedUntilItIsOldEnoughToRemove() {
    Table table = withDeletion(WAREHOUSE.table(2));
    TableWriter writer = new TableWriter(table);
    String orphan =
        writer.files().data(List.of(writer.row(PERSON, "a", ADDRESS))).get(0).location();

    Outcome outcome = later(table).run(RunType.ERASE, "erase.within", "0s");

    assertThat(search(table)).containsExactly(orphan);
    assertThat(outcome.erasure().blockers())
        .extracting(Holder::kind)
        .containsExactly(Kind.UNREFERENCED_FILES);
    Cleanups.of(table).after(Duration.ofDays(4)).run(RunType.ERASE, "erase.within", "0s");
    assertThat(search(table)).isEmpty();
  }

  /** A writer appends, upserts and deletes before each of the run's first commits. */
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void writerBesideEveryStepLosesNoChange(int version) {
    Table table = withDeletion(WAREHOUSE.table(version));
    TableWriter writer = new TableWriter(WAREHOUSE.reopen(table));
    writer.deleteKeys(rows("a", 25, 26), "id");
    Set<Long> model = new TreeSet<>(ids(0, 30, PERSON, 25));
    AtomicLong turns = new AtomicLong();
    RunContext busy =
        RunContext.standalone()
            .withGate(
                attempt -> {
                  long turn = turns.getAndIncrement();
                  if (turn < 5) {
                    writer.upsert(rows("a", 30 + turn, 31 + turn), "id");
                    writer.delete(row -> row.id() == 10 + turn);
                    model.add(30 + turn);
                    model.remove(10 + turn);
                  }
                  CommitGate.NONE.commit(attempt);
                });

    assertSucceeded(
        Cleanups.of(table).with(busy).after(Duration.ofMinutes(5)).run(RunType.ERASE, AT_ONCE));

    assertThat(turns.get()).isGreaterThanOrEqualTo(4);
    assertHolds(table, List.copyOf(model));
    assertThat(search(table)).isEmpty();
  }

  @Test
  void sketchThatKeptADeletedValueIsReportedUntilItIsComputedAgain() {
    Table table = people(WAREHOUSE.table(2));
    new TableWriter(table).append(rows("a", 30, 200));
    assertSucceeded(Cleanups.of(table).scheduled(RunType.STATISTICS));
    new TableWriter(table).delete(row -> row.id() == PERSON);
    assertSucceeded(Cleanups.of(table).scheduled(RunType.STATISTICS));

    assertThat(kinds(later(table).run(RunType.ERASE, AT_ONCE).erasure()))
        .contains(Kind.STATISTICS_FILES);
    assertSucceeded(Cleanups.of(table).run(RunType.STATISTICS));

    assertThat(kinds(later(table).preview(RunType.ERASE, AT_ONCE).erasure()))
        .doesNotContain(Kind.STATISTICS_FILES);
  }

  /** Three files of ten rows, of which the second has the person. */
  private static Table people(Table table) {
    appendFragments(table, "a", 0, 1);
    List<Record> rows = rows("a", 10, 20);
    rows.get((int) PERSON - 10).setField("text", ADDRESS);
    new TableWriter(table).append(rows);
    appendFragments(table, "a", 20, 1);
    return table;
  }

  private static Table withDeletion(Table table) {
    new TableWriter(people(table)).delete(row -> row.id() == PERSON);
    return table;
  }

  private static void computePartitionStatistics(Table table) throws IOException {
    table
        .updatePartitionStatistics()
        .setPartitionStatistics(PartitionStatsHandler.computeAndWriteStatsFile(table))
        .commit();
  }

  private static Cleanups later(Table table) {
    table.refresh();
    return Cleanups.of(table).after(Duration.ofMinutes(5));
  }

  private static List<String> search(Table table) {
    return ValueSearch.find(Path.of(table.location()), ADDRESS).stream()
        .map(Path::toString)
        .toList();
  }

  private static List<Kind> kinds(ErasureReport report) {
    return report.holders().stream().map(Holder::kind).toList();
  }

  private static List<Long> snapshots(Table table) {
    table.refresh();
    return FrozenTable.of(table).metadata().snapshots().stream().map(Snapshot::snapshotId).toList();
  }
}
