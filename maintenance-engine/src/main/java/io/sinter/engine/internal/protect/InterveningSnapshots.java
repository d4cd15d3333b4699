package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.CompactReceipt;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.SnapshotRef;

/**
 * How maintenance, or for a plain append other appends too, made a commit stale.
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

  /**
   * The commits that led from one snapshot to the head of a branch.
   *
   * @param receipts those of Sinter's commits among them
   * @param concurrent whether another writer was in the way too, so that {@link AppendRule} applies
   */
  record Path(long from, long to, List<CompactReceipt> receipts, boolean concurrent) {
    /** Where the path of a branch begins that had no snapshot. JSON's null reads as this number. */
    static final long NO_SNAPSHOT = 0;

    Path(long from, long to, List<CompactReceipt> receipts) {
      this(from, to, receipts, false);
    }

    boolean hasEffect(CommitReceipt.Effect effect) {
      return receipts.stream().anyMatch(receipt -> receipt.effect() == effect);
    }

    boolean changesRows() {
      return receipts.stream().anyMatch(receipt -> receipt.effect().changesRows());
    }

    boolean movesRows() {
      return hasEffect(CommitReceipt.Effect.RESTORES_ROWS)
          || receipts.stream().anyMatch(receipt -> !receipt.rowMaps().isEmpty());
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
        if (path.isPresent() && path.get().changesRows()) {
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

  /** Whether the commit would have lost without maintenance too. */
  boolean hasOtherWriters() {
    return bases.values().stream().anyMatch(Path::concurrent);
  }

  /** Whether a rebase hides one of Sinter's commits from the writer. */
  boolean hasMaintenance() {
    return !hasOtherWriters()
        || bases.values().stream().anyMatch(path -> !path.receipts().isEmpty());
  }

  boolean isEmpty() {
    return asserted.isEmpty() && bases.isEmpty() && !tookSequenceNumber;
  }

  private static boolean isMain(String ref) {
    return ref.equals(SnapshotRef.MAIN_BRANCH);
  }
}
