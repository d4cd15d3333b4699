package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.protect.InterveningSnapshots.Path;
import io.sinter.engine.internal.publish.CompactReceipt;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.util.SnapshotUtil;

/** Sinter's commits to one table, by the snapshots at which they left a branch. */
final class OwnCommits {
  record Link(long from, CompactReceipt receipt) {}

  private final FrozenTable table;
  private final List<CompactReceipt> receipts = new ArrayList<>();
  private final Map<Long, Link> links = new HashMap<>();

  OwnCommits(FrozenTable table, List<CompactReceipt> all) {
    this.table = table;
    for (CompactReceipt receipt : all) {
      Snapshot snapshot = table.snapshot(receipt.snapshotId());
      Long parent = receipt.parentId();
      if (receipt.tableUuid().equals(table.uuid().toString())
          && (snapshot == null || matchesReceipt(snapshot, receipt))) {
        receipts.add(receipt);
        if (parent != null) {
          links.put(receipt.snapshotId(), new Link(parent, receipt));
        }
        receipt.branchMoves().forEach(move -> links.put(move.to(), new Link(move.from(), receipt)));
      }
    }
  }

  /** It walks back from the head, which proves that each commit on the way has landed. */
  Optional<Path> path(long from, long head) {
    List<CompactReceipt> passed = new ArrayList<>();
    for (Link link = links.get(head);
        link != null && passed.size() < links.size();
        link = links.get(link.from())) {
      passed.add(link.receipt());
      if (link.from() == from) {
        return Optional.of(new Path(from, head, passed));
      }
    }
    return Optional.empty();
  }

  /** The step by which Sinter led a branch to this snapshot, if it did. */
  Optional<Link> linkTo(long snapshotId) {
    return Optional.ofNullable(links.get(snapshotId));
  }

  /** To main, if there is such a path. */
  Optional<Path> pathToAnyBranch(long from) {
    return table.refs().entrySet().stream()
        .filter(ref -> ref.getValue().isBranch())
        .sorted(Comparator.comparing(ref -> !ref.getKey().equals(SnapshotRef.MAIN_BRANCH)))
        .flatMap(ref -> path(from, ref.getValue().snapshotId()).stream())
        .findFirst();
  }

  /** Whether setting main to its start is a fast-forward that Sinter overtook, and no rollback. */
  boolean isOfMovedBranch(Path path) {
    Snapshot main = table.currentSnapshot();
    return main != null
        && path.receipts().stream().noneMatch(one -> Objects.equals(one.parentId(), path.from()))
        && SnapshotUtil.isAncestorOf(path.to(), main.snapshotId(), table::snapshot);
  }

  boolean tookFrom(long sequenceNumber) {
    return receipts.stream()
        .mapToLong(CompactReceipt::sequenceNumber)
        .anyMatch(own -> own >= sequenceNumber && own <= table.metadata().lastSequenceNumber());
  }

  /**
   * A lost attempt has the same id as the one that landed, and another parent. Nessie shows no
   * parent, and there the sequence number tells them apart.
   */
  private static boolean matchesReceipt(Snapshot snapshot, CompactReceipt receipt) {
    return Objects.equals(snapshot.parentId(), receipt.parentId())
        || (snapshot.parentId() == null
            && receipt.sequenceNumber() > 0
            && receipt.sequenceNumber() == snapshot.sequenceNumber());
  }
}
