package io.sinter.engine.internal.protect;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.files.AddedDeletes;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.files.StaleEqualityDeletes;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.LoadedTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The part of a client's commit that concerns one maintained table. */
final class TableCommitAttempt {
  private static final Logger LOG = LoggerFactory.getLogger(TableCommitAttempt.class);

  final CommitRequest commit;
  final ProtectedTable table;
  final String writer;

  private final List<ClientExchange.Part> parts;
  private final Supplier<FileIO> storage;
  private final SnapshotFilesCache fileCache;
  private final List<String> written = Collections.synchronizedList(new ArrayList<>());
  private DeleteCheck.Result result = new DeleteCheck.Result(false, null);
  private boolean deletesByPosition;
  private @Nullable TableRebase last;
  private boolean racesOtherWriters;

  /** The first snapshot of each part that Sinter has sent in any form but the client's own. */
  private final Set<Long> sentRebased = new HashSet<>();

  TableCommitAttempt(
      CommitRequest commit,
      List<ClientExchange.Part> parts,
      ProtectedTable table,
      Supplier<FileIO> storage,
      SnapshotFilesCache fileCache) {
    this.commit = commit;
    this.parts = parts;
    this.table = table;
    this.storage = storage;
    this.fileCache = fileCache;
    this.deletesByPosition =
        commit.snapshots().stream().anyMatch(ClientSnapshot::mayAddPositionDeletes);
    this.writer = parts.get(0).writer();
  }

  boolean needsDeleteCheck() {
    return commit.snapshots().stream().anyMatch(ClientSnapshot::mayAddDeletes);
  }

  /** By its manifests as far as they were read, and else by its summaries. */
  boolean deletesByPosition() {
    return deletesByPosition;
  }

  /**
   * Whether a loaded table holds one of the commit's snapshots, or did before it went out of sight.
   */
  boolean isCommittedIn(LoadedTable loaded) {
    Set<Long> ids = new HashSet<>(commit.snapshotIds());
    List<LoadedTable.SnapshotLink> shown = loaded.snapshots();
    if (shown.stream().anyMatch(one -> ids.contains(one.id()) || ids.contains(one.parentId()))) {
      return true;
    }
    // Nessie shows only the head, with no parent, so one of Sinter's snapshots can hide the
    // client's.
    return shown.size() == 1
        && shown.get(0).parentId() == null
        && !commit.assertedRefs().containsValue(Optional.of(shown.get(0).id()))
        && wasFollowedBySinter(ids);
  }

  /**
   * Whether it starts a branch at a snapshot that only Sinter may have superseded. The catalog
   * would accept that, and the branch could then never be fast-forwarded to.
   */
  boolean mayStartBranchBehindMain() {
    Set<Long> bases = new HashSet<>();
    for (CommitRequest.Tip tip : commit.tips()) {
      // A snapshot with a sequence number is stale in that case, and is rebased once it is
      // rejected.
      if (!tip.name().equals(SnapshotRef.MAIN_BRANCH)
          && tip.baseId() != null
          && !commit.continues(tip)
          && tip.snapshots().stream().allMatch(snapshot -> snapshot.sequenceNumber() == 0)) {
        bases.add(tip.baseId());
      }
    }
    return wasFollowedBySinter(bases);
  }

  private boolean wasFollowedBySinter(Set<Long> snapshots) {
    try {
      return !snapshots.isEmpty()
          && table.receipts().stream().anyMatch(receipt -> snapshots.contains(receipt.parentId()));
    } catch (RuntimeException e) {
      LOG.warn("Cannot read the commit records of {}: {}", commit.table(), Causes.describe(e));
      return false;
    }
  }

  void checkDeletes(LoadedTable loaded) throws CommitConflictException {
    FrozenTable stored = parse(loaded);
    if (!deletesByPosition) {
      // Most upserts end here, without a look at the table's own files.
      FrozenTable changed = commit.applyMetadataUpdates(stored);
      List<DeleteFile> deletes = addedDeletes(changed, new ClientFileCheck(stored));
      deletesByPosition = !deletes.stream().allMatch(DeleteIndex::isEquality);
      if (!deletesByPosition
          && deletes.stream().noneMatch(file -> StaleEqualityDeletes.isOutdated(changed, file))) {
        return;
      }
    }
    result = DeleteCheck.check(commit, stored, fileCache, table);
  }

