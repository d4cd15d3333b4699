package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.Snapshot;

/**
 * How maintenance made a commit stale.
 *
 * @param onMain Sinter's snapshots from the head back to the one that the commit asserts
 * @param tookSequenceNumber whether one of Sinter's has the number that the commit meant to take,
 *     which stops a commit to any branch
 */
record InterveningSnapshots(List<CommitReceipt> onMain, boolean tookSequenceNumber) {
  /** Empty if another writer moved a branch, so that the commit would have lost anyway. */
  static Optional<InterveningSnapshots> find(
      CommitRequest commit, FrozenTable table, List<CommitReceipt> receipts) {
    if (!commit.otherRefsMatch(table.metadata())) {
      return Optional.empty();
    }
    Map<Long, CommitReceipt> own = new HashMap<>();
    for (CommitReceipt receipt : receipts) {
      Snapshot snapshot = table.snapshot(receipt.snapshotId());
      if (receipt.tableUuid().equals(table.uuid().toString())
          && (snapshot == null || matchesReceipt(snapshot, receipt))) {
        own.put(receipt.snapshotId(), receipt);
      }
    }
    long next =
        commit.snapshots().stream().mapToLong(ClientSnapshot::sequenceNumber).min().orElse(0);
    boolean took =
        next > 0
            && own.values().stream()
                .anyMatch(
                    receipt ->
                        receipt.sequenceNumber() >= next
                            && receipt.sequenceNumber() <= table.metadata().lastSequenceNumber());
    List<CommitReceipt> onMain = new ArrayList<>();
    Long asserted = commit.assertedMainId();
    Snapshot head = table.currentSnapshot();
    Long id = head == null ? null : head.snapshotId();
    while (asserted != null && !asserted.equals(id)) {
      CommitReceipt receipt = own.remove(id);
      if (receipt == null) {
        return Optional.empty();
      }
      onMain.add(receipt);
      id = receipt.parentId();
    }
    return Optional.of(new InterveningSnapshots(onMain, took));
  }

  /**
   * A lost attempt has the same id as the one that landed, and another parent. Nessie shows no
   * parent, and there the sequence number tells them apart.
   */
  private static boolean matchesReceipt(Snapshot snapshot, CommitReceipt receipt) {
    return Objects.equals(snapshot.parentId(), receipt.parentId())
        || (snapshot.parentId() == null
            && receipt.sequenceNumber() > 0
            && receipt.sequenceNumber() == snapshot.sequenceNumber());
  }

  boolean isEmpty() {
    return onMain.isEmpty() && !tookSequenceNumber;
  }

  boolean hasEffect(CommitReceipt.Effect effect) {
    return onMain.stream().anyMatch(receipt -> receipt.effect() == effect);
  }

  boolean movesRows() {
    return onMain.stream().anyMatch(receipt -> !receipt.moves().isEmpty());
  }
}
