package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.publish.CommitReceipt;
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

/**
 * How maintenance made a commit stale.
 *
 * @param asserted how Sinter has moved the branches that the commit asserts
 * @param bases for each of the commit's {@link CommitRequest#tips}, how Sinter has superseded the
 *     snapshot that it builds on
 * @param tookSequenceNumber whether one of Sinter's has the number that the commit meant to take,
 *     which stops a commit to any branch
 * @param strandsBranch whether it starts a branch just before row retention, where that must stay
 */
record InterveningSnapshots(
    Map<String, Path> asserted,
    Map<String, Path> bases,
    boolean tookSequenceNumber,
    boolean strandsBranch) {

  /** Sinter's commits that led from one snapshot to the head of a branch. */
  record Path(long from, long to, List<CompactReceipt> receipts) {
    boolean hasEffect(CommitReceipt.Effect effect) {
      return receipts.stream().anyMatch(receipt -> receipt.effect() == effect);
    }

    boolean movesRows() {
      return receipts.stream().anyMatch(receipt -> !receipt.rowMaps().isEmpty());
    }
  }

  /** Empty if another writer moved a branch, so that the commit would have lost anyway. */
  static Optional<InterveningSnapshots> find(
      CommitRequest commit, FrozenTable table, List<CompactReceipt> receipts) {
    OwnCommits own = new OwnCommits(table, receipts);
    Map<String, Path> asserted = new HashMap<>();
    for (Map.Entry<String, Optional<Long>> required : commit.assertedRefs().entrySet()) {
      String name = required.getKey();
      SnapshotRef ref = table.metadata().ref(name);
      Long id = required.getValue().orElse(null);
      if (id == null ? ref != null && !isMain(name) : ref == null) {
        return Optional.empty();
      } else if (id != null && id != ref.snapshotId()) {
        Optional<Path> path = ref.isBranch() ? own.path(id, ref.snapshotId()) : Optional.empty();
        if (path.isEmpty()) {
          return Optional.empty();
        }
        asserted.put(name, path.get());
      }
    }
    Map<String, Path> bases = new HashMap<>();
    boolean strands = false;
    for (CommitRequest.Tip tip : commit.tips()) {
      Long base = tip.baseId();
      Optional<Path> path;
      if (base == null) {
        continue;
      } else if (commit.continues(tip)) {
        path = Optional.ofNullable(asserted.get(tip.name()));
      } else if (isMain(tip.name())) {
        path = own.pathToAnyBranch(base).filter(own::isOfMovedBranch);
      } else {
        path = own.pathToAnyBranch(base);
        // Its owner may want the very rows that retention has removed from main.
        if (path.isPresent() && path.get().hasEffect(CommitReceipt.Effect.REMOVES_ROWS)) {
          strands = true;
          continue;
        }
      }
      path.ifPresent(found -> bases.put(tip.name(), found));
    }
    long next =
        commit.snapshots().stream().mapToLong(ClientSnapshot::sequenceNumber).min().orElse(0);
    return Optional.of(
        new InterveningSnapshots(asserted, bases, next > 0 && own.tookFrom(next), strands));
  }

  boolean isEmpty() {
    return asserted.isEmpty() && bases.isEmpty() && !tookSequenceNumber;
  }

  private static boolean isMain(String ref) {
    return ref.equals(SnapshotRef.MAIN_BRANCH);
  }

  /** Sinter's commits to one table, by the snapshots at which they left a branch. */
  private static final class OwnCommits {
    private record Link(long from, CompactReceipt receipt) {}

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
          receipt
              .branchMoves()
              .forEach(move -> links.put(move.to(), new Link(move.from(), receipt)));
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

    /** To main, if there is such a path. */
    Optional<Path> pathToAnyBranch(long from) {
      return table.refs().entrySet().stream()
          .filter(ref -> ref.getValue().isBranch())
          .sorted(Comparator.comparing(ref -> !isMain(ref.getKey())))
          .flatMap(ref -> path(from, ref.getValue().snapshotId()).stream())
          .findFirst();
    }

    /**
     * Whether setting main to its start is a fast-forward that Sinter overtook, and no rollback.
     */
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
}
