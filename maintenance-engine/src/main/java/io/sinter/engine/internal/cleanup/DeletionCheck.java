package io.sinter.engine.internal.cleanup;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.ownership.DeletionProtection;
import io.sinter.engine.internal.ownership.FileNamePatterns;
import io.sinter.engine.internal.ownership.FileProvenance;
import io.sinter.engine.internal.plan.UnsupportedFeatures;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.VisibleHistory;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.reachable.TableFolders;
import io.sinter.engine.internal.storage.BulkDeletion;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import io.sinter.engine.internal.storage.Parallel;
import io.sinter.engine.internal.storage.StorageRoots;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.TableProperties;

/** The test that each file passes twice: when a job picks it, and just before it is deleted. */
final class DeletionCheck {
  static final String GC_DISABLED =
      "The table has gc.enabled=false, so its files may belong to another table, and Sinter deletes none. If they are all its own, set gc.enabled to true.";

  /** Checking a file takes more memory than naming it. */
  private static final int PAGE = 50_000;

  private static final String HIDDEN_HISTORY =
      "The catalog shows only the newest snapshot, so Sinter cannot tell which files its history needs, and deletes none. Use the catalog's own garbage collection.";

  /**
   * The files that may go, and those that may not, by the reason.
   *
   * @param problem why none of them may go yet
   */
  record Verdict(
      List<SizedFile> free, Map<String, List<SizedFile>> spared, Optional<String> problem) {
    List<String> warnings() {
      List<String> lines = new ArrayList<>();
      spared.forEach(
          (why, files) -> lines.add("Leaving " + Units.describe(files) + " because " + why + "."));
      problem.ifPresent(lines::add);
      return lines;
    }
  }

  private final FrozenTable table;
  private final DeletionProtection protection;
  private final FileProvenance provenance;
  private final ReachableFiles live;
  private final Set<String> claimed;
  private final Map<String, String> reals = new ConcurrentHashMap<>();
  private final Map<String, DeletableLocations> deletableByFolder = new ConcurrentHashMap<>();
  private final Map<String, Optional<OtherTableFormats.Found>> formats = new ConcurrentHashMap<>();

  DeletionCheck(FrozenTable table, DeletionProtection protection, ReachableFiles live) {
    this.table = table;
    this.protection = protection;
    this.provenance =
        new FileProvenance(table, protection.references().folderHistory(), protection.warehouses());
    this.live = live;
    this.claimed =
        protection.claimed().stream().map(Locations::canonical).collect(Collectors.toSet());
  }

  /** Why none of the table's files may be deleted. */
  static Optional<String> whyNoDeletion(FrozenTable table) {
    if (!VisibleHistory.of(table).showsAllNeededFiles()) {
      return Optional.of(HIDDEN_HISTORY);
    } else if (!table.isGcEnabled()) {
      return Optional.of(GC_DISABLED);
    }
    return UnsupportedFeatures.whyNotWritable(table)
        .or(
            () ->
                OtherTableFormats.detect(table.io(), table.location())
                    .map(
                        other ->
                            "%s also manages the table's location %s, so no file there is deleted. If the table no longer uses %1$s, remove the %1$s log."
                                .formatted(other.format(), other.folder())));
  }

  Verdict check(List<SizedFile> files) {
    Map<String, List<SizedFile>> spared = new TreeMap<>();
    List<SizedFile> free = new ArrayList<>();
    for (int from = 0; from < files.size(); from += PAGE) {
      free.addAll(sift(files.subList(from, Math.min(files.size(), from + PAGE)), spared));
    }
    return new Verdict(
        free, spared, free.isEmpty() ? Optional.empty() : protection.references().whyIncomplete());
  }

  /** Gives those that may go, and adds the others to {@code spared}. */
  private List<SizedFile> sift(List<SizedFile> files, Map<String, List<SizedFile>> spared) {
    List<Optional<String>> reasons = Parallel.map(files, this::whyKeep);
    List<SizedFile> free = new ArrayList<>();
    for (int index = 0; index < files.size(); index++) {
      reasons
          .get(index)
          .map(reason -> spared.computeIfAbsent(reason, key -> new ArrayList<>()))
          .orElse(free)
          .add(files.get(index));
    }
    Map<String, List<TableFolders>> named =
        protection.references().tablesReferencing(free.stream().map(SizedFile::location).toList());
    for (SizedFile file : free) {
      List<TableFolders> others = named.get(file.location());
      if (others != null) {
        spared
            .computeIfAbsent(others.get(0).owner() + " needs them", key -> new ArrayList<>())
            .add(file);
      }
    }
    free.removeIf(file -> named.containsKey(file.location()));
    return free;
  }

  /** In words that follow "because". */
  private Optional<String> whyKeep(SizedFile sized) {
    String file = sized.location();
    String path = Locations.canonical(file);
    if (live.contains(path)) {
      return Optional.of("the table needs them");
    } else if (claimed.contains(path)) {
      return Optional.of("a run or a writer's rebase may need them");
    } else if (!StorageRoots.allows(table.io(), file)) {
      return Optional.of("they are outside the catalog's storage-roots");
    }
    String folder = provenance.folderOf(path).orElse(null);
    // On local disk, a link can lead out of a folder.
    if (folder == null || !Locations.isWithin(realPath(Locations.parent(path)), realPath(folder))) {
      return Optional.of("they are outside the table's locations");
    } else if (live.hasSameNameElsewhere(path)) {
      return Optional.of(
          "the table references files with the same names at another path, which may be an alias");
    }
    Optional<String> forbidden = BulkDeletion.whyForbidden(table.io(), file);
    if (forbidden.isPresent()) {
      return forbidden;
    }
    return deletableByFolder
        .computeIfAbsent(folder, key -> new DeletableLocations(folder, protection.neighbours()))
        .nestedOwnerOf(path)
        .or(() -> otherFormat(file, folder).map(OtherTableFormats.Found::owner))
        .map(owner -> "they are in a location of " + owner)
        .or(
            () ->
                provenance.wasWrittenByTable(sized)
                    ? Optional.empty()
                    : Optional.of("nothing shows that the table wrote them"));
  }

  private String realPath(String folder) {
    return folder.startsWith("file:") ? reals.computeIfAbsent(folder, Locations::realPath) : folder;
  }

  /** Looks into the folders above a file that may be imported, up to {@code folder}. */
  private Optional<OtherTableFormats.Found> otherFormat(String file, String folder) {
    if (FileNamePatterns.isFromIcebergWriter(file)
        || (provenance.isInStandardFolder(Locations.canonical(file))
            && !table.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING))) {
      return Optional.empty();
    }
    return Stream.iterate(
            Locations.parent(file),
            above -> !above.isEmpty() && Locations.isWithin(Locations.canonical(above), folder),
            Locations::parent)
        .filter(
            above -> !Locations.name(above).contains("=") && StorageRoots.allows(table.io(), above))
        .map(
            above ->
                formats.computeIfAbsent(above, key -> OtherTableFormats.detect(table.io(), above)))
        .flatMap(Optional::stream)
        .findFirst();
  }
}
