package io.sinter.engine.internal.publish;

import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.SnapshotUtil;

/** Finds out what became of a commit whose outcome is unknown. */
public final class CommitOutcomeResolver {
  /**
   * Version 1 has no sequence numbers, so only time rules out that a rollback lets a commit land.
   */
  private static final Duration LATEST_LANDING = Duration.ofHours(1);

  /** {@code UNRESOLVED} means that it is not in the table, and could still arrive. */
  public enum CommitOutcome {
    COMMITTED,
    UNRESOLVED,
    LOST
  }

  private CommitOutcomeResolver() {}

  public static CommitOutcome outcomeOf(CommitReceipt receipt, FrozenTable table, Instant now) {
    if (!table.uuid().toString().equals(receipt.tableUuid())) {
      return CommitOutcome.UNRESOLVED;
    }
    List<Snapshot> snapshots = table.metadata().snapshots();
    long id = receipt.snapshotId();
    if (snapshots.stream()
        .anyMatch(
            snapshot -> snapshot.snapshotId() == id || Objects.equals(snapshot.parentId(), id))) {
      return CommitOutcome.COMMITTED;
    }
    if (canStillCommit(receipt, table, now)) {
      return CommitOutcome.UNRESOLVED;
    }
    if (wasOvertaken(receipt, table)) {
      return CommitOutcome.LOST;
    }
    // It may have landed and expired since, and its files would then live on in later snapshots.
    return ReachableFiles.filterReachable(table, receipt.files()).isEmpty()
        ? CommitOutcome.LOST
        : CommitOutcome.COMMITTED;
  }

  /**
   * Settles what can be of a journal's open receipts.
   *
   * @return those that have landed
   */
  public static List<CommitReceipt> resolveAll(RunJournal journal, FrozenTable table, Instant now) {
    List<CommitReceipt> landed = new ArrayList<>();
    for (CommitReceipt receipt : journal.openReceipts()) {
      CommitOutcome outcome = outcomeOf(receipt, table, now);
      if (outcome == CommitOutcome.COMMITTED) {
        journal.resolve(receipt, true);
        landed.add(receipt);
      } else if (outcome == CommitOutcome.LOST) {
        VisibleHistory.of(table).resolveAsLost(journal, receipt);
      }
      if (outcome == CommitOutcome.LOST && !wasOvertaken(receipt, table)) {
        // It may have landed, been rolled back and expired, and expiry then deletes its files.
        journal.pending().stream()
            .filter(work -> receipt.staged().contains(work.id()))
            .forEach(journal::drop);
      }
    }
    return landed;
  }

  /**
   * For the end of a run, since an earlier try's commit can land while the next one works. A lost
   * commit stays open, so that its files are checked against the table before they go.
   *
   * @return those that have landed
   */
  public static List<CommitReceipt> resolveCommitted(FrozenTable table, RunContext context) {
    RunJournal journal = context.journal();
    Instant now = context.clock().instant();
    List<CommitReceipt> landed =
        journal.openReceipts().stream()
            .filter(receipt -> outcomeOf(receipt, table, now) == CommitOutcome.COMMITTED)
            .toList();
    for (CommitReceipt receipt : landed) {
      journal.resolve(receipt, true);
      context
          .progress()
          .log("Snapshot " + receipt.snapshotId() + ", from an earlier attempt, was committed.");
    }
    return landed;
  }

  /**
   * Something on the way may send a commit twice, and the refusal is then the second's. The first
   * can be out of sight by then: expired, or hidden by a catalog that shows only the head.
   */
  static boolean committedDespiteRejection(CommitReceipt receipt, FrozenTable table) {
    if (table.snapshot(receipt.snapshotId()) != null) {
      return true;
    }
    Snapshot head = table.currentSnapshot();
    Long parent = receipt.parentId();
    boolean allSinceIsShown =
        head != null
            && parent != null
            && SnapshotUtil.isAncestorOf(head.snapshotId(), parent, table::snapshot);
    return !allSinceIsShown && !ReachableFiles.filterReachable(table, receipt.files()).isEmpty();
  }

  /** Whether another snapshot has its sequence number, which proves that it never landed. */
  private static boolean wasOvertaken(CommitReceipt receipt, FrozenTable table) {
    return receipt.sequenceNumber() > 0
        && table.metadata().snapshots().stream()
            // Such a snapshot repeats the number of an earlier one, which may be this very commit.
            .filter(snapshot -> !SummaryKeys.isReadableCopy(snapshot))
            .anyMatch(snapshot -> snapshot.sequenceNumber() == receipt.sequenceNumber());
  }

  private static boolean canStillCommit(CommitReceipt receipt, FrozenTable table, Instant now) {
    if (receipt.sequenceNumber() > 0) {
      return table.metadata().lastSequenceNumber() < receipt.sequenceNumber();
    }
    Snapshot head = table.currentSnapshot();
    return now.isBefore(receipt.time().plus(LATEST_LANDING))
        || Objects.equals(receipt.parentId(), head == null ? null : head.snapshotId());
  }
}
