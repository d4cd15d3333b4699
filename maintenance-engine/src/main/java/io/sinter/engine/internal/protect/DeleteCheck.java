package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.files.StaleEqualityDeletes;
import io.sinter.engine.internal.publish.CompactReceipt;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * Finds deletes that the catalog would accept and readers would then ignore: position deletes on a
 * file that is gone, a second vector for one file, and equality deletes that miss rewritten rows.
 *
 * <p>Each snapshot is held against its own parent. The catalog takes it only on that parent, so the
 * finding stays true whatever else is committed meanwhile.
 */
final class DeleteCheck {
  /**
   * What the check found.
   *
   * @param deletesFromExisting whether it deletes by position in files that it did not add itself
   * @param replacedFile a file that Sinter rewrote and on which it deletes; it must not land as it
   *     is
   */
  record Result(boolean deletesFromExisting, @Nullable String replacedFile) {}

  private final SnapshotFilesCache fileCache;
  private final ProtectedTable maintained;
  private boolean deletesFromExisting;
  private @Nullable String replacedFile;

  private DeleteCheck(SnapshotFilesCache fileCache, ProtectedTable maintained) {
    this.fileCache = fileCache;
    this.maintained = maintained;
  }

  /** Any exception but a conflict means that the commit could not be checked. */
  static Result check(
      CommitRequest commit,
      FrozenTable stored,
      SnapshotFilesCache fileCache,
      ProtectedTable maintained)
      throws CommitConflictException {
    DeleteCheck check = new DeleteCheck(fileCache, maintained);
    ParsedCommit parsed = ParsedCommit.read(commit, stored, fileCache);
    for (ParsedCommit.Step step : parsed.steps()) {
      check.check(parsed.table(), step);
    }
    return new Result(check.deletesFromExisting, check.replacedFile);
  }

  private void check(FrozenTable table, ParsedCommit.Step step) throws CommitConflictException {
    SnapshotDiff change = step.change();
    Set<String> own = change.addedData().keySet();
    Set<String> existing = new LinkedHashSet<>();
    Set<String> vectors = new HashSet<>();
    for (DeleteFile deletes : change.addedPositionDeletes()) {
      for (String target : fileCache.deletedRowsByFile(table, deletes).keySet()) {
        if (ContentFileUtil.isDV(deletes) && !vectors.add(target)) {
          throw duplicateVector(target);
        }
        if (!own.contains(target)) {
          existing.add(target);
        }
      }
    }
    // What a compaction deletes is deleted already.
    boolean changesRows = !step.snapshot().hasOperation(DataOperations.REPLACE);
    deletesFromExisting |= changesRows && !existing.isEmpty();
    SnapshotFiles base = step.base();
    if (base == null) {
      // No branch is at an expired snapshot, so this can only land by a rebase, which checks it.
      return;
    }
    Optional<String> stale = StaleEqualityDeletes.findProblem(base, change.addedEqualityDeletes());
    if (changesRows && stale.isPresent()) {
      throw new CommitConflictException(
          "its equality delete "
              + stale.get()
              + ". Restart its writer, so that it uses the table's current spec and schema");
    }
    Set<FileId> removed = FileId.of(change.removed());
    SnapshotFiles named = base.select(existing);
    List<String> gone = new ArrayList<>();
    for (String target : existing) {
      DataFile file = named.dataFile(target).orElse(null);
      if (file == null) {
        gone.add(target);
      } else if (vectors.contains(target) && keepsVector(named, file, removed)) {
        throw duplicateVector(target);
      }
    }
    if (changesRows && !gone.isEmpty()) {
      RowPositionResolver resolver = new RowPositionResolver(base, receipts());
      for (String target : gone) {
        if (resolver.needsRemapping(target)) {
          replacedFile = target;
        }
      }
    }
  }

  /** The file is known to be gone, so the commit must not pass as one that cannot be checked. */
  private List<CompactReceipt> receipts() {
    try {
      return maintained.receipts();
    } catch (RuntimeException e) {
      return List.of();
    }
  }

  private static boolean keepsVector(SnapshotFiles base, DataFile file, Set<FileId> removed) {
    return base.deletes().positionDeletesOf(file).stream()
        .anyMatch(
            deletes -> ContentFileUtil.isDV(deletes) && !removed.contains(FileId.of(deletes)));
  }

  private static CommitConflictException duplicateVector(String target) {
    return new CommitConflictException("it gives " + target + " a second deletion vector");
  }
}
