package io.sinter.engine;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.interruptedBy;
import static io.sinter.engine.Compactions.run;
import static io.sinter.engine.Compactions.scheduled;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.BY_PART;
import static io.sinter.engine.TestWarehouse.SCHEMA;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.api.RunType.LITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Shared, oversized and repeated files, long histories, and what other readers and tools see. */
class FileHazardsTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  @ParameterizedTest(name = "by conversion: {0}")
  @ValueSource(booleans = {false, true})
  void vectorThatSharesAPuffinFileSurvivesStockExpiry(boolean byConversion) {
    Table table = WAREHOUSE.table(3, "sinter.small-file-size", "4KB");
    TableWriter writer = new TableWriter(table).sharingDeleteFiles();
    DataFile untouched = writer.append(rows("a", 0, 500)).get(0);
    if (byConversion) {
      writer.append(rows("a", 500, 1000));
    } else {
      appendFragments(table, "a", 500, 3);
    }
    writer.delete(row -> row.id() == 7 || row.id() == 507);
    writer.deleteKeys(rows("a", 508, 509), "id");
    Set<String> shared = TableFiles.locations(TableFiles.positionDeletes(table));
    assertThat(shared).hasSize(1);

    assertKeepsRows(table, LITE);
    // A file goes only when the snapshot that removed it expires, and the newest never does.
    table.newAppend().commit();
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertHolds(table, ids(0, byConversion ? 1000 : 530, 7, 507, 508));
    assertThat(TableFiles.locations(TableFiles.data(table))).contains(untouched.location());
    assertThat(TableFiles.deletes(table)).extracting(DeleteFile::location).doesNotHaveDuplicates();
    assertThat(TableFiles.onDisk(table)).doesNotContainAnyElementsOf(shared);
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void fileLargerThanTheTargetIsReplacedWholeOrNotAtAll() {
    Table table =
        WAREHOUSE.table(
            2, "sinter.target-file-size", "16KB", "write.parquet.row-group-size-bytes", "8192");
    TableWriter writer = new TableWriter(table);
    DataFile large = writer.append(rows("a", 0, 4000)).get(0);
    assertThat(large.splitOffsets()).hasSizeGreaterThan(3);
    writer.delete(row -> row.id() % 1000 == 999);
    AtomicInteger outputs = new AtomicInteger();
    Function<MergeTask, MergeResult> runsOutOfSpace =
        task ->
            Compactions.MERGER.merge(
                new MergeTask(
                    task.table(),
                    task.schema(),
                    task.spec(),
                    task.partition(),
                    task.sources(),
                    task.targetFileSize(),
                    false,
                    partition -> {
                      if (outputs.incrementAndGet() == 3) {
                        throw new UncheckedIOException(new IOException("No space left"));
                      }
                      return task.newFile().apply(partition);
                    },
                    task.checkpoint(),
                    task.footers()));

    Outcome failed =
        new JobRunner(Compactions.mergingWith(runsOutOfSpace))
            .run(
                table,
                new JobRequest(FULL, Policy.of(table), true),
                CleanupContext.standalone(),
                RunContext.standalone());

    assertFailed(failed, "No space left");
    assertThat(TableFiles.locations(TableFiles.data(table))).containsExactly(large.location());
    assertThat(strays(table)).isEmpty();

    assertKeepsRows(table, FULL);

    assertThat(TableFiles.data(table))
        .hasSizeGreaterThan(3)
        .allMatch(file -> file.fileSizeInBytes() < 2 * 16 * 1024);
    assertThat(TableFiles.deletes(table)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"lite", "full"})
  void pathThatWasAppendedTwiceIsFlaggedAndKeepsItsDuplicates(RunType type) {
    Table table = WAREHOUSE.table(2, SCHEMA, BY_PART);
    DataFile twice = appendFragments(table, "a", 0, 3).get(0);
    table.newFastAppend().appendFile(twice).commit();
    appendFragments(table, "b", 30, 3);
    List<Long> before = Rows.ids(table);
    List<String> log = new ArrayList<>();

    assertSucceeded(run(table, type, RunContext.standalone().withProgress(log::add)));

    assertThat(before).hasSize(70);
    assertHolds(table, before);
    assertThat(TableFiles.data(table)).hasSize(5);
    String flag = twice.location() + " was added to the table more than once";
    assertThat(log).anyMatch(line -> line.contains(flag));
    assertSkipped(scheduled(table, type), flag);
  }

  @Test
  void inputThatIsAppendedAgainDuringTheRewriteKeepsItsDuplicates() {
    Table table = WAREHOUSE.table(2);
    DataFile twice = appendFragments(table, "a", 0, 3).get(0);

    run(table, LITE, interruptedBy(() -> table.newFastAppend().appendFile(twice).commit()));

    assertThat(Rows.ids(table)).hasSize(40);
    assertThat(strays(table)).isEmpty();
  }

  @ParameterizedTest(name = "{0} with a target of {1}% of a file")
  @CsvSource({"LITE,101", "LITE,250", "LITE,800", "MEDIUM,135", "MEDIUM,190", "MEDIUM,800"})
  @Tag("slow")
  void filesJustUnderAThresholdAreNotRewrittenForEver(RunType type, int percent) {
    Table table = WAREHOUSE.table(2);
    for (long id = 0; id < 1800; id += 300) {
      new TableWriter(table).append(rows("a", id, id + 300));
    }
    long largest =
        TableFiles.data(table).stream().mapToLong(DataFile::fileSizeInBytes).max().orElseThrow();
    table
        .updateProperties()
        .set("sinter.small-file-size", Long.toString(largest + 1))
        .set("sinter.target-file-size", Long.toString(largest * percent / 100))
        .commit();

    run(table, type);
    table.refresh();
    Snapshot settled = table.currentSnapshot();
    for (int cycle = 0; cycle < 20; cycle++) {
      assertThat(run(table, type).status()).isEqualTo(Outcome.Status.SKIPPED);
    }

    assertHolds(table, ids(0, 1800));
    assertThat(table.currentSnapshot()).isEqualTo(settled);
  }

  @Test
  @Tag("slow")
  void afterAThousandUpsertsDeadDeleteFilesLeaveAndLiveOnesStay() {
    Table table = WAREHOUSE.table(2, SCHEMA, BY_PART);
    TableWriter writer = new TableWriter(table).inFormat(FileFormat.AVRO);
    // Its low sequence number keeps Iceberg's own clean-up from dropping any delete file.
    DataFile old = writer.append(rows("old", 0, 10)).get(0);
    List<DeleteFile> live = writer.deleteKeys(rows("old", 3, 4), "id");
    for (int commit = 0; commit < 20; commit++) {
      RowDelta delta = table.newRowDelta();
      List<Record> keys = rows("new", 10, 60);
      writer.files().data(keys).forEach(delta::addRows);
      for (Record key : keys) {
        writer.files().equalityDeletes(List.of(key), "id").forEach(delta::addDeletes);
      }
      delta.commit();
    }

    Outcome outcome = scheduled(table, LITE);

    assertSucceeded(outcome);
    assertThat(outcome.removed().equalityDeleteFiles()).isEqualTo(1000);
    assertThat(TableFiles.locations(TableFiles.deletes(table)))
        .isEqualTo(TableFiles.locations(live));
    assertThat(TableFiles.locations(TableFiles.data(table))).hasSize(2).contains(old.location());
    assertHolds(table, ids(0, 60, 3));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void deleteFilesThatApplyToNothingAreDroppedWithoutARewrite(int version) {
    Table table = WAREHOUSE.table(version, SCHEMA, BY_PART);
    TableWriter writer = new TableWriter(table);
    DataFile kept = writer.append(rows("a", 0, 10)).get(0);
    DataFile removed = writer.append(rows("b", 10, 20)).get(0);
    writer.delete(row -> row.id() == 12);
    writer.deleteKeys(rows("b", 13, 14), "id");
    writer.deleteKeys(rows("a", 99, 100), "id");
    table.newDelete().deleteFile(removed).commit();

    assertKeepsRows(table, LITE);

    assertThat(TableFiles.deletes(table)).isEmpty();
    assertThat(TableFiles.locations(TableFiles.data(table))).containsExactly(kept.location());
  }

  @ParameterizedTest
  @ValueSource(strings = {"lite", "medium", "full"})
  void incrementalReaderGetsEachAppendedRowOnce(RunType type) {
    Table table = WAREHOUSE.table(2, "sinter.small-file-size", "4KB");
    TableWriter writer = new TableWriter(table);
    writer.append(rows("a", 0, 500));
    long start = table.currentSnapshot().snapshotId();
    List<DataFile> appended = new ArrayList<>(appendFragments(table, "a", 500, 3));
    writer.deleteKeys(rows("a", 7, 8), "id");

    assertKeepsRows(table, type);
    appended.addAll(appendFragments(table, "a", 530, 1));

    assertThat(table.newIncrementalAppendScan().fromSnapshotExclusive(start).planFiles())
        .map(task -> task.file().location())
        .containsExactlyInAnyOrderElementsOf(TableFiles.locations(appended));
  }

  @ParameterizedTest(name = "by position: {0}")
  @ValueSource(booleans = {true, false})
  void deleteFileThatWasCutShortFailsTheRunAndBringsNoRowBack(boolean byPosition)
      throws IOException {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 3);
    TableWriter writer = new TableWriter(table).inFormat(FileFormat.AVRO);
    if (byPosition) {
      writer.delete(row -> row.id() == 4);
    } else {
      writer.deleteKeys(rows("a", 4, 5), "id");
    }
    Path deletes = Path.of(TableFiles.deletes(table).get(0).location());
    byte[] whole = Files.readAllBytes(deletes);
    // An Avro header ends in the same marker as each block, and is a valid file on its own.
    String text = new String(whole, StandardCharsets.ISO_8859_1);
    int headerEnd = text.indexOf(text.substring(whole.length - 16)) + 16;
    Files.write(deletes, Arrays.copyOf(whole, headerEnd));

    Outcome outcome = run(table, FULL);

    Files.write(deletes, whole);
    assertHolds(table, ids(0, 30, 4));
    assertFailed(outcome, "Cannot read " + deletes);
  }

  @Test
  void manifestWithAFieldOfAnotherTypeIsNamed() throws IOException {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 3);
    new TableWriter(table).deleteKeys(rows("a", 4, 5), "id");
    Path manifest = Path.of(table.currentSnapshot().deleteManifests(table.io()).get(0).path());
    byte[] whole = Files.readAllBytes(manifest);
    // Avro encodes both types alike, so only the header changes, and it keeps its length.
    String asLongs =
        new String(whole, StandardCharsets.ISO_8859_1)
            .replace(
                "\"int\",\"element-id\":136}],\"doc\":\"Equality ",
                "\"long\",\"element-id\":136}],\"doc\":\"Equality");
    Files.writeString(manifest, asLongs, StandardCharsets.ISO_8859_1);

    Outcome outcome = run(table, FULL);

    Files.write(manifest, whole);
    assertHolds(table, ids(0, 30, 4));
    assertFailed(outcome, "Cannot read " + manifest);
    assertThat(outcome.reason()).contains("another type than Iceberg's specification");
  }

  @Test
  void damagedManifestIsNamed() throws IOException {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 3);
    ManifestFile listed = table.currentSnapshot().dataManifests(table.io()).get(0);
    Path manifest = Path.of(listed.path());
    byte[] bytes = Files.readAllBytes(manifest);
    bytes[bytes.length - 1] ^= 1;
    Files.write(manifest, bytes);

    assertFailed(run(table, FULL), "Cannot read " + manifest);
    assertThatThrownBy(
            () -> LiveManifestEntries.forEachLiveEntry(table, listed, (file, addedBy) -> {}))
        .hasMessageContaining("Cannot read " + manifest);
  }

  @Test
  void fileWhoseRowsAreAllDeletedLeavesNoEmptyOutput() {
    Table table = WAREHOUSE.table(3);
    appendFragments(table, "a", 0, 3);
    new TableWriter(table).deleteKeys(rows("a", 0, 30), "id");

    assertKeepsRows(table, LITE);

    assertThat(TableFiles.data(table)).isEmpty();
    assertThat(TableFiles.deletes(table)).isEmpty();
    assertSkipped(run(table, FULL), "no files");
  }
}
