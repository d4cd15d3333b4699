package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.files.AddedDeletes;
import io.sinter.engine.internal.protect.InterveningSnapshots.Path;
import io.sinter.engine.internal.publish.CompactReceipt;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;

/**
 * When an append may be rebased over other writers' commits: only where its client's own retry
 * would have given the same table. docs/appends.md has the reasons.
 */
public final class AppendRule {
  /** The summary key by which a Spark job vouches that its append depends on nothing it read. */
  private static final String BLIND_APPEND = "sinter.blind-append";

  /** A retry of these checks that nobody has published the same work meanwhile. */
  private static final Set<String> PUBLISHING =
      Set.of(SnapshotSummary.STAGED_WAP_ID_PROP, SnapshotSummary.SOURCE_SNAPSHOT_ID_PROP);

  /**
   * Spark and Trino commit a MERGE or an overwrite that matched no row as an append, and validate
   * it again when they retry.
   */
  private static final Set<String> VALIDATING_ENGINES = Set.of("spark.app.id", "trino_query_id");

  private AppendRule() {}

  /** Whether it may wait for its turn, and then be joined with others. It reads no storage. */
  public static boolean isJoinable(CommitRequest commit) {
    return isPlainAppend(commit)
        && commit.movedRefs().contains(SnapshotRef.MAIN_BRANCH)
        && commit.snapshots().stream().noneMatch(ClientSnapshot::mayAddDeletes);
  }

  /** Whether it only appends to the head of one branch, and records nothing else. */
  public static boolean isPlainAppend(CommitRequest commit) {
    List<CommitRequest.Tip> tips = commit.tips();
    if (tips.size() != 1 || !commit.hasOnlySnapshotUpdates()) {
      return false;
    }
    CommitRequest.Tip tip = tips.get(0);
    return !tip.snapshots().isEmpty()
        && tip.snapshots().size() == commit.snapshots().size()
        && commit.movedRefs().equals(Set.of(tip.name()))
        && commit.assertedRefs().equals(Map.of(tip.name(), Optional.ofNullable(tip.baseId())))
        && tip.snapshots().stream().allMatch(AppendRule::isPlain);
  }

  private static boolean isPlain(ClientSnapshot snapshot) {
    Map<String, String> summary = snapshot.summary();
    boolean vouchedFor = Boolean.parseBoolean(summary.get(BLIND_APPEND));
    return snapshot.hasOperation(DataOperations.APPEND)
        && !summary.containsKey(SnapshotSummary.REPLACE_PARTITIONS_PROP)
        && summary.keySet().stream()
            .noneMatch(
                key ->
                    SummaryKeys.mayRecordProgress(key)
                        || PUBLISHING.contains(key)
                        || (!vouchedFor && VALIDATING_ENGINES.contains(key)));
  }

  /** For a plain append. Empty if it is not stale, or if it must keep its conflict. */
  static Optional<InterveningSnapshots> findIntervening(
      CommitRequest commit, FrozenTable table, List<CompactReceipt> receipts) {
    CommitRequest.Tip tip = commit.tips().get(0);
    SnapshotRef ref = table.metadata().ref(tip.name());
    long base = Objects.requireNonNullElse(tip.baseId(), Path.NO_SNAPSHOT);
    long first = tip.snapshots().get(tip.snapshots().size() - 1).sequenceNumber();
    boolean numberTaken = first > 0 && first <= table.metadata().lastSequenceNumber();
    if (ref == null
        || !ref.isBranch()
        || (ref.snapshotId() == base && !numberTaken)
        || !tip.snapshots().stream().allMatch(snapshot -> hasCurrentSchema(snapshot, table))) {
      return Optional.empty();
    }
    OwnCommits own = new OwnCommits(table, receipts);
    List<CompactReceipt> maintenance = new ArrayList<>();
    Set<Long> passed = new HashSet<>();
    for (long at = ref.snapshotId(); at != base; ) {
      OwnCommits.Link link = own.linkTo(at).orElse(null);
      Snapshot snapshot = table.snapshot(at);
      if (!passed.add(at)) {
        return Optional.empty();
      } else if (link != null) {
        maintenance.add(link.receipt());
        at = link.from();
      } else if (snapshot == null
          || !keepsEveryRow(snapshot, table)
          || hasLostItsParent(snapshot)) {
        return Optional.empty();
      } else {
        at = Objects.requireNonNullElse(snapshot.parentId(), Path.NO_SNAPSHOT);
      }
    }
    if (tip.name().equals(SnapshotRef.MAIN_BRANCH) && wasRolledBack(table, base, first, passed)) {
      return Optional.empty();
    }
    Map<String, Path> paths =
        Map.of(tip.name(), new Path(base, ref.snapshotId(), maintenance, true));
    return Optional.of(new InterveningSnapshots(paths, paths, false, false));
  }

  private static boolean hasCurrentSchema(ClientSnapshot snapshot, FrozenTable table) {
    return snapshot.json().path("schema-id").asInt(-1) == table.schema().schemaId();
  }

  private static boolean keepsEveryRow(Snapshot snapshot, FrozenTable table) {
    return DataOperations.REPLACE.equals(snapshot.operation())
        || AddedDeletes.isRuledOutBySummary(snapshot.operation(), snapshot.summary())
        || (DataOperations.APPEND.equals(snapshot.operation())
            && AddedDeletes.read(table, snapshot, manifest -> {}, () -> {}).isEmpty());
  }

  /** Expiry has cut its history, or the table was replaced. */
  private static boolean hasLostItsParent(Snapshot snapshot) {
    return snapshot.parentId() == null && snapshot.sequenceNumber() > 1;
  }

  /** Whether main has had a snapshot since the client's load that it has no longer. */
  private static boolean wasRolledBack(
      FrozenTable table, long base, long firstUnseen, Set<Long> passed) {
    Stream<Long> heads = table.history().stream().map(HistoryEntry::snapshotId);
    if (firstUnseen == 0) {
      // Without sequence numbers, the load may be from any time at which main was at the base.
      return heads.dropWhile(id -> id != base).skip(1).anyMatch(id -> !passed.contains(id));
    }
    return heads
        .filter(id -> !passed.contains(id))
        .map(table::snapshot)
        .anyMatch(left -> left != null && left.sequenceNumber() >= firstUnseen);
  }
}
