package io.sinter.cluster.cleanup;

import static java.util.Objects.requireNonNull;

import io.sinter.cluster.catalog.CatalogRateLimiter;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.ConditionalLoad;
import io.sinter.cluster.catalog.MetadataReader;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.IndexedTable;
import io.sinter.cluster.store.ReferenceStore;
import io.sinter.cluster.store.StoreException;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.ownership.FolderHistory;
import io.sinter.engine.internal.plan.UnsupportedFeatures;
import io.sinter.engine.internal.publish.VisibleHistory;
import io.sinter.engine.internal.reachable.ManifestWalker;
import io.sinter.engine.internal.reachable.TableFolders;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import io.sinter.engine.internal.storage.StorageRoots;
import io.sinter.engine.internal.storage.TableStorage;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.lang.ref.Reference;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Brings one table's entry in the reference index up to date. An idle table costs one conditional
 * request, and a changed one the manifests that are new.
 */
final class ReferenceIndexer {
  private static final int MAX_ATTEMPTS = 5;
  private static final int MAX_PREFIXES = 32;

  /** Making an entry afresh reads all manifests, so it waits until as much has changed. */
  private static final int MAX_READINGS = 500;

  private static final int FEW_FILES = 10_000;

  private final Catalogs catalogs;
  private final ReferenceStore store;
  private final Clock clock;
  private final CatalogRateLimiter limiter = CatalogRateLimiter.unlimited();

  ReferenceIndexer(Catalogs catalogs, ReferenceStore store, Clock clock) {
    this.catalogs = catalogs;
    this.store = store;
    this.clock = clock;
  }

  /**
   * The entry as the catalog has the table now.
   *
   * @param known the stored entry for this name
   * @param histories what is remembered of a table by its UUID, which outlasts a rename
   * @throws NoSuchTableException if the catalog has no table of this name
   */
  IndexedTable update(
      TableName name, @Nullable IndexedTable known, Function<String, FolderHistory> histories) {
    try (MetadataReader.Reservation memory = catalogs.reserve(name)) {
      return update(name, known, histories, false);
    }
  }

  /** Makes the entry afresh, so that it holds no file of a snapshot that has expired. */
  IndexedTable rebuild(IndexedTable known) {
    try (MetadataReader.Reservation memory = catalogs.reserve(known.name())) {
      return update(known.name(), known, uuid -> FolderHistory.NONE, true);
    }
  }

  private IndexedTable update(
      TableName name,
      @Nullable IndexedTable first,
      Function<String, FolderHistory> histories,
      boolean afresh) {
    IndexedTable known = first;
    for (int attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
      IndexedTable sound = afresh || known == null || known.problem() != null ? null : known;
      ConditionalLoad.Loaded loaded = limiter.call(() -> loadIfChanged(name, sound)).orElse(null);
      if (loaded == null) {
        return requireNonNull(sound);
      }
      FrozenTable table = FrozenTable.of(confined(name, loaded.table()));
      if (sound != null
          && sound.version() != null
          && sound.version().equals(table.metadata().metadataFileLocation())
          && sound.uuid().equals(table.uuid().toString())) {
        return sound;
      }
      try {
        EntryBuilder entry = new EntryBuilder(name, known, table, loaded.etag(), histories);
        IndexedTable next = entry.read(afresh);
        // The table's own expiry can delete a manifest between the load and the reading.
        if ((next.problem() == null || attempt > 1) && store.save(known, next, entry.reading)) {
          return next;
        }
      } finally {
        // Iceberg closes a table's FileIO once the table is collected.
        Reference.reachabilityFence(loaded);
      }
      known = store.find(name).orElse(null);
    }
    throw new IllegalStateException(
        "Other nodes kept changing the table's entry in the reference index. Try again.");
  }

  private Optional<ConditionalLoad.Loaded> loadIfChanged(
      TableName name, @Nullable IndexedTable known) {
    String etag = known == null ? null : known.etag();
    return ConditionalLoad.loadIfChanged(catalogs.client(name.catalog()), name.identifier(), etag);
  }

  /** Only hashes of locations come of reading a table that lies outside the storage roots. */
  private Table confined(TableName name, BaseTable table) {
    return TableStorage.confine(
        table,
        StorageRoots.forManifestsOf(table, catalogs.settings(name.catalog()).storageRoots()),
        () -> catalogs.client(name.catalog()).loadTable(name.identifier()));
  }

  /** The making of the entry for one version of a table. */
  private final class EntryBuilder {
    private final TableName name;
    private final @Nullable IndexedTable before;
    private final FrozenTable table;
    private final @Nullable String etag;
    private final LocationKeys keys = new LocationKeys();
    private Set<String> prefixes = new TreeSet<>();
    private FolderHistory history;
    private ReferenceStore.Hashes reading;

