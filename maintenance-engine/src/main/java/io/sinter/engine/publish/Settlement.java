package io.sinter.engine.publish;

import io.sinter.engine.reach.ReachableFiles;
import io.sinter.engine.storage.FrozenTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.SnapshotUtil;

/** Finds out what became of a commit whose outcome is unknown. */
public final class Settlement {
  /**
   * Version 1 has no sequence numbers, so only time rules out that a rollback lets a commit land.
   */
  private static final Duration LATEST_LANDING = Duration.ofHours(1);

  /** {@code OPEN} means that it is not in the table, and could still arrive. */
  public enum Verdict {
    LANDED,
    OPEN,
    LOST
  }

  private Settlement() {}

  public static Verdict of(Receipt receipt, FrozenTable table, Instant now) {
    if (!table.uuid().toString().equals(receipt.tableUuid())) {
      return Verdict.OPEN;
    }
    List<Snapshot> snapshots = table.metadata().snapshots();
    long id = receipt.snapshotId();
    if (snapshots.stream()
        .anyMatch(
            snapshot -> snapshot.snapshotId() == id || Objects.equals(snapshot.parentId(), id))) {
      return Verdict.LANDED;
    }
    if (canStillLand(receipt, table, now)) {
      return Verdict.OPEN;
    }
    if (wasOvertaken(receipt, table)) {
      return Verdict.LOST;
    }
    // It may have landed and expired since, and its files would then live on in later snapshots.
    return ReachableFiles.among(table, receipt.files()).isEmpty() ? Verdict.LOST : Verdict.LANDED;
  }

  /**
   * Settles what can be of a journal's open receipts.
   *
   * @return those that have landed
   */
  public static List<Receipt> settle(Journal journal, FrozenTable table, Instant now) {
    List<Receipt> landed = new ArrayList<>();
    for (Receipt receipt : journal.openReceipts()) {
      Verdict verdict = of(receipt, table, now);
      if (verdict == Verdict.LANDED) {
        journal.settle(receipt, true);
        landed.add(receipt);
      } else if (verdict == Verdict.LOST) {
        VisibleHistory.of(table).settleAsLost(journal, receipt);
      }
      if (verdict == Verdict.LOST && !wasOvertaken(receipt, table)) {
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
  public static List<Receipt> settleLanded(FrozenTable table, Surroundings around) {
    Journal journal = around.journal();
    Instant now = around.clock().instant();
    List<Receipt> landed =
        journal.openReceipts().stream()
            .filter(receipt -> of(receipt, table, now) == Verdict.LANDED)
            .toList();
    for (Receipt receipt : landed) {
      journal.settle(receipt, true);
      around.progress().log("Snapshot " + receipt.snapshotId() + " of an earlier try has landed.");
    }
    return landed;
  }

  /**
   * Something on the way may send a commit twice, and the refusal is then the second's. The first
   * can be out of sight by then: expired, or hidden by a catalog that shows only the head.
   */
  static boolean landedThoughRefused(Receipt receipt, FrozenTable table) {
    if (table.snapshot(receipt.snapshotId()) != null) {
      return true;
    }
    Snapshot head = table.currentSnapshot();
    Long parent = receipt.parentId();
    boolean allSinceIsShown =
        head != null
            && parent != null
            && SnapshotUtil.isAncestorOf(head.snapshotId(), parent, table::snapshot);
    return !allSinceIsShown && !ReachableFiles.among(table, receipt.files()).isEmpty();
  }

  /** Whether another snapshot has its sequence number, which proves that it never landed. */
  private static boolean wasOvertaken(Receipt receipt, FrozenTable table) {
    return receipt.sequenceNumber() > 0
        && table.metadata().snapshots().stream()
            .anyMatch(snapshot -> snapshot.sequenceNumber() == receipt.sequenceNumber());
  }

  private static boolean canStillLand(Receipt receipt, FrozenTable table, Instant now) {
    if (receipt.sequenceNumber() > 0) {
      return table.metadata().lastSequenceNumber() < receipt.sequenceNumber();
    }
    Snapshot head = table.currentSnapshot();
    return now.isBefore(receipt.time().plus(LATEST_LANDING))
        || Objects.equals(receipt.parentId(), head == null ? null : head.snapshotId());
  }
}
