package io.sinter.engine.internal.repair;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.reachable.ManifestLocationReader;
import io.sinter.engine.internal.reachable.ManifestWalker;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.repair.FileVerification.Affects;
import io.sinter.engine.internal.repair.FileVerification.Problem;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import io.sinter.engine.internal.storage.MemoryBudget;
import io.sinter.engine.internal.storage.Parallel;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;

/** One pass over all snapshots, which holds eight bytes for each file. */
final class TableVerifier {
  private static final int MAX_PROBLEMS = 10_000;

  /** Entries that are held at a time, with their metrics. */
  static final int BATCH = 256;

  private record Check(EntryKey key, Supplier<Optional<FileFault>> inspection) {}

  private record Found(FileFault fault, Set<String> refs) {}

  private final FrozenTable table;
  private final boolean deep;
  private final RunProgress progress;
  private final FileInspector inspector;
  private final LongPredicate knownSound;
  private final Set<String> manifests = new HashSet<>();
  private final Map<String, Set<String>> refsByManifest = new HashMap<>();
  private final LongSet seen = new LongOpenHashSet();
  private final LongSet faulty = new LongOpenHashSet();
  private final LongSet faultyLocations = new LongOpenHashSet();
  private final LongSet puffins = new LongOpenHashSet();
  private final Map<String, Found> problems = new HashMap<>();
  private long files;
  private long bytes;

  private TableVerifier(
      FrozenTable table,
      boolean deep,
      MemoryBudget memory,
      RunProgress progress,
      LongPredicate knownSound) {
    this.table = table;
    this.deep = deep;
    this.progress = progress;
    this.inspector = new FileInspector(table, memory, progress::checkpoint);
    this.knownSound = knownSound;
  }

  static FileVerification verify(
      Table table, boolean deep, MemoryBudget memory, RunProgress progress) {
    FrozenTable head = FrozenTable.reload(table);
    TableVerifier first = new TableVerifier(head, deep, memory, progress, key -> false);
    FileVerification found = first.run();
    FrozenTable after = FrozenTable.reload(table);
    boolean expired =
        !ReachableFiles.ids(after.metadata().snapshots())
            .containsAll(ReachableFiles.ids(head.metadata().snapshots()));
    return expired && !found.problems().isEmpty()
        ? new TableVerifier(after, deep, memory, progress, first::foundSound).run()
        : found;
  }

  private boolean foundSound(long key) {
    return seen.contains(key) && !faulty.contains(key);
  }

  private FileVerification run() {
    TableMetadata metadata = table.metadata();
    Map<Long, Set<String>> refs = new HashMap<>();
    metadata
        .refs()
        .forEach(
            (name, ref) -> refs.computeIfAbsent(ref.snapshotId(), id -> new TreeSet<>()).add(name));
    Function<Snapshot, Set<String>> refsOf = one -> refs.getOrDefault(one.snapshotId(), Set.of());
    // In this order, the problems that go unnamed are the least grave.
    List<Snapshot> snapshots =
        metadata.snapshots().stream()
            .sorted(Comparator.comparing(refsOf.andThen(TableVerifier::affects)))
            .toList();
    for (Snapshot snapshot : snapshots) {
      Set<String> names = refsOf.apply(snapshot);
      if (!names.isEmpty()) {
        manifestsOf(snapshot, names).stream()
            .flatMap(list -> list.manifests().stream())
            .map(manifest -> manifest.file().location())
            .forEach(
                path -> refsByManifest.computeIfAbsent(path, key -> new TreeSet<>()).addAll(names));
      }
    }
    for (Snapshot snapshot : snapshots) {
      Set<String> names = refsOf.apply(snapshot);
      checkStatistics(
          ReachableFiles.statisticsFiles(metadata, id -> id == snapshot.snapshotId()), names);
      manifestsOf(snapshot, names).ifPresent(list -> check(snapshot, list, names));
    }
    checkSizes(ReachableFiles.statisticsFiles(metadata, id -> true), Set.of());
    return new FileVerification(
        deep,
        snapshots.size(),
        files,
        bytes,
        problems.entrySet().stream()
            .map(entry -> problem(entry.getKey(), entry.getValue()))
            .sorted(Comparator.comparing(Problem::affects).thenComparing(Problem::location))
            .toList(),
        faultyLocations.size() - problems.size());
  }

  private static Problem problem(String location, Found found) {
    FileFault fault = found.fault();
    return new Problem(
        location, fault.text(), fault.kind(), affects(found.refs()), List.copyOf(found.refs()));
  }

  private static Affects affects(Set<String> refs) {
    if (refs.isEmpty()) {
      return Affects.HISTORY;
    }
    return refs.contains(SnapshotRef.MAIN_BRANCH) ? Affects.CURRENT : Affects.REFS;
  }

  private Optional<ManifestLocationReader.ManifestList> manifestsOf(
      Snapshot snapshot, Set<String> refs) {
    return read(
        String.valueOf(snapshot.manifestListLocation()),
        refs,
        () -> ManifestLocationReader.manifests(table.io(), snapshot));
  }

