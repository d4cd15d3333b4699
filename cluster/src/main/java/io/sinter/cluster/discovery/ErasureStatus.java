package io.sinter.cluster.discovery;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.store.StoreException;
import io.sinter.engine.api.ErasureReport;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.erase.ErasureDeadline;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * How a table with {@code erase.within} stands to its deadline.
 *
 * @param deadline by when the oldest deleted row that may still be held must be gone; null if the
 *     last report found none, and the table has not changed since
 * @param obstacles what keeps Sinter from meeting it, each as a sentence
 * @param report that of the last erasure
 * @param nextRun null if none is needed
 */
public record ErasureStatus(
    String within,
    @Nullable Instant deadline,
    List<String> obstacles,
    @Nullable ErasureReport report,
    @Nullable Instant nextRun) {
  private static final Duration LONGEST_RETRY = Duration.ofHours(1);

  /** Null if the table has no deadline. */
  static @Nullable ErasureStatus of(
      TableName name,
      TableId id,
      FrozenTable table,
      Policy policy,
      Store store,
      @Nullable ErasureStatus known,
      Instant now) {
    ErasureDeadline limit = ErasureDeadline.of(policy).orElse(null);
    if (limit == null) {
      return null;
    }
    Run last;
    ErasureReport report;
    List<String> obstacles = new ArrayList<>();
    try {
      last = store.runs().latest(id, RunType.ERASE).orElse(null);
      report = store.runs().latestErasureReport(id).orElse(null);
      store.pauses().whyDeletesPaused(name, id).ifPresent(obstacles::add);
    } catch (StoreException e) {
      return known;
    }
    String within = Units.formatDuration(limit.within());
    Snapshot head = table.currentSnapshot();
    boolean changed =
        !Objects.equals(
                head == null ? null : head.snapshotId(),
                report == null ? null : report.snapshotId())
            || wasJustRolledBack(table);
    if (!changed && (report == null || report.holders().isEmpty())) {
      return new ErasureStatus(within, null, List.of(), report, null);
    }
    if (!policy.get(PolicyKeys.ENABLED)) {
      obstacles.add(
          "The table is not enabled, so no erasure starts by itself. Set enabled to true.");
    }
    boolean failed = last != null && last.status() == Run.Status.FAILED;
    if (last != null && failed) {
      obstacles.add("The last erasure failed: " + last.reason());
    }
    Instant deadline;
    if (report == null) {
      // Nothing is known of the table's deletions, so the time counts from when Sinter first saw
      // it.
      deadline =
          Optional.ofNullable(known)
              .filter(old -> old.within().equals(within))
              .map(ErasureStatus::deadline)
              .orElse(now.plus(limit.within()));
    } else {
      report.blockers().forEach(holder -> obstacles.add(holder.label() + ": " + holder.detail()));
      deadline = report.oldestDeletion().orElse(firstChange(table, report)).plus(limit.within());
    }
    Duration interval = limit.interval();
    // Rows that were deleted long before the deadline was set should not wait for another eighth.
    boolean urgent = obstacles.isEmpty() && deadline.isBefore(now.plus(interval.multipliedBy(2)));
    if (last != null && (failed || urgent || last.result().erasure() == null)) {
      interval = Collections.min(List.of(interval, LONGEST_RETRY));
    }
    Instant nextRun = last == null ? now : requireNonNullElse(last.endedAt(), now).plus(interval);
    return new ErasureStatus(within, deadline, obstacles, report, nextRun);
  }

  public Duration overdue(Instant now) {
    return deadline == null || now.isBefore(deadline)
        ? Duration.ZERO
        : Duration.between(deadline, now);
  }

  /** Empty while all goes as it should. */
  public Optional<String> warning(Instant now) {
    if (deadline == null || (obstacles.isEmpty() && overdue(now).isZero())) {
      return Optional.empty();
    }
    String state = overdue(now).isZero() ? "may miss" : "has missed";
    return Optional.of(
        "Erasure %s its deadline of %s (erase.within is %s). %s"
            .formatted(
                state,
                deadline.truncatedTo(ChronoUnit.SECONDS),
                within,
                String.join(" ", obstacles))
            .strip());
  }

  /**
   * The head may then be that of the last report, which has not seen the rows that came and went.
   */
  private static boolean wasJustRolledBack(FrozenTable table) {
    List<HistoryEntry> log = table.history();
    return log.size() > 1
        && !SnapshotUtil.currentAncestorIds(table).contains(log.get(log.size() - 2).snapshotId());
  }

  /**
   * The earliest time of a deletion that the report has not seen. A table that stood still for
   * months needs no run, and is not late when it changes again.
   */
  private static Instant firstChange(FrozenTable table, ErasureReport report) {
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      if (report.holders().isEmpty() && Objects.equals(snapshot.parentId(), report.snapshotId())) {
        return Instant.ofEpochMilli(
            Math.max(snapshot.timestampMillis(), report.time().toEpochMilli()));
      }
    }
    // A rollback or a replacement of the table leaves no such child on main.
    List<HistoryEntry> log = table.history();
    for (int index = 1; report.holders().isEmpty() && index < log.size(); index++) {
      Instant moved = Instant.ofEpochMilli(log.get(index).timestampMillis());
      if (moved.isAfter(report.time())) {
        return Objects.equals(log.get(index - 1).snapshotId(), report.snapshotId())
            ? moved
            : report.time();
      }
    }
    return report.time();
  }
}
