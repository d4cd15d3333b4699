package io.sinter.engine.internal.cleanup;

import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.ownership.DeletionProtection;
import io.sinter.engine.internal.ownership.FileProvenance;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** The files in a table's standard folders that no snapshot needs, however young they are. */
public final class UnreferencedFiles {
  private final List<FileInfo> found = new ArrayList<>();
  private final ReachableFiles live;

  /** Lists the table's location, if its storage can list. {@code wanted} gets canonical paths. */
  public UnreferencedFiles(JobContext context, FrozenTable head, Predicate<String> wanted) {
    this.live = ReachableFiles.empty(head, context.progress()::checkpoint).add(head.metadata());
    if (!(head.io() instanceof SupportsPrefixOperations)
        || Locations.isInS3Tables(head.location())) {
      return;
    }
    DeletionProtection protection = context.cleanup().protection().forPlanning();
    DeletableLocations own =
        new DeletableLocations(Locations.canonical(head.location()), protection.neighbours());
    FileProvenance provenance = new FileProvenance(head, protection.references().folderHistory());
    RemoveOrphansJob.list(
        context,
        head.location(),
        file -> {
          String path = Locations.canonical(file.location());
          if (found.size() < OrphanScan.MAX_CANDIDATES
              && !live.contains(path)
              && provenance.isInStandardFolder(path)
              && own.nestedOwnerOf(path).isEmpty()
              && mayHoldRows(file)
              && wanted.test(path)) {
            found.add(file);
          }
        });
    // A writer may have committed some of them meanwhile.
    live.add(FrozenTable.reload(context.table()).metadata());
    found.removeIf(file -> isNeeded(file.location()));
  }

  public List<FileInfo> all() {
    return found;
  }

  public boolean isNeeded(String location) {
    return live.contains(Locations.canonical(location));
  }

  /** Folder markers are empty, and Hadoop keeps checksums under names with a leading dot. */
  private static boolean mayHoldRows(FileInfo file) {
    String name = Locations.name(file.location());
    return file.size() > 0 && !name.startsWith(".") && !name.equals("version-hint.text");
  }
}
