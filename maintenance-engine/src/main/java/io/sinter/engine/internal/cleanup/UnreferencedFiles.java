package io.sinter.engine.internal.cleanup;

import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.ownership.DeletionProtection;
import io.sinter.engine.internal.ownership.FileNamePatterns;
import io.sinter.engine.internal.ownership.FileProvenance;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.reachable.TableFolders;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import io.sinter.engine.internal.storage.StorageRoots;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** The files in a table's folders that no snapshot needs, however young they are. */
public final class UnreferencedFiles {
  private final List<FileInfo> inStandardFolders = new ArrayList<>();
  private final List<FileInfo> inOtherFolders = new ArrayList<>();
  private final ReachableFiles live;

  /** Lists the table's folders, if its storage can list. {@code wanted} gets canonical paths. */
  public UnreferencedFiles(JobContext context, FrozenTable head, Predicate<String> wanted) {
    this.live = ReachableFiles.empty(head, context.progress()::checkpoint).add(head.metadata());
    if (!(head.io() instanceof SupportsPrefixOperations)
        || Locations.isInS3Tables(head.location())) {
      return;
    }
    DeletionProtection protection = context.cleanup().protection().forPlanning();
    FileProvenance provenance = new FileProvenance(head, protection.references().folderHistory());
    LongSet seen = new LongOpenHashSet();
    for (String folder : foldersToList(head, protection)) {
      DeletableLocations own =
          new DeletableLocations(Locations.canonical(folder), protection.neighbours());
      RemoveOrphansJob.list(
          context,
          folder,
          file -> {
            String path = Locations.canonical(file.location());
            boolean standard = provenance.isInStandardFolder(path);
            if (seen.size() < OrphanScan.MAX_CANDIDATES
                && !live.contains(path)
                && (standard || FileNamePatterns.hasTableFormat(path))
                && own.nestedOwnerOf(path).isEmpty()
                && mayHoldRows(file)
                && wanted.test(path)
                && seen.add(Locations.hash(path))) {
              (standard ? inStandardFolders : inOtherFolders).add(file);
            }
          });
    }
    // A writer may have committed some of them meanwhile.
    live.add(FrozenTable.reload(context.table()).metadata());
    inStandardFolders.removeIf(file -> isNeeded(file.location()));
    inOtherFolders.removeIf(file -> isNeeded(file.location()));
    Set<String> ofOtherTables =
        protection
            .references()
            .tablesReferencing(inOtherFolders.stream().map(FileInfo::location).toList())
            .keySet();
    inOtherFolders.removeIf(file -> ofOtherTables.contains(file.location()));
  }

  public List<FileInfo> inStandardFolders() {
    return inStandardFolders;
  }

  /** Those in a table's file formats that lie where orphan removal deletes nothing. */
  public List<FileInfo> inOtherFolders() {
    return inOtherFolders;
  }

  public boolean isNeeded(String location) {
    return live.contains(Locations.canonical(location));
  }

  /** Its location, and the folders outside it that it writes to and no other table has. */
  private static List<String> foldersToList(FrozenTable head, DeletionProtection protection) {
    String location = Locations.canonical(head.location());
    Stream<String> outside =
        TableFolders.currentFolders(head.location(), head.properties()).stream()
            .skip(1)
            .filter(folder -> !Locations.isWithin(Locations.canonical(folder), location))
            .filter(folder -> StorageRoots.allows(head.io(), folder))
            .filter(
                folder ->
                    protection.neighbours().stream()
                        .flatMap(other -> other.folders().stream())
                        .noneMatch(theirs -> overlap(folder, theirs)));
    return Stream.concat(Stream.of(head.location()), outside).distinct().toList();
  }

  private static boolean overlap(String one, String other) {
    String first = Locations.resolved(one);
    String second = Locations.resolved(other);
    return Locations.isWithin(first, second) || Locations.isWithin(second, first);
  }

  /** Folder markers are empty, and Hadoop keeps checksums under names with a leading dot. */
  private static boolean mayHoldRows(FileInfo file) {
    String name = Locations.name(file.location());
    return file.size() > 0 && !name.startsWith(".") && !name.equals("version-hint.text");
  }
}
