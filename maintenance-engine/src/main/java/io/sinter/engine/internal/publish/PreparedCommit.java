package io.sinter.engine.internal.publish;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.plan.UnpublishedWork;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

/**
 * A draft as a commit to one version of the table, with all of its files written.
 *
 * @param furtherUpdates what takes along the branches that build on main, and statistics
 */
record PreparedCommit(
    Snapshot snapshot, List<MetadataUpdate> furtherUpdates, CommitReceipt receipt) {

  static PreparedCommit of(
      SnapshotProposal.Draft draft, UnpublishedWork work, BranchMover mover, RunContext context) {
    FrozenTable head = work.table();
    Snapshot snapshot = VisibleHistory.of(head).prepareToFollow(head, draft.snapshot());
    CommitReceipt receipt = receipt(draft, head, context.clock().instant());
    PreparedCommit onMain = new PreparedCommit(snapshot, List.of(), receipt);
    if (draft.effect().changesRows()) {
      work.whyRowsMustStay()
          .ifPresent(
              reason -> {
                throw new UnpublishedWorkException(reason);
              });
    }
    if (work.branches().isEmpty()) {
      return onMain;
    }
    List<String> written = Collections.synchronizedList(new ArrayList<>());
    List<MetadataUpdate> updates =
        mover.move(
            work,
            head.at(onMain.applyTo(head.metadata())),
            receipt,
            location -> {
              context.journal().recordNewFile(location);
              written.add(location);
            });
    TableMetadata moved = new PreparedCommit(snapshot, updates, receipt).applyTo(head.metadata());
    List<CommitReceipt.BranchMove> moves =
        work.branches().keySet().stream()
            .map(
                name ->
                    new CommitReceipt.BranchMove(
                        requireNonNull(head.refs().get(name)).snapshotId(),
                        moved.ref(name).snapshotId()))
            .distinct()
            .toList();
    return new PreparedCommit(snapshot, updates, receipt.withBranchMoves(moves, written));
  }

  PreparedCommit carrying(CarriedStatistics statistics) {
    return new PreparedCommit(
        snapshot,
        Stream.concat(furtherUpdates.stream(), statistics.updates().stream()).toList(),
        receipt.withBranchMoves(receipt.branchMoves(), statistics.files()));
  }

  boolean carriesPartitionStatistics() {
    return furtherUpdates.stream()
        .anyMatch(MetadataUpdate.SetPartitionStatistics.class::isInstance);
  }

  boolean carriesStatistics() {
    return furtherUpdates.stream()
        .anyMatch(
            update ->
                update instanceof MetadataUpdate.SetStatistics
                    || update instanceof MetadataUpdate.SetPartitionStatistics);
  }

  /** Iceberg's client takes a commit's changes from the metadata that it has just loaded. */
  TableMetadata applyTo(TableMetadata base) {
    TableMetadata.Builder updated =
        TableMetadata.buildFrom(base).setBranchSnapshot(snapshot, SnapshotRef.MAIN_BRANCH);
    furtherUpdates.forEach(update -> update.applyTo(updated));
    return updated.build();
  }

  private static CommitReceipt receipt(
      SnapshotProposal.Draft draft, FrozenTable head, Instant now) {
    Snapshot snapshot = draft.snapshot();
    List<String> files = new ArrayList<>(List.of(snapshot.manifestListLocation()));
    snapshot.allManifests(head.io()).stream()
        .filter(manifest -> Objects.equals(manifest.snapshotId(), snapshot.snapshotId()))
        .forEach(manifest -> files.add(manifest.path()));
    draft.edit().added().forEach(file -> files.add(file.location()));
    draft.moves().forEach(move -> files.add(move.rowMap()));
    return new CommitReceipt(
        head.uuid().toString(),
        snapshot.snapshotId(),
        snapshot.parentId(),
        snapshot.sequenceNumber(),
        now,
        draft.effect(),
        draft.moves(),
        List.of(),
        draft.staged(),
        files,
        Totals.of(draft.edit().removed()),
        Totals.of(draft.edit().added()),
        draft.carriedOver());
  }
}
