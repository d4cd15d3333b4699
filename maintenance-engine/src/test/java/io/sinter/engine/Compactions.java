package io.sinter.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.columnar.ColumnarMerger;
import io.sinter.engine.internal.columnar.FileMerger;
import io.sinter.engine.internal.columnar.ValueSet;
import io.sinter.engine.internal.deletes.EqualityDeleteMatcher;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.publish.CommitGate;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.rewrite.RefusedFiles;
import io.sinter.engine.internal.rewrite.SortPart;
import io.sinter.engine.internal.storage.MemoryBudget;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.OutputFile;

/** Runs compactions for tests, on the calling thread and under the table's own policy. */
public final class Compactions {
  public static final FileMerger MERGER = new ColumnarMerger(2, 256 << 20);

  private static final JobRunner COMPACTION = new JobRunner(MERGER);

  private Compactions() {}

  /** As a person starts it. */
  public static Outcome run(Table table, RunType type) {
    return run(table, type, RunContext.standalone());
  }

  public static Outcome run(Table table, RunType type, RunContext context) {
    table.refresh();
    return COMPACTION.run(
        table, new JobRequest(type, Policy.of(table), true), CleanupContext.standalone(), context);
  }

  /** Leaves the files in {@code refused} alone, and adds those that it refuses itself. */
  public static Outcome run(Table table, RunType type, RefusedFiles refused) {
    table.refresh();
    return COMPACTION.run(
        table,
        new JobRequest(type, Policy.of(table), true, refused),
        CleanupContext.standalone(),
        RunContext.standalone());
  }

  /** As its schedule starts it. */
  public static Outcome scheduled(Table table, RunType type) {
    table.refresh();
    return COMPACTION.run(
        table,
        new JobRequest(type, Policy.of(table), false),
        CleanupContext.standalone(),
        RunContext.standalone());
  }

  /** Lets {@code writer} act once, after the work is staged and before it is published. */
  public static RunContext interruptedBy(Runnable writer) {
    AtomicBoolean done = new AtomicBoolean();
    return RunContext.standalone()
        .withGate(
            attempt -> {
              if (!done.getAndSet(true)) {
                writer.run();
              }
              CommitGate.NONE.commit(attempt);
            });
  }

  public static void assertSucceeded(Outcome outcome) {
    assertThat(outcome.status()).as(outcome.reason()).isEqualTo(Outcome.Status.SUCCESS);
  }

  public static void assertSkipped(Outcome outcome, String because) {
    assertThat(outcome.status()).as(outcome.reason()).isEqualTo(Outcome.Status.SKIPPED);
    assertThat(outcome.reason()).contains(because);
  }

  public static void assertFailed(Outcome outcome, String because) {
    assertThat(outcome.status()).as(outcome.reason()).isEqualTo(Outcome.Status.FAILED);
    assertThat(outcome.reason()).contains(because);
  }

  /** Runs a compaction that must commit, and must change no row and lose no file. */
  public static Outcome assertKeepsRows(Table table, RunType type) {
    List<Map<String, Object>> before = Rows.withLineage(table);
    Outcome outcome = run(table, type);
    assertSucceeded(outcome);
    assertThat(Rows.withLineage(table)).isEqualTo(before);
    assertThat(TableFiles.missing(table)).isEmpty();
    return outcome;
  }

  /** The table holds exactly these ids, and every file of every kept snapshot exists. */
  public static void assertHolds(Table table, List<Long> ids) {
    assertThat(Rows.ids(table)).isEqualTo(ids);
    assertThat(TableFiles.missing(table)).isEmpty();
  }

  /** The files under the table that no snapshot needs, apart from metadata files and row maps. */
  public static List<String> strays(Table table) {
    Set<String> reachable = TableFiles.reachable(table);
    return TableFiles.onDisk(table).stream()
        .filter(file -> !file.endsWith(".metadata.json") && !file.endsWith(".rowmap"))
        .filter(file -> !reachable.contains(file))
        .toList();
  }

  /** A merger whose plain merges are done by {@code merge}, and all else by {@link #MERGER}. */
  public static FileMerger mergingWith(Function<MergeTask, MergeResult> merge) {
    return new FileMerger() {
      @Override
      public MergeResult merge(MergeTask task) {
        return merge.apply(task);
      }

      @Override
      public MergeResult sort(MergeTask task, RowOrder order, OutputFile rowMap) {
        return MERGER.sort(task, order, rowMap);
      }

      @Override
      public MergeResult sortPart(
          MergeTask task, RowOrder order, SortPart part, OutputFile rowMap) {
        return MERGER.sortPart(task, order, part, rowMap);
      }

      @Override
      public MergeResult repartition(MergeTask task, OutputFile rowMap) {
        return MERGER.repartition(task, rowMap);
      }

      @Override
      public void collect(MergeTask task, List<? extends ValueSet> sets, long heldBytes) {
        MERGER.collect(task, sets, heldBytes);
      }

      @Override
      public MemoryBudget memory() {
        return MERGER.memory();
      }

      @Override
      public void checkReadable(MergeTask task) {
        MERGER.checkReadable(task);
      }

      @Override
      public EqualityDeleteMatcher deleteMatcher(Table table, Runnable checkpoint) {
        return MERGER.deleteMatcher(table, checkpoint);
      }
    };
  }
}
