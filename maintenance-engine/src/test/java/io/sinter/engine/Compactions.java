package io.sinter.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.cleanup.Custody;
import io.sinter.engine.columnar.ColumnarMerger;
import io.sinter.engine.job.JobRunner;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.publish.Gate;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.refusal.RefusedFiles;
import io.sinter.engine.rewrite.Merger;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.Table;

/** Runs compactions for tests, on the calling thread and under the table's own policy. */
public final class Compactions {
  public static final Merger MERGER = new ColumnarMerger(2, 256 << 20);

  private static final JobRunner COMPACTION = new JobRunner(MERGER);

  private Compactions() {}

  /** As a person starts it. */
  public static Outcome run(Table table, RunType type) {
    return run(table, type, Surroundings.alone());
  }

  public static Outcome run(Table table, RunType type, Surroundings around) {
    table.refresh();
    return COMPACTION.run(
        table, new Request(type, Policy.of(table), true), Custody.alone(), around);
  }

  /** Leaves the files in {@code refused} alone, and adds those that it refuses itself. */
  public static Outcome run(Table table, RunType type, RefusedFiles refused) {
    table.refresh();
    return COMPACTION.run(
        table,
        new Request(type, Policy.of(table), true, refused),
        Custody.alone(),
        Surroundings.alone());
  }

  /** As its schedule starts it. */
  public static Outcome scheduled(Table table, RunType type) {
    table.refresh();
    return COMPACTION.run(
        table, new Request(type, Policy.of(table), false), Custody.alone(), Surroundings.alone());
  }

  /** Lets {@code writer} act once, after the work is staged and before it is published. */
  public static Surroundings interruptedBy(Runnable writer) {
    AtomicBoolean done = new AtomicBoolean();
    return Surroundings.alone()
        .withGate(
            attempt -> {
              if (!done.getAndSet(true)) {
                writer.run();
              }
              Gate.NONE.pass(attempt);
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
}
