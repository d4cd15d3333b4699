package io.sinter.engine.internal.repair;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.reachable.ManifestLocationReader;
import io.sinter.engine.internal.reachable.ManifestWalker;
import io.sinter.engine.internal.reachable.TableFolders;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import io.sinter.engine.internal.storage.Parallel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * What storage shows to be wrong with the files of one snapshot.
 *
 * @param manifests those that cannot be read. If there are any, no file was looked at
 * @param resizedManifests those that are whole, and have another size than their list says
 * @param deserted the directories in which none of the snapshot's files was found
 * @param partial whether it stopped after one batch of faults
 */
record FaultSurvey(
    long checked,
    Map<EntryKey, FileFault> faults,
    Map<String, FileFault> manifests,
    Map<String, Long> resizedManifests,
    Set<String> deserted,
    boolean partial) {
  /** Most of the time goes into waiting for storage. */
  private static final int AT_ONCE = 16;

  static FaultSurvey of(SnapshotFiles head, JobContext context) {
    return new Surveyor(head, context).run();
  }

  /** Asks storage again for the missing files, in case its answer was a passing fault. */
  FaultSurvey withoutReturned(Table table) {
    Set<String> missing = new HashSet<>();
    faults.forEach(
        (key, fault) -> {
          if (fault.kind() == FileFault.Kind.MISSING) {
            missing.add(key.file().location());
          }
        });
    manifests.forEach(
        (path, fault) -> {
          if (fault.kind() == FileFault.Kind.MISSING) {
            missing.add(path);
          }
        });
    Set<String> returned = ConcurrentHashMap.newKeySet();
    Parallel.map(
        List.copyOf(missing),
        AT_ONCE,
        location -> table.io().newInputFile(location).exists() && returned.add(location));
    Map<EntryKey, FileFault> files = new HashMap<>(faults);
    files.keySet().removeIf(key -> returned.contains(key.file().location()));
    Map<String, FileFault> lists = new HashMap<>(manifests);
    lists.keySet().removeAll(returned);
    return new FaultSurvey(checked, files, lists, resizedManifests, deserted, partial);
  }

  /** The directory that a wrong mount or bucket would take away together with the file. */
  static String directoryOf(Table table, String location) {
    String path = Locations.canonical(location);
    return TableFolders.currentFolders(table.location(), table.properties()).stream()
        .map(Locations::canonical)
        .filter(folder -> Locations.isWithin(path, folder))
        .max(Comparator.comparingInt(String::length))
        .orElseGet(() -> Locations.parent(path));
  }

  private static final class Surveyor {
    private final SnapshotFiles head;
    private final FrozenTable table;
    private final JobContext context;
    private final FileInspector inspector;
    private final Policy policy;
    private final Set<String> refused = new HashSet<>();
    private final Map<EntryKey, FileFault> faults = new ConcurrentHashMap<>();
    private final Map<String, FileFault> manifests = new ConcurrentHashMap<>();
    private final Map<String, Long> resized = new ConcurrentHashMap<>();
    private final Set<String> inhabited = ConcurrentHashMap.newKeySet();
    private final AtomicLong checked = new AtomicLong();
    private volatile boolean partial;

    Surveyor(SnapshotFiles head, JobContext context) {
      this.head = head;
      this.table = head.table();
      this.context = context;
      this.inspector =
          new FileInspector(table, context.merger().memory(), context.progress()::checkpoint);
      this.policy = context.request().policy();
      context.request().refused().all().stream()
          .filter(file -> file.cause() == RefusedFile.Cause.DAMAGED)
          .forEach(file -> refused.add(file.location()));
    }

    FaultSurvey run() {
      for (List<ManifestLocationReader.Manifest> batch : ManifestWalker.batches(readList())) {
        Parallel.forEach(batch, this::checkManifest);
      }
      if (manifests.isEmpty()) {
        for (ManifestFile manifest : head.manifests()) {
          TableVerifier.forEachBatch(
              table, manifest, batch -> Parallel.map(batch, AT_ONCE, this::check));
        }
        spareForeignFiles();
      }
      Set<String> deserted = new HashSet<>();
      faults.keySet().forEach(key -> deserted.add(directoryOf(table, key.file().location())));
      deserted.removeAll(inhabited);
      return new FaultSurvey(checked.get(), faults, manifests, resized, deserted, partial)
          .withoutReturned(table);
    }

    private List<ManifestLocationReader.Manifest> readList() {
      Snapshot snapshot = requireNonNull(head.snapshot());
      try {
        return ManifestLocationReader.manifests(table.io(), snapshot).manifests();
      } catch (RuntimeException e) {
        String list = String.valueOf(snapshot.manifestListLocation());
        FileFault fault = FileFault.of(list, e);
        throw new IllegalStateException(
            "The manifest list %s %s. Check that Sinter sees the right storage. If the list is lost, restore it, or roll the table back to an earlier snapshot."
                .formatted(list, fault.text()));
      }
    }

    private void checkManifest(ManifestLocationReader.Manifest manifest) {
      context.progress().checkpoint();
      SizedFile file = manifest.file();
      try {
        ManifestLocationReader.liveFiles(table.io(), manifest);
        long bytes = table.io().newInputFile(file.location()).getLength();
        if (file.bytes() >= 0 && bytes != file.bytes()) {
          resized.put(file.location(), bytes);
        }
      } catch (RuntimeException e) {
        manifests.put(file.location(), FileFault.of(file.location(), e));
      }
    }

    private boolean check(ContentFile<?> entry) {
      String location = entry.location();
      String directory = directoryOf(table, location);
      boolean wanted = location.startsWith(policy.get(RepairJob.ONLY));
      Optional<FileFault> fault;
      if (wanted && faults.size() < head.batchFiles()) {
        boolean deep = policy.get(RepairJob.DEEP) || refused.contains(location);
        fault =
            inspector.inspect(entry, deep ? FileInspector.Depth.PAGES : FileInspector.Depth.FOOTER);
        fault.ifPresent(found -> faults.put(EntryKey.of(entry), found));
        checked.incrementAndGet();
      } else {
        if (wanted) {
          partial = true;
        }
        if (inhabited.contains(directory)) {
          return false;
        }
        fault = inspector.inspectSize(new SizedFile(location, -1));
      }
      return fault
              .map(FileFault::kind)
              .filter(kind -> kind == FileFault.Kind.MISSING || kind == FileFault.Kind.UNREADABLE)
              .isEmpty()
          && inhabited.add(directory);
    }

    /** A corrected entry or manifest would tell the table's owner about another table's files. */
    private void spareForeignFiles() {
      List<String> correctable = new ArrayList<>(resized.keySet());
      faults.forEach(
          (key, fault) -> {
            if (fault.kind() == FileFault.Kind.ENTRY) {
              correctable.add(key.file().location());
            }
          });
      Map<String, String> foreign =
          context.runContext().ownership().findForeignFiles(table, correctable);
      resized.keySet().removeAll(foreign.keySet());
      faults.replaceAll(
          (key, fault) ->
              foreign.containsKey(key.file().location())
                  ? FileFault.of(
                      FileFault.Kind.UNREADABLE,
                      "cannot be read: " + foreign.get(key.file().location()))
                  : fault);
    }
  }
}
