package io.sinter.cluster.insight;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.Node;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.watch.TableStatus;
import io.sinter.engine.layout.Totals;
import io.sinter.engine.plan.Decision;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.policy.Values;
import io.sinter.engine.reads.Payoff;
import io.sinter.engine.reads.ReadActivity;
import io.sinter.engine.storage.Causes;
import io.sinter.engine.storage.Parallel;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that qualify for compaction now, from the planner that the runs use.
 *
 * @param warnings why some may be missing
 */
public record Candidates(List<Entry> entries, int tablesExamined, List<String> warnings) {
  /** A person is waiting, so no further table is begun after this. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /** A partition, and a type of run for which it qualifies. */
  public record Entry(
      @JsonUnwrapped TableName table,
      RunType type,
      boolean enabled,
      @JsonUnwrapped Decision.Candidate work,
      Payoff payoff) {}

  /**
   * Examines the tables with the lowest scores.
   *
   * @param type null for the types that each table's policy schedules
   */
  public static Candidates of(
      Node node, List<TableStatus> tables, @Nullable RunType type, int maxTables) {
    List<String> warnings = new ArrayList<>();
    List<TableStatus> fit =
        tables.stream().filter(table -> table.problem() == null).sorted(Band.WORST_FIRST).toList();
    tables.stream()
        .filter(table -> table.problem() != null)
        .findFirst()
        .ifPresent(
            first ->
                warnings.add(
                    "Cannot examine %s, such as %s: %s"
                        .formatted(
                            Values.counted(tables.size() - fit.size(), "table"),
                            first.name(),
                            first.problem())));
    node.reads().save();
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    List<Candidates> parts =
        Parallel.map(
            fit.stream().limit(maxTables).toList(),
            table ->
                System.nanoTime() - deadline > 0
                    ? new Candidates(List.of(), 0, List.of())
                    : examine(node, table, type));
    parts.forEach(part -> warnings.addAll(part.warnings()));
    int examined = parts.stream().mapToInt(Candidates::tablesExamined).sum();
    if (examined < fit.size()) {
      warnings.add(
          "Only the %d worst of %d tables were examined. Choose a namespace%s."
              .formatted(
                  examined, fit.size(), examined == maxTables ? ", or raise max-tables" : ""));
    }
    return new Candidates(
        parts.stream().flatMap(part -> part.entries().stream()).toList(), examined, warnings);
  }

  private static Candidates examine(Node node, TableStatus status, @Nullable RunType only) {
    List<Entry> entries = new ArrayList<>();
    Instant now = node.clock().instant();
    try {
      Table table = node.catalogs().load(status.name());
      Policy policy = node.catalogs().policy(status.name(), table, List.of());
      TableId id = TableId.of(status.name().catalog(), table);
      ReadActivity reads = node.store().reads().of(id, now);
      Totals files = status.health() == null ? Totals.NONE : status.health().counts().files();
      for (RunType type : RunType.values()) {
        boolean wanted =
            only == null
                ? type.isCompaction() && Timetable.hasOccasion(policy, type, now)
                : type == only;
        if (wanted
            && node.jobs()
                    .compaction()
                    .plan(table, node.requests().automatic(id, type, policy), now)
                instanceof Decision.Work work) {
          work.partitions()
              .forEach(
                  part ->
                      entries.add(
                          new Entry(
                              status.name(),
                              type,
                              status.enabled(),
                              part,
                              Payoff.of(reads, files, part.gain(), part.bytes()))));
        }
      }
      return new Candidates(entries, 1, List.of());
    } catch (RuntimeException e) {
      return new Candidates(
          entries, 1, List.of("Cannot examine " + status.name() + ": " + Causes.describe(e)));
    }
  }
}
