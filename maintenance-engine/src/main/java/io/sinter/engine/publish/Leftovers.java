package io.sinter.engine.publish;

import io.sinter.engine.reach.ReachableFiles;
import io.sinter.engine.rewrite.Staged;
import io.sinter.engine.storage.FrozenTable;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.SupportsBulkOperations;

/** Removes the files that a run wrote and no commit took. */
public final class Leftovers {
  private Leftovers() {}

  /** For a run that has itself seen the outcome of each of its commits. */
  public static void remove(FrozenTable table, Journal journal) {
    delete(table, journal, journal.unused());
  }

  /**
   * For a run that was cut off, or that left a receipt open. The table itself has the last word on
   * each file, in case the journal was restored from a backup. A table with {@code
   * gc.enabled=false} may have history that its metadata does not show, so it keeps them all, as
   * does one that is known to.
   */
  public static void removeAfterChecking(FrozenTable table, Journal journal) {
    List<String> unused = journal.unused();
    if (unused.isEmpty()) {
      return;
    }
    boolean mayDelete =
        table
                .metadata()
                .propertyAsBoolean(TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT)
            && VisibleHistory.of(table).showsAllNeededFiles();
    Set<String> kept = mayDelete ? ReachableFiles.among(table, unused) : Set.copyOf(unused);
    journal.forget(kept);
    delete(table, journal, unused.stream().filter(location -> !kept.contains(location)).toList());
  }

  /**
   * Gives up the pending work of an earlier try if a file of it is gone, as after a removal of
   * orphans, or is in the table already, as when the journal was restored from a backup.
   */
  public static void dropUnsound(FrozenTable table, Journal journal) {
    List<Staged> pending = journal.pending();
    List<String> files = pending.stream().flatMap(work -> work.files().stream()).toList();
    if (files.isEmpty()) {
      return;
    }
    Set<String> taken = ReachableFiles.among(table, files);
    for (Staged work : pending) {
      if (work.files().stream()
          .anyMatch(file -> taken.contains(file) || !table.io().newInputFile(file).exists())) {
        journal.drop(work);
      }
    }
  }

  private static void delete(Table table, Journal journal, List<String> locations) {
    if (locations.isEmpty()) {
      return;
    }
    if (table.io() instanceof SupportsBulkOperations bulk) {
      bulk.deleteFiles(locations);
    } else {
      locations.forEach(table.io()::deleteFile);
    }
    journal.forget(locations);
  }
}