  /** A file that was compacted, and on which the commit must not land as it is. */
  @Nullable String replacedFile() {
    return result.replacedFile();
  }

  /** The commit for the loaded table, which is the client's own if a rebase would not help. */
  CommitRequest rebase(LoadedTable loaded) throws CommitConflictException {
    last = null;
    TableRebase rebase = new TableRebase(table, parse(loaded), fileCache, written::add);
    last = rebase;
    CommitRequest moved =
        parts.size() > 1 ? rebase.ofBatch(parts) : rebase.of(parts.get(0), replacedFile() != null);
    racesOtherWriters |= rebase.racesOtherWriters;
    rebase.changed.stream()
        .flatMap(part -> part.snapshotIds().stream().limit(1))
        .filter(sentRebased::add)
        .forEach(table::markRebased);
    return moved;
  }

  boolean racesOtherWriters() {
    return racesOtherWriters;
  }

  /** Deletes what the last rebase wrote. Its commit must be known not to have landed. */
  void deleteRebasedFiles() {
    for (String location : written) {
      try {
        table.io().deleteFile(location);
      } catch (RuntimeException e) {
        LOG.debug("Leaving {} to orphan removal: {}", location, Causes.describe(e));
      }
    }
    written.clear();
  }

  /** Leaves the last rebase's files to orphan removal, which knows if the table needs them. */
  void abandonRebasedFiles() {
    written.clear();
  }

  /** Whether Sinter may have landed this commit, in this request or in an earlier one. */
  boolean wasSentRebased() {
    return firstSnapshots().anyMatch(table::wasRebased);
  }

  void markInDoubt() {
    firstSnapshots()
        .filter(id -> parts.size() == 1 || sentRebased.contains(id))
        .forEach(table::markInDoubt);
  }

  boolean isInDoubt() {
    return firstSnapshots().anyMatch(table::isInDoubt);
  }

  private Stream<Long> firstSnapshots() {
    return parts.stream().flatMap(part -> part.commit().snapshotIds().stream().limit(1));
  }

  void countSuccess() {
    TableRebase rebase = requireNonNull(last);
    for (int part = 0; part < rebase.rebasedParts; part++) {
      table.count(CommitEvent.REBASED);
    }
    if (rebase.strandsBranch) {
      table.count(CommitEvent.CONFLICT_FROM_MAINTENANCE);
    }
  }

  void countRejection() {
    if (replacedFile() != null) {
      table.count(CommitEvent.REJECTED_BY_CHECK);
    }
    if (last != null && last.staleByMaintenance) {
      table.count(CommitEvent.CONFLICT_FROM_MAINTENANCE);
    }
  }

  /** Whether its writer validates against the table's files, and so fails if they move. */
  boolean isRowLevel() {
    List<ClientSnapshot> onMain = commit.snapshotsOnMain();
    return !onMain.isEmpty()
        && (result.deletesFromExisting()
            || onMain.stream()
                .anyMatch(one -> one.removesData() || one.compactsData() || one.matchedNoRows()));
  }

  /**
   * The caller of a metadata-only delete goes on to read the head's summary as its own, and a
   * compactor may have further groups to commit.
   */
  boolean allowsPiggyback() {
    ClientSnapshot last = commit.snapshotsOnMain().get(0);
    return !last.isMetadataOnlyDelete() && !last.compactsData();
  }

  private List<DeleteFile> addedDeletes(FrozenTable changed, ClientFileCheck files) {
    List<DeleteFile> deletes = new ArrayList<>();
    for (ClientSnapshot snapshot : commit.snapshots()) {
      if (snapshot.mayAddDeletes()) {
        Snapshot parsed = snapshot.parse();
        files.checkManifestList(parsed);
        deletes.addAll(AddedDeletes.read(changed, parsed, files::check, files::countEntry));
      }
    }
    return deletes;
  }

  private FrozenTable parse(LoadedTable loaded) {
    return new FrozenTable(commit.table().toString(), loaded.metadata(), new LazyFileIO(storage));
  }
}
