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
import static io.sinter.engine.api.RunType.LITE;
import static io.sinter.engine.api.RunType.ORPHANS;
import static io.sinter.engine.internal.cleanup.Cleanups.compacted;
import static io.sinter.engine.internal.cleanup.Cleanups.snapshotIds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotExpiryTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.rest();

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void deletesExactlyWhatThePreviewNames(int version) {
    Table table = compacted(WAREHOUSE.table(version));
    Cleanups jobs = Cleanups.of(table);
    Map<String, Long> before = sizes(table);

    JobPlan preview = jobs.preview(EXPIRE, "expire.older-than", "0s");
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
  void previewTellsOfTheQueuesDueFilesAndOfAPause() {
    Cleanups jobs = Cleanups.of(compacted(WAREHOUSE.table(2)));
    long files =
        jobs.run(EXPIRE, "expire.older-than", "0s", "delete-delay", "1h").counts().get("files");
    assertThat(jobs.preview(ORPHANS).warnings()).isEmpty();
    jobs.after(Duration.ofHours(2));

    for (RunType type : List.of(EXPIRE, ORPHANS)) {
      JobPlan preview = jobs.preview(type);
      assertThat(preview.verdict()).isEqualTo(Preview.Verdict.WORK);
      assertThat(preview.counts()).containsEntry("files", 0L).containsEntry("due-files", files);
      assertThat(preview.summary())
          .contains("Would delete " + files + " files", "from the deletion queue");
    }
    assertThat(jobs.run(ORPHANS).counts()).containsEntry("deleted-files", files);
    jobs.queue().suspend("Paused for an audit.");
    assertThat(jobs.preview(ORPHANS).warnings())
        .singleElement()
        .asString()
        .contains("Paused for an audit.");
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

  private static Map<String, Long> sizes(Table table) {
    return TableFiles.onDisk(table).stream()
        .collect(Collectors.toMap(file -> file, file -> new File(file).length()));
  }
}
