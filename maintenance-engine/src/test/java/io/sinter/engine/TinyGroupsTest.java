package io.sinter.engine;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.interruptedBy;
import static io.sinter.engine.Compactions.run;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.BY_PART;
import static io.sinter.engine.TestWarehouse.SCHEMA;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static io.sinter.engine.api.RunType.FULL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.publish.MemoryRunJournal;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunJournal;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.File;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Plans with so many tiny groups that they are done in batches. */
@Tag("slow")
class TinyGroupsTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  /** Enough for batches of two. */
  private static final int PARTITIONS = 32;

  private static final int ROWS = 2 * PARTITIONS;

  private final MemoryRunJournal journal = new MemoryRunJournal();

  @Test
  void batchSharesItsWritesToTheJournalAndSurvivesAnInterruption() {
    Table table = twoRowsInEachPartition();
    List<String> calls = new CopyOnWriteArrayList<>();
    List<String> announced = new CopyOnWriteArrayList<>();
    RunJournal watched =
        (RunJournal)
            Proxy.newProxyInstance(
                RunJournal.class.getClassLoader(),
                new Class<?>[] {RunJournal.class},
                (proxy, method, arguments) -> {
                  calls.add(method.getName());
                  if (method.getName().equals("recordNewFiles")) {
                    ((List<?>) arguments[0]).forEach(file -> announced.add((String) file));
                    assertThat((List<?>) arguments[0])
                        .noneMatch(file -> new File((String) file).exists());
                  } else if (method.getName().equals("stageAll")
                      && journal.pending().size() == PARTITIONS - 2) {
                    throw new CancellationException("Stopped before the last batch was staged.");
                  }
                  return method.invoke(journal, arguments);
                });
    Set<String> before = Set.copyOf(TableFiles.onDisk(table));

    assertThatThrownBy(() -> run(table, FULL, RunContext.standalone().withJournal(watched)))
        .isInstanceOf(CancellationException.class);

    assertThat(TableFiles.onDisk(table))
        .filteredOn(file -> !before.contains(file))
        .hasSize(PARTITIONS + PARTITIONS / 2)
        .isSubsetOf(announced);
    assertThat(calls).filteredOn(call -> call.startsWith("recordNew")).hasSize(PARTITIONS / 2);
    assertThat(calls).filteredOn(call -> call.startsWith("stage")).hasSize(PARTITIONS / 2);
    List<String> finished =
        journal.pending().stream()
            .flatMap(work -> ((StagedWork.Rewritten) work).outputLocations().stream())
            .toList();

    assertSucceeded(run(table, FULL, RunContext.standalone().withJournal(journal)));

    assertHolds(table, ids(0, ROWS));
    assertThat(TableFiles.data(table))
        .hasSize(PARTITIONS)
        .extracting(DataFile::location)
        .containsAll(finished);
    assertThat(strays(table)).isEmpty();
    assertThat(rowMapsOnDisk(table))
        .containsExactlyInAnyOrderElementsOf(
            journal.committedReceipts().stream().flatMap(each -> each.rowMaps().stream()).toList());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void deletesAreCarriedOverAndOnlyTheGroupThatAWriterChangedIsDiscarded(boolean sorted) {
    Table table = twoRowsInEachPartition();
    if (sorted) {
      table.replaceSortOrder().desc("id").commit();
    }
    TableWriter writer = new TableWriter(WAREHOUSE.reopen(table));
    RunContext context =
        interruptedBy(
            () -> {
              writer.rewrite(row -> row.id() == 7, row -> row.setField("text", "changed"));
              writer.delete(row -> Set.of(1L, 34L, 63L).contains(row.id()));
            });

    assertSucceeded(run(table, FULL, context.withJournal(journal)));

    assertHolds(table, ids(0, ROWS, 1, 34, 63));
    assertThat(journal.committedReceipts().get(0).moves()).hasSize(PARTITIONS - 1);
    assertThat(journal.committedReceipts().get(0).carriedOver()).isEqualTo(3);
    assertThat(rowMapsOnDisk(table)).containsAll(journal.committedReceipts().get(0).rowMaps());
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void groupThatFailsDoesNotTakeItsBatchWithIt() {
    Table table = twoRowsInEachPartition();
    JobRunner runner =
        new JobRunner(
            Compactions.mergingWith(
                task -> {
                  if (task.partition().get(0, Object.class).toString().equals("p7")) {
                    throw new IllegalStateException("The disk is on fire.");
                  }
                  return Compactions.MERGER.merge(task);
                }));

    Outcome outcome =
        runner.run(
            table,
            new JobRequest(FULL, Policy.of(table), true),
            CleanupContext.standalone(),
            RunContext.standalone());

    assertFailed(outcome, "The disk is on fire.");
    assertHolds(table, ids(0, ROWS));
    assertThat(TableFiles.data(table)).hasSize(PARTITIONS + 1);
    assertThat(strays(table)).isEmpty();
  }

  private static List<String> rowMapsOnDisk(Table table) {
    return TableFiles.onDisk(table).stream().filter(file -> file.endsWith(".rowmap")).toList();
  }

  private static Table twoRowsInEachPartition() {
    Table table = WAREHOUSE.table(2, SCHEMA, BY_PART);
    for (long first = 0; first < ROWS; first += PARTITIONS) {
      new TableWriter(table)
          .append(
              LongStream.range(first, first + PARTITIONS)
                  .mapToObj(id -> rows("p" + id % PARTITIONS, id, id + 1).get(0))
                  .toList());
    }
    return table;
  }
}
