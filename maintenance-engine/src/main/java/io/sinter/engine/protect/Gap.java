package io.sinter.engine.protect;

import io.sinter.engine.publish.Receipt;
import io.sinter.engine.storage.FrozenTable;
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
record Gap(List<Receipt> onMain, boolean tookSequenceNumber) {
  /** Empty if another writer moved a branch, so that the commit would have lost anyway. */
  static Optional<Gap> of(Commit commit, FrozenTable table, List<Receipt> receipts) {
    if (!commit.findsOtherRefsIn(table.metadata())) {
      return Optional.empty();
    }
    Map<Long, Receipt> own = new HashMap<>();
    for (Receipt receipt : receipts) {
      Snapshot snapshot = table.snapshot(receipt.snapshotId());
      if (receipt.tableUuid().equals(table.uuid().toString())
          && (snapshot == null || isAttempt(snapshot, receipt))) {
        own.put(receipt.snapshotId(), receipt);
      }
    }
    long next = commit.snapshots().stream().mapToLong(NewSnapshot::sequenceNumber).min().orElse(0);
    boolean took =
        next > 0
            && own.values().stream()
                .anyMatch(
                    receipt ->
                        receipt.sequenceNumber() >= next
                            && receipt.sequenceNumber() <= table.metadata().lastSequenceNumber());
    List<Receipt> onMain = new ArrayList<>();
    Long asserted = commit.assertedMain();
    Snapshot head = table.currentSnapshot();
    Long id = head == null ? null : head.snapshotId();
    while (asserted != null && !asserted.equals(id)) {
      Receipt receipt = own.remove(id);
      if (receipt == null) {
        return Optional.empty();
      }
      onMain.add(receipt);
      id = receipt.parentId();
    }
    return Optional.of(new Gap(onMain, took));
  }

  /**
   * A lost attempt has the same id as the one that landed, and another parent. Nessie shows no
   * parent, and there the sequence number tells them apart.
   */
  private static boolean isAttempt(Snapshot snapshot, Receipt receipt) {
    return Objects.equals(snapshot.parentId(), receipt.parentId())
        || (snapshot.parentId() == null
            && receipt.sequenceNumber() > 0
            && receipt.sequenceNumber() == snapshot.sequenceNumber());
  }

  boolean isEmpty() {
    return onMain.isEmpty() && !tookSequenceNumber;
  }

  boolean has(Receipt.Effect effect) {
    return onMain.stream().anyMatch(receipt -> receipt.effect() == effect);
  }

  boolean movesRows() {
    return onMain.stream().anyMatch(receipt -> !receipt.moves().isEmpty());
  }
}
