package io.sinter.engine.internal.cleanup;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.interruptedBy;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.BY_PART;
import static io.sinter.engine.TestWarehouse.SCHEMA;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static io.sinter.engine.api.RunType.MANIFESTS;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.MemoryRunJournal;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestRewriteTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void mergesManifestsInPartitionOrderAndChangesNoRow(int version) {
    Table table = fragmented(version);
    if (version > 1) {
      new TableWriter(table).delete(row -> row.id() == 1);
      new TableWriter(table).upsert(rows("p1", 11, 12), "id");
    }
    List<Map<String, Object>> before = Rows.withLineage(table);
    MemoryRunJournal journal = new MemoryRunJournal();
    Cleanups jobs = Cleanups.of(table).with(RunContext.standalone().withJournal(journal));

    JobPlan preview = jobs.preview(MANIFESTS);
    Outcome outcome = jobs.run(MANIFESTS);

    assertThat(outcome.counts()).containsEntry("manifests", (long) preview.files().size());
    assertThat(Rows.withLineage(table)).isEqualTo(before);
    assertThat(table.currentSnapshot().allManifests(table.io())).hasSize(version == 1 ? 1 : 2);
    assertThat(TableFiles.data(table))
        .extracting(file -> file.partition().get(0, String.class))
        .isSorted();
    assertThat(TableFiles.data(table)).allMatch(file -> file.lowerBounds().size() == 3);
    assertThat(table.currentSnapshot().operation()).isEqualTo("replace");
    assertThat(journal.receipts())
        .extracting(CommitReceipt::effect)
        .containsExactly(CommitReceipt.Effect.KEEPS_ROWS);
    assertThat(strays(table)).isEmpty();
    assertSkipped(jobs.run(MANIFESTS), "none is worth merging");
  }

  @Test
  void scheduleWaitsUntilThereIsEnoughToGain() {
    Table table = fragmented(2);

    assertSkipped(Cleanups.of(table).scheduled(MANIFESTS), "would save 3 manifests");
    table.updateProperties().set("sinter.manifests.min-files", "3").commit();
    assertSucceeded(Cleanups.of(table).scheduled(MANIFESTS));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void keepsWhatWritersCommitMeanwhile(boolean removesAFile) {
    Table table = fragmented(2);
    Runnable writer =
        () -> {
          appendFragments(table, "p0", 40, 1);
          new TableWriter(table).delete(row -> row.id() == 35);
          if (removesAFile) {
            table.newDelete().deleteFromRowFilter(Expressions.lessThan("id", 10)).commit();
          }
        };

    assertSucceeded(Cleanups.of(table).with(interruptedBy(writer)).run(MANIFESTS));

    assertHolds(table, ids(removesAFile ? 10 : 0, 50, 35));
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void keepsRowIdsThatAreGivenMeanwhileAfterAnUpgrade() {
    Table table = fragmented(2);
    table.updateProperties().set("format-version", "3").commit();
    List<Map<String, Object>> before = new ArrayList<>();

    assertSucceeded(
        Cleanups.of(table)
            .with(
                interruptedBy(
                    () -> {
                      new TableWriter(table)
                          .update(row -> row.id() == 5, row -> row.setField("text", "new"));
                      before.addAll(Rows.withLineage(table));
                    }))
            .run(MANIFESTS));

    assertThat(Rows.withLineage(table))
        .isEqualTo(before)
        .allMatch(row -> row.get("_row_id") != null);
  }

  @Test
  void manifestThatWasCutShortIsNotMerged() throws IOException {
    Table table = fragmented(2);
    Snapshot head = table.currentSnapshot();
    Path manifest = Path.of(head.allManifests(table.io()).get(0).path());
    byte[] bytes = Files.readAllBytes(manifest);
    Files.write(manifest, Arrays.copyOf(bytes, bytes.length - 20));

    assertFailed(Cleanups.of(table).run(MANIFESTS), manifest.toString());

    assertThat(WAREHOUSE.reopen(table).currentSnapshot().snapshotId()).isEqualTo(head.snapshotId());
  }

  private static Table fragmented(int version) {
    Table table = WAREHOUSE.table(version, SCHEMA, BY_PART);
    for (int file = 0; file < 4; file++) {
      appendFragments(table, "p" + file % 2, file * 10L, 1);
    }
    return table;
  }
}