  private void check(
      Snapshot snapshot, ManifestLocationReader.ManifestList list, Set<String> refs) {
    checkSizes(Stream.ofNullable(list.file()).toList(), refs);
    List<ManifestLocationReader.Manifest> fresh =
        list.manifests().stream().filter(one -> manifests.add(one.file().location())).toList();
    Map<String, ManifestFile> described =
        deep && !fresh.isEmpty() ? describedManifests(snapshot, refs) : Map.of();
    for (List<ManifestLocationReader.Manifest> batch : ManifestWalker.batches(fresh)) {
      Iterator<Optional<List<SizedFile>>> listed =
          Parallel.map(batch, this::readManifest).iterator();
      for (ManifestLocationReader.Manifest manifest : batch) {
        ManifestFile withEntries = described.get(manifest.file().location());
        checkSizes(List.of(manifest.file()), refsOf(manifest));
        Optional<List<SizedFile>> live = listed.next();
        if (live.isPresent() && withEntries != null) {
          checkPages(withEntries, refsOf(manifest));
        } else {
          live.ifPresent(sized -> checkSizes(sized, refsOf(manifest)));
        }
      }
    }
  }

  private Map<String, ManifestFile> describedManifests(Snapshot snapshot, Set<String> refs) {
    // A snapshot keeps the list that it has read, and all lists together may not fit the heap.
    Snapshot copy = SnapshotParser.fromJson(SnapshotParser.toJson(snapshot));
    Map<String, ManifestFile> byPath = new HashMap<>();
    read(String.valueOf(copy.manifestListLocation()), refs, () -> copy.allManifests(table.io()))
        .ifPresent(all -> all.forEach(manifest -> byPath.put(manifest.path(), manifest)));
    return byPath;
  }

  private Optional<List<SizedFile>> readManifest(ManifestLocationReader.Manifest manifest) {
    return read(
        manifest.file().location(),
        refsOf(manifest),
        () -> ManifestLocationReader.liveFiles(table.io(), manifest));
  }

  private Set<String> refsOf(ManifestLocationReader.Manifest manifest) {
    return refsByManifest.getOrDefault(manifest.file().location(), Set.of());
  }

  private void checkSizes(List<SizedFile> sized, Set<String> refs) {
    check(
        sized.stream()
            .map(file -> new Check(EntryKey.of(file), () -> inspector.inspectSize(file)))
            .toList(),
        refs);
  }

  /** A repair does not look at these. */
  private void checkStatistics(List<SizedFile> statistics, Set<String> refs) {
    String wayOut =
        affects(refs) == Affects.CURRENT
            ? ". It holds no rows, and the statistics job replaces it"
            : "";
    for (SizedFile file : statistics) {
      Supplier<Optional<FileFault>> inspection =
          () ->
              inspector
                  .inspectSize(file)
                  .map(fault -> FileFault.of(fault.kind(), fault.text() + wayOut));
      check(List.of(new Check(EntryKey.of(file), inspection)), refs);
    }
  }

  private void checkPages(ManifestFile manifest, Set<String> refs) {
    try {
      forEachBatch(
          table,
          manifest,
          batch ->
              check(
                  batch.stream()
                      .map(
                          file ->
                              new Check(
                                  EntryKey.of(file),
                                  () -> inspector.inspect(file, FileInspector.Depth.PAGES)))
                      .toList(),
                  refs));
    } catch (RuntimeException e) {
      report(manifest.path(), FileFault.of(manifest.path(), e), refs);
    }
  }

  /** Visits a manifest's live entries, with their metrics. */
  static void forEachBatch(
      Table table, ManifestFile manifest, Consumer<List<ContentFile<?>>> visitor) {
    List<ContentFile<?>> batch = new ArrayList<>();
    LiveManifestEntries.forEachLive(
        table,
        manifest,
        file -> {
          batch.add(file);
          if (batch.size() == BATCH) {
            visitor.accept(List.copyOf(batch));
            batch.clear();
          }
        });
    visitor.accept(batch);
  }

  private void check(List<Check> checks, Set<String> refs) {
    List<Check> fresh = checks.stream().filter(check -> seen.add(check.key().hash())).toList();
    Parallel.forEach(fresh, check -> inspect(check, refs));
    for (Check check : checks) {
      Found found = problems.get(check.key().file().location());
      if (found != null && faulty.contains(check.key().hash())) {
        found.refs().addAll(refs);
      }
    }
  }

  private void inspect(Check check, Set<String> refs) {
    EntryKey key = check.key();
    String location = key.file().location();
    Optional<FileFault> fault =
        knownSound.test(key.hash()) ? Optional.empty() : check.inspection().get();
    synchronized (this) {
      if (fault.isPresent()) {
        faulty.add(key.hash());
        report(location, fault.get(), refs);
      }
      if (key.file().offset() == null || puffins.add(Locations.hash(location))) {
        files++;
        bytes += Math.max(0, key.bytes());
        progress.addFinished(1, Math.max(0, key.bytes()));
      }
    }
  }

  private synchronized void report(String location, FileFault fault, Set<String> refs) {
    if (faultyLocations.add(Locations.hash(location)) && problems.size() < MAX_PROBLEMS) {
      problems.put(location, new Found(fault, new TreeSet<>()));
    }
    Optional.ofNullable(problems.get(location)).ifPresent(found -> found.refs().addAll(refs));
  }

  private <T> Optional<T> read(String location, Set<String> refs, Supplier<T> reader) {
    progress.checkpoint();
    try {
      return Optional.of(reader.get());
    } catch (RuntimeException e) {
      report(location, FileFault.of(location, e), refs);
      return Optional.empty();
    }
  }
}
