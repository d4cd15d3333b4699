package io.sinter.engine;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.run;
import static io.sinter.engine.RowOrderAssertions.assertSorted;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static io.sinter.engine.api.RunType.FULL;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.internal.columnar.ColumnarMerger;
import io.sinter.engine.internal.compaction.RemoteGroupRewriter;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.plan.GroupBatch;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.publish.GroupExecutor;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.rewrite.Checkpoint;
import io.sinter.engine.internal.rewrite.SerializedDataFile;
import io.sinter.engine.internal.rewrite.SortPart;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sorts that are divided by ranges of keys over three workers. */
class DividedSortTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  /** The other workers have so little memory that they spill, and the first does not. */
  @AutoClose static final ColumnarMerger SMALL = new ColumnarMerger(1, 1 << 20);

  private static final int ROWS = 3000;

  private final Map<Integer, StagedWork.Rewritten> parts = new ConcurrentSkipListMap<>();
  private UnaryOperator<SortPart> misreading = part -> part;

  @ParameterizedTest
  @ValueSource(strings = {"distinct", "equal", "skewed", "long"})
  void partsAreEvenAndKeepOrderAndDeletes(String keys) {
    Table table =
        sortedByPart(
            id ->
                switch (keys) {
                  case "distinct" -> "k" + id * 7919 % ROWS;
                  case "equal" -> "same";
                  case "skewed" -> id % 10 == 0 ? "k" + id : id % 10 == 1 ? null : "k2";
                  default -> "shared".repeat(20) + id % 97 + "tail".repeat(100) + id % 5;
                });
    new TableWriter(table).delete(row -> row.id() < 100);
    new TableWriter(table).deleteKeys(rows("", 100, 200), "id");
    Table writers = WAREHOUSE.reopen(table);
    RunContext context =
        Compactions.interruptedBy(() -> new TableWriter(writers).delete(row -> row.id() % 3 == 0));

    assertSucceeded(run(table, FULL, onThreeWorkers(table, context)));

    assertHolds(table, ids(200, ROWS).stream().filter(id -> id % 3 != 0).toList());
    assertSorted(table);
    assertThat(parts.values())
        .hasSize(3)
        .allSatisfy(
            part ->
                assertThat(part.outputs().stream().mapToLong(SerializedDataFile::rows).sum())
                    .isBetween(850L, 1020L));
    assertThat(Compactions.strays(table)).isEmpty();
    assertThat(TableFiles.onDisk(table)).filteredOn(file -> file.endsWith(".rowmap")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void sortCountsItsBytesAsItGoesAndEachOnce(boolean divided) {
    Table table = sortedByPart(id -> "k" + id * 7919 % ROWS);
    long bytes = TableFiles.data(table).stream().mapToLong(DataFile::fileSizeInBytes).sum();
    List<Long> steps = new CopyOnWriteArrayList<>();
    RunContext context =
        RunContext.standalone()
            .withProgress(
                new RunProgress() {
                  @Override
                  public void log(String line) {}

                  @Override
                  public void addFinished(int groups, long more) {
                    steps.add(more);
                  }
                });

    assertSucceeded(run(table, FULL, divided ? onThreeWorkers(table, context) : context));

    assertThat(steps).allMatch(step -> step > 0 && step < bytes / 2);
    assertThat(steps.stream().mapToLong(Long::longValue).sum()).isEqualTo(bytes);
  }

  @Test
  void partsCountAsOneSortAfterwards() {
    Table table = sortedByPart(id -> "k" + id % 500);
    assertSucceeded(run(table, FULL, onThreeWorkers(table, RunContext.standalone())));

    assertSkipped(run(table, FULL), "sorted already");
  }

  @Test
  void zOrderIsTheSameAsOnOneWorker() {
    Table table =
        WAREHOUSE.table(2, "sinter.layout", "zorder(id,text)", "sinter.target-file-size", "1KB");
    // So few that every sample has them all.
    new TableWriter(table).append(rows("", 0, 250));
    long unsorted = table.currentSnapshot().snapshotId();
    assertSucceeded(run(table, FULL, onThreeWorkers(table, RunContext.standalone())));
    List<String> files =
        parts.values().stream().flatMap(part -> part.outputLocations().stream()).toList();
    List<Long> divided =
        Rows.located(table).stream()
            .sorted(
                Comparator.comparing((Row row) -> files.indexOf(row.position().file().location()))
                    .thenComparing(row -> row.position().offset()))
            .map(Row::id)
            .toList();

    table.manageSnapshots().rollbackTo(unsorted).commit();
    table.updateProperties().set("sinter.target-file-size", "1GB").commit();
    assertSucceeded(run(table, FULL));

    assertThat(parts).hasSize(3);
    assertThat(
            Rows.located(table).stream()
                .sorted(Comparator.comparing(row -> row.position().offset()))
                .map(Row::id))
        .isEqualTo(divided);
  }

  @Test
  void nothingIsPublishedIfOnePartFails() {
    misreading =
        part -> {
          if (part.index() == 1) {
            throw new IllegalStateException("The disk is full.");
          }
          return part;
        };

    assertNothingIsPublished("The disk is full.");
  }

  /** The counts and the statistics are right, so only the row maps show it. */
  @Test
  void nothingIsPublishedIfTwoPartsTookTheSameRows() {
    misreading = part -> part.index() == 1 ? new SortPart(0, 3, part.label()) : part;

    assertNothingIsPublished("a row is in 2 of them");
  }

  @Test
  void nothingIsPublishedIfThePartsLackRows() {
    misreading = part -> new SortPart(part.index(), 4, part.label());

    assertNothingIsPublished("the outputs have 2250 rows, but the inputs have 3000");
  }

  @Test
  void partitionsWithinAShareStayWhole() {
    Table table =
        WAREHOUSE.table(
            2, TestWarehouse.SCHEMA, TestWarehouse.BY_PART, "sinter.target-file-size", "8KB");
    table.replaceSortOrder().asc("text").commit();
    for (int part = 0; part < 3; part++) {
      new TableWriter(table).append(rows("p" + part, part * 1000L, (part + 1) * 1000L));
    }

    assertSucceeded(run(table, FULL, onThreeWorkers(table, RunContext.standalone())));

    assertThat(parts).isEmpty();
    assertSorted(table);
  }

  private void assertNothingIsPublished(String because) {
    Table table = sortedByPart(id -> "same");
    long before = table.currentSnapshot().snapshotId();

    assertFailed(run(table, FULL, onThreeWorkers(table, RunContext.standalone())), because);

    table.refresh();
    assertThat(table.currentSnapshot().snapshotId()).isEqualTo(before);
    assertThat(Compactions.strays(table)).isEmpty();
  }

  private static Table sortedByPart(LongFunction<String> key) {
    Table table = WAREHOUSE.table(2, "sinter.target-file-size", "16KB");
    table.replaceSortOrder().desc("part").commit();
    for (long from = 0; from < ROWS; from += ROWS / 2) {
      List<Record> rows = rows("", from, from + ROWS / 2);
      rows.forEach(row -> row.setField("part", key.apply(row.get(0, Long.class))));
      new TableWriter(table).append(rows);
    }
    return table;
  }

  private RunContext onThreeWorkers(Table table, RunContext context) {
    JobRequest request = new JobRequest(FULL, Policy.of(table), true);
    GroupExecutor workers =
        new GroupExecutor() {
          @Override
          public int workers() {
            return 3;
          }

          @Override
          public List<StagedWork> execute(
              TableVersion version,
              GroupBatch batch,
              Supplier<List<StagedWork>> here,
              Checkpoint checkpoint) {
            SortPart part = batch.part().orElse(null);
            if (part == null) {
              return here.get();
            }
            GroupBatch sent = GroupBatch.of(batch.groups().get(0).withPart(misreading.apply(part)));
            JobRunner runner = new JobRunner(part.index() == 0 ? Compactions.MERGER : SMALL);
            List<StagedWork> done =
                new RemoteGroupRewriter(WAREHOUSE.reopen(table), version, runner)
                    .rewrite(
                        Json.read(Json.write(sent), GroupBatch.class),
                        request,
                        context.journal()::recordNewFiles,
                        checkpoint);
            parts.put(part.index(), (StagedWork.Rewritten) done.get(0));
            return done;
          }
        };
    return context.withExecutor(workers, Runnable::run);
  }
}
