package io.sinter.engine.internal.cleanup;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.reachable.ManifestLocationReader;
import io.sinter.engine.internal.reachable.ManifestWalker;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import io.sinter.engine.internal.storage.Parallel;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.InputFile;

/**
 * Whether every file of every kept snapshot exists with its recorded size.
 *
 * @param files how many were checked; those that an unreadable manifest names cannot be
 * @param problems the first 10,000, in the order of their locations
 * @param moreProblems how many others there are
 */
public record FileVerification(
    int snapshots, long files, long bytes, List<Problem> problems, int moreProblems) {
  private static final int MAX_PROBLEMS = 10_000;

  /** A file that is missing, has another size or cannot be read. */
  public record Problem(String location, String problem) {}

  /** Checks the table as it is now. A file that an expiry has freed meanwhile is no problem. */
  public static FileVerification verify(Table table) {
    FrozenTable head = FrozenTable.reload(table);
    FileVerification found = new Verifier(head).run();
    FrozenTable after = FrozenTable.reload(table);
    boolean expired =
        !ReachableFiles.ids(after.metadata().snapshots())
            .containsAll(ReachableFiles.ids(head.metadata().snapshots()));
    return expired && !found.problems().isEmpty() ? new Verifier(after).run() : found;
  }

  private static final class Verifier {
    private final FrozenTable table;
    private final Set<String> manifests = new HashSet<>();
    private final LongSet seen = new LongOpenHashSet();
    private final NavigableMap<String, String> problems = new TreeMap<>();
    private final LongSet troubled = new LongOpenHashSet();
    private long bytes;

    Verifier(FrozenTable table) {
      this.table = table;
    }

    FileVerification run() {
      TableMetadata metadata = table.metadata();
      check(ReachableFiles.statisticsFiles(metadata, id -> true));
      for (Snapshot snapshot : metadata.snapshots()) {
        read(
                String.valueOf(snapshot.manifestListLocation()),
                () -> ManifestLocationReader.manifests(table.io(), snapshot))
            .ifPresent(this::check);
      }
      return new FileVerification(
          metadata.snapshots().size(),
          seen.size(),
          bytes,
          problems.entrySet().stream()
              .map(entry -> new Problem(entry.getKey(), entry.getValue()))
              .toList(),
          troubled.size() - problems.size());
    }

    private void check(ManifestLocationReader.ManifestList list) {
      List<ManifestLocationReader.Manifest> fresh =
          list.manifests().stream()
              .filter(manifest -> manifests.add(manifest.file().location()))
              .toList();
      check(
          Stream.concat(
                  Stream.ofNullable(list.file()),
                  fresh.stream().map(ManifestLocationReader.Manifest::file))
              .toList());
      for (List<ManifestLocationReader.Manifest> batch : ManifestWalker.batches(fresh)) {
        Parallel.map(
                batch,
                manifest ->
                    read(
                        manifest.file().location(),
                        () -> ManifestLocationReader.liveFiles(table.io(), manifest)))
            .forEach(files -> files.ifPresent(this::check));
      }
    }

    private void check(List<SizedFile> files) {
      List<SizedFile> fresh =
          files.stream()
              .filter(file -> seen.add(Locations.hash(file.location()) + file.bytes()))
              .toList();
      bytes += Units.totalBytes(fresh);
      Parallel.map(fresh, file -> read(file.location(), () -> sizeInStorage(file)));
    }

    private long sizeInStorage(SizedFile file) {
      InputFile input = table.io().newInputFile(file.location());
      if (!input.exists()) {
        throw new NotFoundException("%s", file.location());
      }
      long length = input.getLength();
      if (file.bytes() >= 0 && length != file.bytes()) {
        report(
            file.location(), "has " + length + " bytes, but the metadata records " + file.bytes());
      }
      return length;
    }

    private synchronized void report(String location, String problem) {
      if (troubled.add(Locations.hash(location))) {
        problems.put(location, problem);
        if (problems.size() > MAX_PROBLEMS) {
          problems.pollLastEntry();
        }
      }
    }

    private <T> Optional<T> read(String location, Supplier<T> reader) {
      try {
        return Optional.of(reader.get());
      } catch (NotFoundException e) {
        report(location, "is missing");
      } catch (RuntimeException e) {
        report(
            location,
            "cannot be read: " + Causes.describe(e).replace("Cannot read " + location + ": ", ""));
      }
      return Optional.empty();
    }
  }
}
