package io.sinter.engine.internal.repair;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.interruptedBy;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.sinter.engine.Compactions;
import io.sinter.engine.CrashingJournal;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.cleanup.Cleanups;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.publish.CommitOutcomeResolver;
import io.sinter.engine.internal.publish.MemoryRunJournal;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.UncommittedFileCleaner;
import io.sinter.engine.internal.rewrite.MemoryRefusedFiles;
import io.sinter.engine.internal.rewrite.RefusedFiles;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.LocalIO;
import io.sinter.testing.Position;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.InputFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RepairTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  @ParameterizedTest
  @CsvSource({"1, PARQUET", "2, ORC", "2, AVRO", "3, PARQUET"})
  void wrongEntriesAreCorrectedInPlaceAndSurviveIcebergsExpiry(int version, FileFormat format) {
    Table table = WAREHOUSE.table(version, TestWarehouse.SCHEMA, TestWarehouse.BY_PART);
    TableWriter writer = new TableWriter(table).inFormat(format);
    List<DataFile> real = new ArrayList<>(writer.append(rows("a", 0, 10)));
    long first = table.currentSnapshot().snapshotId();
    real.add(Damage.appendMisstated(writer, table, rows("a", 10, 20), 7, 0));
    real.add(Damage.appendMisstated(writer, table, rows("b", 20, 30), 0, 90));
    Map<String, List<Long>> numbers = numbers(table);

    assertThat(Repairs.of(table).preview().counts())
        .containsEntry("corrected", 2L)
        .containsEntry("rows", 0L);
    assertSucceeded(Repairs.of(table).force());

    assertThat(TableFiles.data(table))
        .extracting(
            DataFile::location,
            DataFile::fileSizeInBytes,
            DataFile::recordCount,
            DataFile::lowerBounds)
        .containsExactlyInAnyOrderElementsOf(
            real.stream()
                .map(
                    file -> tuple(file.location(), file.fileSizeInBytes(), 10L, file.lowerBounds()))
                .toList());
    assertThat(numbers(table)).isEqualTo(numbers);
    assertThat(table.currentSnapshot().operation()).isEqualTo("replace");
    assertThat(table.currentSnapshot().summary()).containsEntry("total-records", "30");
    assertThat(table.newIncrementalAppendScan().fromSnapshotExclusive(first).planFiles())
        .hasSize(2);
    assertThat(FileVerification.verify(table).problems())
        .extracting(FileVerification.Problem::affects)
        .containsOnly(FileVerification.Affects.HISTORY);
    appendFragments(table, "a", 30, 1);
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertHolds(table, ids(0, 40));
    assertSkipped(Repairs.of(table, "deep").force(), "nothing to repair");
  }

  @Test
  void fileWithTooFewRowIdsGetsNewOnesAndKeepsItsDeletes() {
    Table table = WAREHOUSE.table(3);
    TableWriter writer = new TableWriter(table);
    DataFile file = Damage.appendMisstated(writer, table, rows("a", 0, 10), 0, -4);
    String next = writer.append(rows("a", 10, 20)).get(0).location();
    table.rewriteManifests().clusterBy(any -> "").commit();
    table
        .newRowDelta()
        .addDeletes(writer.files().vectors(List.of(new Position(file, 8))).deleteFiles().get(0))
        .commit();
    writer.deleteKeys(rows("a", 9, 10), "id");
    assertThat(numbers(table).get(next)).endsWith(6L);

    assertThat(Repairs.of(table).preview().warnings())
        .singleElement()
        .asString()
        .contains("new row ids");
    assertSucceeded(Repairs.of(table).force());

    writer.append(rows("a", 20, 30));
    assertHolds(table, ids(0, 30, 8, 9));
    assertThat(rowIds(table)).doesNotHaveDuplicates();
    assertThat(numbers(table).get(next)).endsWith(6L);
    Compactions.assertKeepsRows(table, RunType.FULL);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void entriesOfDeleteFilesAreCorrectedAndStillApply(int version) {
    Table table = WAREHOUSE.table(version);
    TableWriter writer = new TableWriter(table);
    writer.append(rows("a", 0, 10));
    List<Position> second =
        Rows.located(table).stream().filter(row -> row.id() == 1).map(Row::position).toList();
    DeleteFile positions =
        version == 2
            ? writer.files().positionDeletes(second).get(0)
            : writer.files().vectors(second).deleteFiles().get(0);
    DeleteFile keys = writer.files().equalityDeletes(rows("a", 2, 3), "id").get(0);
    table
        .newRowDelta()
        .addDeletes(
            FileMetadata.deleteFileBuilder(table.spec()).copy(positions).withRecordCount(5).build())
        .addDeletes(
            FileMetadata.deleteFileBuilder(table.spec())
                .copy(keys)
                .ofEqualityDeletes(1)
                .withFileSizeInBytes(99)
                .build())
        .commit();
    writer.append(rows("b", 2, 3));

    assertThat(Repairs.of(table).force().counts()).containsEntry("corrected", 2L);

    assertThat(TableFiles.deletes(table))
        .extracting(DeleteFile::fileSizeInBytes, DeleteFile::recordCount)
        .containsExactlyInAnyOrder(
            tuple(positions.fileSizeInBytes(), 1L), tuple(keys.fileSizeInBytes(), 1L));
    assertHolds(table, ids(0, 10, 1));
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void overwrittenFileIsNotPassedOffAsTheOriginal(FileFormat format) throws IOException {
    Table table = WAREHOUSE.table(2);
    TableWriter writer = new TableWriter(table).inFormat(format);
    String victim = writer.append(rows("a", 0, 10)).get(0).location();
    // Iceberg keeps no bounds for Avro, so there the row count has to differ too.
    DataFile other =
        writer
            .files()
            .data(rows("something else", 5000, format == FileFormat.AVRO ? 5011 : 5010))
            .get(0);
    Files.move(Path.of(other.location()), Path.of(victim), StandardCopyOption.REPLACE_EXISTING);

    assertFailed(Repairs.of(table).previewAndConfirm(), victim + " seems overwritten");
    assertThat(table.snapshots()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void missingFileIsGivenUpOnlyByItsPlanAndTakesItsDeletesAlong(int version) throws IOException {
    Table table = WAREHOUSE.table(version);
    String lost = appendFragments(table, "a", 0, 3).get(2).location();
    new TableWriter(table).sharingDeleteFiles().delete(row -> row.id() == 3 || row.id() >= 28);
    List<Map<String, Object>> kept =
        Rows.withLineage(table).stream().filter(row -> (Long) row.get("id") < 20).toList();
    Damage.lose(lost);

    JobPlan plan = Repairs.of(table).preview();
    assertThat(plan.summary()).contains("gives up 8 rows");
    assertThat(plan.files()).extracting(SizedFile::location).containsExactly(lost);
    assertFailed(Repairs.of(table).force(), "confirm that preview");
    assertThat(TableFiles.data(table)).hasSize(3);
    assertSucceeded(Repairs.of(table).confirm(plan));

    assertThat(table.currentSnapshot().operation())
        .isEqualTo(version == 2 ? "delete" : "overwrite");
    assertThat(TableFiles.deletes(table)).hasSize(1);
    assertThat(Rows.withLineage(table)).isEqualTo(kept);
    appendFragments(table, "a", 20, 1);
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertHolds(table, ids(0, 30, 3));
  }

  @Test
  void planCoversNeitherAFileThatIsBackNorOneThatWentSince() throws IOException {
    Table table = WAREHOUSE.table(2);
    List<DataFile> files = appendFragments(table, "a", 0, 3);
    byte[] bytes = Damage.lose(files.get(0).location());
    JobPlan plan = Repairs.of(table).preview();
    Files.write(Path.of(files.get(0).location()), bytes);
    assertSkipped(Repairs.of(table).confirm(plan), "nothing to repair");

    Damage.lose(files.get(1).location());
    assertFailed(Repairs.of(table).confirm(plan), "The preview did not show it");
    assertThat(TableFiles.data(table)).hasSize(3);
  }

  @Test
  void fileThatReturnsWhileTheCommitWaitsStays() throws IOException {
    Table table = WAREHOUSE.table(2);
    Path lost = Path.of(appendFragments(table, "a", 0, 2).get(0).location());
    File aside = Files.move(lost, lost.resolveSibling("aside")).toFile();
    RunContext waiting =
        interruptedBy(
            () -> {
              assertThat(aside.renameTo(lost.toFile())).isTrue();
              appendFragments(WAREHOUSE.reopen(table), "a", 20, 1);
            });

    assertSkipped(Repairs.of(table).confirm(Repairs.of(table).preview(), waiting), "back");
    assertHolds(table, ids(0, 30));
  }

  @Test
  void planDoesNotCoverRowsThatARollbackHasRestored() throws IOException {
    Table table = WAREHOUSE.table(2);
    String lost = appendFragments(table, "a", 0, 2).get(0).location();
    long before = table.currentSnapshot().snapshotId();
    new TableWriter(table).delete(row -> row.id() < 9);
    Damage.lose(lost);
    JobPlan plan = Repairs.of(table).preview();
    table.manageSnapshots().rollbackTo(before).commit();

    assertFailed(Repairs.of(table).confirm(plan), "more than the preview showed");
    assertThat(TableFiles.data(table)).hasSize(2);
  }

  @Test
  void damagedFilesAreGivenUpOnlyOnRequest() throws IOException {
    Table table = WAREHOUSE.table(2);
    List<DataFile> files = appendFragments(table, "a", 0, 3);
    String page = new TableWriter(table).append(rows("a", 30, 1030)).get(0).location();
    Damage.zero(files.get(1).location());
    Damage.truncate(files.get(2).location());
    Damage.zeroAPage(page);

    assertThat(Repairs.of(table).preview().verdict()).isEqualTo(Preview.Verdict.REFUSED);
    assertFailed(Repairs.of(table).force(), "repair.drop-damaged=true");
    assertThat(
            Repairs.of(table, "drop-damaged", "deep", "only=" + page).previewAndConfirm().counts())
        .containsEntry("rows", 1000L);
    assertThat(Repairs.of(table, "drop-damaged").previewAndConfirm().counts())
        .containsEntry("rows", 20L);

    assertHolds(table, ids(0, 10));
  }

  @ParameterizedTest
  @ValueSource(strings = {"positions", "shared positions", "vector", "keys"})
  void lostDeleteFileSparesNewerFilesAndGoesOnlyIfItsRowsMayComeBack(String kind)
      throws IOException {
    Table table = WAREHOUSE.table(kind.equals("vector") ? 3 : 2);
    TableWriter writer = new TableWriter(table);
    appendFragments(table, "a", 0, 2);
    switch (kind) {
      case "keys" -> writer.deleteKeys(rows("a", 9, 11), "id");
      case "positions" -> writer.delete(row -> row.id() < 2);
      default -> writer.sharingDeleteFiles().delete(row -> row.id() == 9 || row.id() == 10);
    }
    List<DataFile> newer = appendFragments(table, "a", 20, 3);
    String lost = TableFiles.deletes(table).get(0).location();
    Damage.lose(lost);

    assertFailed(Compactions.run(table, RunType.FULL), lost + ": it does not exist. Sinter skips");
    assertThat(TableFiles.locations(TableFiles.data(table)))
        .doesNotContainAnyElementsOf(TableFiles.locations(newer));
    assertFailed(Repairs.of(table, "drop-damaged").force(), "repair.undelete=true");
    assertThat(TableFiles.locations(TableFiles.deletes(table))).containsExactly(lost);
    assertThat(Repairs.of(table, "undelete").preview().summary())
        .contains("brings back the rows of 2 deletes");
    assertSucceeded(Repairs.of(table, "undelete").previewAndConfirm());

    assertThat(table.currentSnapshot().operation()).isEqualTo("overwrite");
    assertThat(Rows.ids(table)).isEqualTo(ids(0, 50));
  }

  @Test
  void lostDeleteFileGoesWithItsLostDataFileUnlessThatReturns() throws IOException {
    Table table = WAREHOUSE.table(2);
    String data = appendFragments(table, "a", 0, 2).get(0).location();
    new TableWriter(table).delete(row -> row.id() == 1);
    byte[] bytes = Damage.lose(data);
    Damage.lose(TableFiles.deletes(table).get(0).location());
    Repairs lenient = Repairs.of(table, "undelete");
    JobPlan plan = lenient.preview();
    assertThat(plan.summary()).contains("at most 10 rows").doesNotContain("brings back");

    Files.write(Path.of(data), bytes);
    assertFailed(lenient.confirm(plan), "more than the preview showed");
    Damage.lose(data);
    assertSucceeded(Repairs.of(table).previewAndConfirm());
    assertThat(TableFiles.deletes(table)).isEmpty();
    assertThat(Rows.ids(table)).isEqualTo(ids(10, 20));
  }

  @Test
  void missingFileIsSkippedByCompactionUntilItIsBack() throws IOException {
    Table table = WAREHOUSE.table(2);
    String lost = appendFragments(table, "a", 0, 4).get(0).location();
    byte[] bytes = Damage.lose(lost);
    RefusedFiles refused = new MemoryRefusedFiles();

    Outcome first = Compactions.run(table, RunType.LITE, refused);
    assertFailed(first, lost);
    assertThat(first.reason()).contains("preview a repair");
    assertThat(first.removed().dataFiles()).isEqualTo(3);
    appendFragments(table, "a", 40, 2);
    assertSucceeded(Compactions.run(table, RunType.LITE, refused));

    Files.write(Path.of(lost), bytes);
    assertSucceeded(Compactions.run(table, RunType.FULL, refused));
    assertThat(TableFiles.data(table)).hasSize(1);
    assertHolds(table, ids(0, 60));
  }

  @Test
  void directoryWithNoFileLeftLooksLikeAWrongMount() throws IOException {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 3);
    Path elsewhere = WAREHOUSE.folder().resolve("mount");
    table.updateProperties().set("write.data.path", elsewhere.toString()).commit();
    appendFragments(table, "a", 30, 2);
    Files.move(elsewhere, elsewhere.resolveSibling("unmounted"));

    assertFailed(Repairs.of(table).previewAndConfirm(), "wrong mount");
    assertSucceeded(Repairs.of(table, "allow-all-missing").previewAndConfirm());
    assertThat(Rows.ids(table)).isEqualTo(ids(0, 30));
  }

  @Test
  void fileThatStorageWillNotDeliverIsNeverGivenUp() throws IOException {
    Table table = WAREHOUSE.table(2);
    String denied = appendFragments(table, "a", 0, 2).get(0).location();
    Cleanups jobs =
        Cleanups.of(
            table,
            new LocalIO() {
              @Override
              public InputFile newInputFile(String location) {
                if (location.equals(denied)) {
                  throw new UncheckedIOException(new AccessDeniedException(location));
                }
                return super.newInputFile(location);
              }
            });

    JobPlan plan =
        jobs.preview(
            RepairJob.TYPE, "repair.drop-damaged", "true", "repair.allow-all-missing", "true");

    assertThat(plan.verdict()).isEqualTo(Preview.Verdict.REFUSED);
    assertThat(plan.summary()).contains(denied + " cannot be read");
    assertThat(plan.files()).isEmpty();
  }

  @Test
  void lostManifestIsGivenUpOnRequestAndALostListIsNot() throws IOException {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 3);
    String manifest = table.currentSnapshot().allManifests(table.io()).get(0).path();
    Damage.lose(manifest);

    assertFailed(Compactions.run(table, RunType.LITE), "preview a repair");
    assertFailed(
        Repairs.of(table).previewAndConfirm(), "give up its 10 rows with repair.drop-damaged=true");
    assertSucceeded(Repairs.of(table, "drop-damaged").previewAndConfirm());
    assertThat(table.currentSnapshot().summary()).containsEntry("total-records", "20");
    assertSucceeded(Cleanups.of(table).expireAll());
    assertHolds(table, ids(0, 20));

    Damage.lose(table.currentSnapshot().manifestListLocation());
    assertFailed(Repairs.of(table, "drop-damaged").force(), "roll the table back");
  }

  @Test
  void snapshotsWithADamagedManifestOrListStillExpire() throws IOException {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 3);
    Damage.truncate(table.currentSnapshot().allManifests(table.io()).get(0).path());
    assertSucceeded(Repairs.of(table, "drop-damaged").previewAndConfirm());
    assertSucceeded(Cleanups.of(table).expireAll());

    table.refresh();
    String list = table.currentSnapshot().manifestListLocation();
    appendFragments(table, "a", 20, 1);
    Damage.zero(list);
    assertSucceeded(Cleanups.of(table).expireAll());

    assertThat(FileVerification.verify(table).problems()).isEmpty();
    assertHolds(table, ids(0, 30));
  }

  @Test
  void previewSaysWhenNothingShowsThatAResizedFileIsTheOriginal() {
    Table table = WAREHOUSE.table(2);
    TableWriter writer = new TableWriter(table);
    Damage.appendMisstated(writer, table, rows("a", 0, 10), 7, 0);
    DataFile avro =
        Damage.appendMisstated(writer.inFormat(FileFormat.AVRO), table, rows("a", 10, 20), 7, 0);

    assertThat(Repairs.of(table).preview().warnings())
        .filteredOn(line -> line.contains("It may have been overwritten"))
        .singleElement()
        .asString()
        .startsWith(avro.location());
  }

  @Test
  void manifestWithAWrongSizeIsWrittenAgainAndAZeroedOneIsDamaged() throws IOException {
    Table table = WAREHOUSE.table(2);
    ManifestWriter<DataFile> writer =
        ManifestFiles.write(
            2, table.spec(), table.io().newOutputFile(table.location() + "/metadata/m.avro"), null);
    try (writer) {
      writer.add(new TableWriter(table).files().data(rows("a", 0, 10)).get(0));
    }
    table.newFastAppend().appendManifest(writer.toManifestFile()).commit();
    // Another writer's bytes for the same entries.
    Path manifest = Path.of(writer.toManifestFile().path());
    DataFile file = TableFiles.data(table).get(0);
    Files.delete(manifest);
    try (ManifestWriter<DataFile> again =
        ManifestFiles.write(
            2, table.spec(), table.io().newOutputFile(manifest.toString()), 1234567890123L)) {
      again.add(file);
    }
    assertThat(FileVerification.verify(table).problems())
        .extracting(FileVerification.Problem::kind)
        .containsExactly(FileFault.Kind.SIZE);

    assertSucceeded(Repairs.of(table).force());
    assertSucceeded(Cleanups.of(table).expireAll());
    assertThat(FileVerification.verify(table).problems()).isEmpty();
    assertHolds(table, ids(0, 10));

    Damage.zero(table.currentSnapshot().allManifests(table.io()).get(0).path());
    assertFailed(Repairs.of(table).force(), "is damaged");
  }

  @Test
  void statementThatReadALostFileFailsItsValidationAndOneOnACorrectedFileDoesNot()
      throws IOException {
    Table table = WAREHOUSE.table(2);
    String lost = appendFragments(table, "a", 0, 1).get(0).location();
    Damage.appendMisstated(
        new TableWriter(table).inFormat(FileFormat.AVRO), table, rows("a", 10, 20), 3, 0);
    TableWriter other = new TableWriter(WAREHOUSE.reopen(table));
    RowDelta onLost = other.stageUpdate(row -> row.id() == 1, row -> {});
    RowDelta onCorrected = other.stageDelete(row -> row.id() == 11);
    Damage.lose(lost);

    assertSucceeded(Repairs.of(table).previewAndConfirm());

    assertThatThrownBy(onLost::commit).isInstanceOf(ValidationException.class);
    onCorrected.commit();
    assertThat(Rows.ids(table)).isEqualTo(ids(10, 20, 11));
  }

  @Test
  void branchThatBuildsOnMainIsCorrectedTooAndKeepsItsRows() throws IOException {
    Table table = WAREHOUSE.table(2);
    String lost = appendFragments(table, "a", 0, 1).get(0).location();
    Damage.appendMisstated(new TableWriter(table), table, rows("a", 10, 20), 5, 0);
    table.manageSnapshots().createBranch("audit").commit();
    new TableWriter(table).onBranch("audit").append(rows("a", 20, 30));
    byte[] bytes = Damage.lose(lost);

    Outcome outcome = new Repairs(table, Map.of("publish.max-wait", "0s")).previewAndConfirm();

    assertFailed(outcome, "Publish or drop the branch");
    Files.write(Path.of(lost), bytes);
    table.manageSnapshots().fastForwardBranch("main", "audit").commit();
    assertHolds(table, ids(0, 30));
  }

  @Test
  @Tag("slow")
  void crashAtAnyStepIsFinishedByTheNextTry() throws IOException {
    int step = 0;
    for (boolean crashed = true; crashed; step++) {
      Table table = WAREHOUSE.table(3);
      String lost = appendFragments(table, "a", 0, 2).get(0).location();
      new TableWriter(table).sharingDeleteFiles().delete(row -> row.id() % 10 == 1);
      Damage.appendMisstated(new TableWriter(table), table, rows("a", 20, 30), 5, 0);
      Damage.lose(lost);
      JobPlan plan = Repairs.of(table).preview();
      MemoryRunJournal durable = new MemoryRunJournal();
      RunContext context = RunContext.standalone().withJournal(durable);
      try {
        assertSucceeded(
            Repairs.of(table)
                .confirm(plan, context.withJournal(CrashingJournal.dyingAt(step, durable))));
        crashed = false;
      } catch (CrashingJournal.Crash e) {
        assertThat(Repairs.of(table).confirm(plan, context).status())
            .as("step %d", step)
            .isNotEqualTo(Outcome.Status.FAILED);
      }
      assertThat(Rows.ids(table)).as("step %d", step).isEqualTo(ids(10, 30, 11));
      assertThat(table.snapshots()).as("step %d", step).hasSize(6);
      assertThat(TableFiles.missing(table)).containsExactly(lost);
      CommitOutcomeResolver.resolveAll(durable, FrozenTable.of(table), Instant.now());
      UncommittedFileCleaner.cleanAfterCheckingTable(FrozenTable.of(table), durable);
      assertThat(Compactions.strays(table)).as("step %d", step).isEmpty();
    }
    assertThat(step).isGreaterThan(10);
  }

  private static List<Long> rowIds(Table table) {
    return Rows.located(table).stream().map(Row::rowId).toList();
  }

  private static Map<String, List<Long>> numbers(Table table) {
    Map<String, List<Long>> numbers = new HashMap<>();
    for (DataFile file : TableFiles.data(table)) {
      numbers.put(
          file.location(),
          Arrays.asList(file.dataSequenceNumber(), file.fileSequenceNumber(), file.firstRowId()));
    }
    return numbers;
  }
}
