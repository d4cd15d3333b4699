package io.sinter.engine.internal.publish;

import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.BulkDeletion;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Table;

/** Removes the files that a run wrote and no commit took. */
public final class UncommittedFileCleaner {
  private UncommittedFileCleaner() {}

  /** For a run that has itself seen the outcome of each of its commits. */
  public static void clean(FrozenTable table, RunJournal journal) {
    delete(table, journal, journal.unusedFiles());
  }

  /**
   * For a run that was cut off, or that left a receipt open. The table itself has the last word on
   * each file, in case the journal was restored from a backup. A table with {@code
   * gc.enabled=false} may have history that its metadata does not show, so it keeps them all, as
   * does one that is known to.
   */
  public static void cleanAfterCheckingTable(FrozenTable table, RunJournal journal) {
    List<String> unused = journal.unusedFiles();
    if (unused.isEmpty()) {
      return;
    }
    boolean mayDelete = table.isGcEnabled() && VisibleHistory.of(table).showsAllNeededFiles();
    Set<String> kept =
        mayDelete ? ReachableFiles.filterReachable(table, unused) : Set.copyOf(unused);
    journal.forgetFiles(kept);
    delete(table, journal, unused.stream().filter(location -> !kept.contains(location)).toList());
  }

  /**
   * Gives up the pending work of an earlier try if a file of it is gone, as after a removal of
   * orphans, or is in the table already, as when the journal was restored from a backup.
   */
  public static void dropInvalidWork(FrozenTable table, RunJournal journal) {
    List<StagedWork> pending = journal.pending();
    List<String> files = pending.stream().flatMap(work -> work.files().stream()).toList();
    if (files.isEmpty()) {
      return;
    }
    Set<String> taken = ReachableFiles.filterReachable(table, files);
    for (StagedWork work : pending) {
      if (work.files().stream()
          .anyMatch(file -> taken.contains(file) || !table.io().newInputFile(file).exists())) {
        journal.drop(work);
      }
    }
  }

  /** Where no client may delete, the journal would otherwise keep the files for ever. */
  private static void delete(Table table, RunJournal journal, List<String> locations) {
    if (locations.isEmpty()) {
      return;
    }
    List<String> deletable =
        locations.stream()
            .filter(location -> BulkDeletion.whyForbidden(table.io(), location).isEmpty())
            .toList();
    BulkDeletion.delete(table.io(), deletable).throwIfFailed();
    journal.forgetFiles(locations);
  }
}
