package io.sinter.engine.cleanup;

import io.sinter.engine.plan.Obstacles;
import io.sinter.engine.publish.VisibleHistory;
import io.sinter.engine.reach.Footprint;
import io.sinter.engine.reach.ReachableFiles;
import io.sinter.engine.reach.SizedFile;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.Locations;
import io.sinter.engine.storage.Parallel;
import io.sinter.engine.storage.StorageRoots;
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
final class Safeguard {
  static final String GC_DISABLED =
      "The table has gc.enabled=false, so its files may be another's, and none is deleted.";

  private static final String HIDDEN_HISTORY =
      "The catalog shows only the newest snapshot, so Sinter cannot tell which files its history needs, and deletes none. Use the catalog's own garbage collection.";

  /**
   * The files that may go, and those that may not, by the reason.
   *
   * @param doubt why none of them may go yet
   */
  record Verdict(
      List<SizedFile> free, Map<String, List<SizedFile>> spared, Optional<String> doubt) {
    List<String> warnings() {
      return Stream.concat(
              spared.entrySet().stream()
                  .map(
                      files ->
                          "Leaving %s because %s."
                              .formatted(SizedFile.describe(files.getValue()), files.getKey())),
              doubt.stream())
          .toList();
    }
  }

  private final FrozenTable table;
  private final Protection protection;
  private final Provenance provenance;
  private final ReachableFiles live;
  private final Set<String> claimed;
  private final Map<String, String> reals = new ConcurrentHashMap<>();
  private final Map<String, Territory> territories = new ConcurrentHashMap<>();
  private final Map<String, Optional<OtherFormats.Found>> formats = new ConcurrentHashMap<>();

  Safeguard(FrozenTable table, Protection protection, ReachableFiles live) {
    this.table = table;
    this.protection = protection;
    this.provenance =
        new Provenance(table, protection.references().history(), protection.warehouses());
    this.live = live;
    this.claimed =
        protection.claimed().stream().map(Locations::canonical).collect(Collectors.toSet());
  }

  /** As in Iceberg, any value but "true" turns deletion off. */
  static boolean mayDelete(FrozenTable table) {
    return table
        .metadata()
        .propertyAsBoolean(TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
  }

  /** Why none of the table's files may be deleted. */
  static Optional<String> obstacle(FrozenTable table) {
    if (!VisibleHistory.of(table).showsAllNeededFiles()) {
      return Optional.of(HIDDEN_HISTORY);
    } else if (!mayDelete(table)) {
      return Optional.of(GC_DISABLED);
    }
    return Obstacles.toWriting(table)
        .or(
            () ->
                OtherFormats.in(table.io(), table.location())
                    .map(
                        other ->
                            "%s also manages the table's location %s, so no file there is deleted. If the table has left %1$s for good, remove that log."
                                .formatted(other.format(), other.folder())));
  }

  Verdict judge(List<SizedFile> files) {
    Map<String, List<SizedFile>> spared = new TreeMap<>();
    List<Optional<String>> objections = Parallel.map(files, this::objection);
    List<SizedFile> free = new ArrayList<>();
    for (int index = 0; index < files.size(); index++) {
      objections
          .get(index)
          .map(reason -> spared.computeIfAbsent(reason, key -> new ArrayList<>()))
          .orElse(free)
          .add(files.get(index));
    }
    Map<String, List<Footprint>> named =
        protection.references().naming(free.stream().map(SizedFile::location).toList());
    for (SizedFile file : free) {
      List<Footprint> others = named.get(file.location());
      if (others != null) {
        spared
            .computeIfAbsent(others.get(0).owner() + " needs them", key -> new ArrayList<>())
            .add(file);
      }
    }
    free.removeIf(file -> named.containsKey(file.location()));
    return new Verdict(
        free, spared, free.isEmpty() ? Optional.empty() : protection.references().doubt());
  }

  /** In words that follow "because". */
  private Optional<String> objection(SizedFile sized) {
    String file = sized.location();
    String path = Locations.canonical(file);
    if (live.contains(path)) {
      return Optional.of("the table needs them");
    } else if (claimed.contains(path)) {
      return Optional.of("a run or a writer's rebase may need them");
    } else if (!StorageRoots.admit(table.io(), file)) {
      return Optional.of("they lie outside the catalog's storage-roots");
    }
    String folder = provenance.folderOf(path).orElse(null);
    // On local disk, a link can lead out of a folder.
    if (folder == null || !Locations.isWithin(real(Locations.parent(path)), real(folder))) {
      return Optional.of("they lie outside the table's locations");
    } else if (live.hasNamesakeElsewhere(path)) {
      return Optional.of("the table needs files of the same name under another spelling");
    }
    return territories
        .computeIfAbsent(folder, key -> new Territory(folder, protection.neighbours()))
        .enclaveOwner(path)
        .or(() -> otherFormat(file, folder).map(OtherFormats.Found::owner))
        .map(owner -> "they lie in a location of " + owner)
        .or(
            () ->
                provenance.wrote(sized)
                    ? Optional.empty()
                    : Optional.of("nothing shows that the table wrote them"));
  }

  private String real(String folder) {
    return folder.startsWith("file:") ? reals.computeIfAbsent(folder, Locations::real) : folder;
  }

  /** Looks into the folders above a file that may be imported, up to {@code folder}. */
  private Optional<OtherFormats.Found> otherFormat(String file, String folder) {
    if (FileNames.isOfIcebergWriter(file)
        || (provenance.isInOwnFolder(Locations.canonical(file))
            && !table.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING))) {
      return Optional.empty();
    }
    return Stream.iterate(
            Locations.parent(file),
            above -> !above.isEmpty() && Locations.isWithin(Locations.canonical(above), folder),
            Locations::parent)
        .filter(
            above -> !Locations.name(above).contains("=") && StorageRoots.admit(table.io(), above))
        .map(above -> formats.computeIfAbsent(above, key -> OtherFormats.in(table.io(), above)))
        .flatMap(Optional::stream)
        .findFirst();
  }
}