    EntryBuilder(
        TableName name,
        @Nullable IndexedTable known,
        FrozenTable table,
        @Nullable String etag,
        Function<String, FolderHistory> histories) {
      String uuid = table.uuid().toString();
      this.name = name;
      this.before = known != null && known.uuid().equals(uuid) ? known : null;
      this.table = table;
      this.etag = etag;
      this.history =
          (before == null ? histories.apply(uuid) : before.history())
              .withCurrent(table, clock.instant());
      this.reading = new ReferenceStore.Hashes(LongSet.of(), LongSet.of(), before == null);
    }

    IndexedTable read(boolean afresh) {
      IndexedTable.Growth growth = before == null ? IndexedTable.Growth.NONE : before.growth();
      prefixes.add(LocationKeys.ofFolder(table.location()));
      if (UnsupportedFeatures.isEncrypted(table)) {
        return build(growth, null);
      }
      try {
        // What such a catalog has stopped showing may still be needed.
        boolean keepsAll = before != null && !VisibleHistory.of(table).showsAllNeededFiles();
        boolean outgrown =
            growth.readings() >= MAX_READINGS
                || (growth.overstated() && growth.files() > 2 * growth.filesAtFirst() + FEW_FILES);
        boolean anew = before == null || (!keepsAll && (afresh || outgrown));
        return build(walk(anew ? null : before, keepsAll), null);
      } catch (StoreException | CancellationException e) {
        throw e;
      } catch (RuntimeException e) {
        Optional.ofNullable(before).ifPresent(known -> prefixes.addAll(known.prefixes()));
        return build(growth, Causes.describe(e));
      }
    }

    private IndexedTable.Growth walk(@Nullable IndexedTable base, boolean keepsAll) {
      LongSet read = base == null ? new LongOpenHashSet() : store.manifestsOf(name);
      List<Snapshot> snapshots = table.metadata().snapshots();
      long kept =
          snapshots.stream()
              .map(Snapshot::manifestListLocation)
              .filter(list -> list != null && read.contains(Locations.hash(list)))
              .count();
      Optional.ofNullable(base).ifPresent(known -> prefixes.addAll(known.prefixes()));
      LongSet manifests = new LongOpenHashSet();
      LongSet files = new LongOpenHashSet();
      Predicate<String> isNew =
          file -> !read.contains(Locations.hash(file)) && manifests.add(Locations.hash(file));
      Consumer<String> note =
          file -> {
            String key = keys.ofFile(file);
            files.add(Locations.hash(key));
            addPrefix(Locations.parent(key));
          };
      ManifestWalker.metadataFiles(table.metadata(), id -> true).stream()
          .filter(isNew)
          .forEach(note);
      ManifestWalker walk = new ManifestWalker(table.io(), isNew, () -> {});
      Consumer<SizedFile> visitor = file -> note.accept(file.location());
      walk.visit(
          table.refs().values().stream().map(ref -> table.snapshot(ref.snapshotId())).toList(),
          visitor);
      // Nobody can read an older snapshot whose manifest is gone, and lakes have many such.
      walk.visit(snapshots, visitor, missing -> {});
      reading = new ReferenceStore.Hashes(manifests, files, base == null);
      if (base == null) {
        // Files beyond its location may lie where it once wrote, which only its log still shows.
        if (prefixes.size() > 1) {
          history = history.withMetadataLog(table, clock.instant());
        }
        return new IndexedTable.Growth(snapshots.size(), files.size(), files.size(), 1, false);
      }
      IndexedTable.Growth growth = base.growth();
      return new IndexedTable.Growth(
          snapshots.size(),
          growth.files() + files.size(),
          growth.filesAtFirst(),
          growth.readings() + 1,
          !keepsAll && (growth.overstated() || kept < growth.snapshots()));
    }

    private void addPrefix(String folder) {
      if (prefixes.stream().noneMatch(prefix -> Locations.isWithin(folder, prefix))) {
        prefixes.add(folder);
      }
      while (prefixes.size() > MAX_PREFIXES) {
        int deepest = prefixes.stream().mapToInt(EntryBuilder::depth).max().orElseThrow();
        prefixes =
            prefixes.stream()
                .map(prefix -> depth(prefix) == deepest ? Locations.parent(prefix) : prefix)
                .collect(Collectors.toCollection(TreeSet::new));
      }
    }

    private static int depth(String key) {
      return (int) key.chars().filter(letter -> letter == '/').count();
    }

    private IndexedTable build(IndexedTable.Growth growth, @Nullable String problem) {
      return new IndexedTable(
          name,
          table.uuid().toString(),
          UUID.randomUUID().toString(),
          table.metadata().metadataFileLocation(),
          etag,
          TableFolders.ofTable("", table).folders(),
          history,
          List.copyOf(prefixes),
          growth,
          UnsupportedFeatures.isEncrypted(table),
          problem);
    }
  }
}
