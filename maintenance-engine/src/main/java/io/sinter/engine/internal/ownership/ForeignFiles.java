package io.sinter.engine.internal.ownership;

import io.sinter.engine.internal.reachable.TableFolders;
import io.sinter.engine.internal.rewrite.FileOwnership;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import io.sinter.engine.internal.storage.StorageRoots;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.Table;

/**
 * Finds the files that a table names and Sinter must not read for it. Sinter can read more than the
 * table's owner, and a rewrite would copy another table's rows to where the owner can.
 */
public final class ForeignFiles implements FileOwnership {
  private final CleanupContext.ProtectionSource source;
  private final Predicate<Table> mayShareItsFolders;

  /** Where nothing is known of the other tables until the catalogs are asked. */
  public ForeignFiles(CleanupContext.ProtectionSource source) {
    this(source, table -> !FileNamePatterns.hasGeneratedLocation(table));
  }

  /**
   * {@code mayShareItsFolders} tells cheaply whether another table may live in a table's location.
   */
  public ForeignFiles(CleanupContext.ProtectionSource source, Predicate<Table> mayShareItsFolders) {
    this.source = source;
    this.mayShareItsFolders = mayShareItsFolders;
  }

  @Override
  public Map<String, String> findForeignFiles(FrozenTable table, Collection<String> files) {
    List<String> pointedAt =
        TableFolders.currentFolders(table.location(), table.properties()).stream()
            .skip(1)
            .map(Locations::canonical)
            .toList();
    FileProvenance own = new FileProvenance(table, FolderHistory.NONE);
    String location = Locations.canonical(table.location());
    String realLocation = Locations.realPath(location);
    boolean keepsToItself =
        !files.isEmpty()
            && pointedAt.stream().allMatch(own::isInStandardFolder)
            && !mayShareItsFolders.test(table);
    Map<String, String> reasons = new HashMap<>();
    List<String> questioned = new ArrayList<>();
    boolean leavesItsFolder = false;
    for (String file : files) {
      String path = Locations.canonical(file);
      if (!StorageRoots.allows(table.io(), file)) {
        reasons.put(
            file,
            "it is outside the catalog's storage roots. An admin can add its directory to storage-roots");
      } else if (!keepsToItself
          || !own.isInStandardFolder(path)
          || !Locations.realPath(path).equals(realLocation + path.substring(location.length()))) {
        questioned.add(file);
        leavesItsFolder |=
            pointedAt.isEmpty()
                ? !own.isInStandardFolder(path)
                : pointedAt.stream().noneMatch(folder -> Locations.isWithin(path, folder));
      }
    }
    if (!questioned.isEmpty()) {
      DeletionProtection protection = leavesItsFolder ? source.forDeleting() : source.forPlanning();
      reasons.putAll(ownedByOthers(table, questioned, protection));
    }
    return reasons;
  }

  private static Map<String, String> ownedByOthers(
      FrozenTable table, List<String> files, DeletionProtection protection) {
    FileProvenance provenance = new FileProvenance(table, protection.references().folderHistory());
    Map<String, List<TableFolders>> named = protection.references().tablesReferencing(files);
    List<TableFolders> unread = protection.references().unreadableTables();
    Map<String, String> byLocation = new HashMap<>();
    Map<String, String> byAnyFolder = new HashMap<>();
    for (TableFolders other : protection.neighbours()) {
      byLocation.put(Locations.resolved(other.folders().get(0)), other.owner());
      other.folders().forEach(folder -> byAnyFolder.put(Locations.resolved(folder), other.owner()));
    }
    Map<String, String> reasons = new HashMap<>();
    for (String file : files) {
      String real = Locations.resolved(file);
      boolean imported =
          provenance
              .folderOf(Locations.canonical(file))
              .filter(folder -> Locations.isWithin(real, Locations.realPath(folder)))
              .isEmpty();
      // Such a file is no ordinary import, wherever it lies. A data path can be a whole bucket,
      // which also holds files that are no table's.
      boolean ofATable = FileNamePatterns.isFromIcebergWriter(real);
      Stream.concat(
              named.getOrDefault(file, List.of()).stream()
                  .filter(other -> other.contains(real) || (imported && ofATable))
                  .map(other -> "it belongs to " + other.owner()),
              Stream.concat(
                      unread.stream()
                          .filter(other -> other.contains(real))
                          .map(TableFolders::owner),
                      Stream.iterate(
                              real, folder -> imported && !folder.isEmpty(), Locations::parent)
                          .map((ofATable ? byAnyFolder : byLocation)::get)
                          .filter(Objects::nonNull))
                  .map(owner -> "it is in a location of " + owner))
          .findFirst()
          .ifPresent(
              reason ->
                  reasons.put(
                      file, reason + ", and Sinter does not copy data from one table to another"));
    }
    return reasons;
  }
}
