package io.sinter.engine.internal.reachable;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.storage.Parallel;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;

/**
 * The one reader of which files snapshots need. It throws if a manifest or a manifest list cannot
 * be read in full.
 *
 * @param isNew asked about each manifest list and manifest before it is read. It notes the
 *     location, and answers false for one that was read before
 */
public record ManifestWalker(FileIO io, Predicate<String> isNew, Runnable checkpoint) {
  private static final int BATCH = 16;

  /** The files that the manifests of one batch may list together, at 250 bytes of heap each. */
  private static final long BATCH_FILES = 100_000;

  /** The least that an entry with a random name takes in a manifest, whose counts may be absent. */
  private static final int STORED_BYTES_PER_FILE = 32;

  /** Visits the new lists and manifests, and the live files in them. A file can come repeatedly. */
  public void visit(Collection<Snapshot> snapshots, Consumer<SizedFile> visitor) {
    visit(
        snapshots,
        visitor,
        missing -> {
          throw missing;
        });
  }

  /** The same, going on past a file that does not exist unless {@code onMissing} throws. */
  public void visit(
      Collection<Snapshot> snapshots,
      Consumer<SizedFile> visitor,
      Consumer<NotFoundException> onMissing) {
    List<ManifestLocationReader.Manifest> unread = new ArrayList<>();
    inBatches(
        batches(
            snapshots.stream()
                .filter(
                    snapshot ->
                        snapshot.manifestListLocation() == null
                            || isNew.test(snapshot.manifestListLocation()))
                .toList(),
            snapshot -> 0),
        snapshot -> ManifestLocationReader.manifests(io, snapshot),
        onMissing,
        list -> {
          Optional.ofNullable(list.file()).ifPresent(visitor);
          for (ManifestLocationReader.Manifest manifest : list.manifests()) {
            if (isNew.test(manifest.file().location())) {
              visitor.accept(manifest.file());
              unread.add(manifest);
            }
          }
        });
    inBatches(
        batches(unread),
        manifest -> ManifestLocationReader.liveFiles(io, manifest),
        onMissing,
        files -> files.forEach(visitor));
  }

  /** The files that the metadata names by itself: its own log, and some snapshots' statistics. */
  public static List<String> metadataFiles(TableMetadata metadata, Predicate<Long> ofSnapshot) {
    return Stream.of(
            Stream.ofNullable(metadata.metadataFileLocation()),
            metadata.previousFiles().stream().map(TableMetadata.MetadataLogEntry::file),
            ReachableFiles.statisticsFiles(metadata, ofSnapshot).stream().map(SizedFile::location))
        .flatMap(files -> files)
        .toList();
  }

  /** Those that can be read side by side. A large manifest is read alone. */
  public static List<List<ManifestLocationReader.Manifest>> batches(
      List<ManifestLocationReader.Manifest> manifests) {
    return batches(
        manifests,
        manifest ->
            Math.max(manifest.liveFiles(), manifest.file().bytes() / STORED_BYTES_PER_FILE));
  }

  private static <T> List<List<T>> batches(List<T> items, ToLongFunction<T> files) {
    List<List<T>> batches = new ArrayList<>();
    int from = 0;
    long held = 0;
    for (int next = 0; next < items.size(); next++) {
      long more = files.applyAsLong(items.get(next));
      if (next > from && (next - from == BATCH || held + more > BATCH_FILES)) {
        batches.add(items.subList(from, next));
        from = next;
        held = 0;
      }
      held += more;
    }
    if (from < items.size()) {
      batches.add(items.subList(from, items.size()));
    }
    return batches;
  }

  private <T, R> void inBatches(
      List<List<T>> batches,
      Function<T, R> read,
      Consumer<NotFoundException> onMissing,
      Consumer<R> take) {
    Function<T, Optional<R>> ifThere =
        item -> {
          try {
            return Optional.of(read.apply(item));
          } catch (NotFoundException e) {
            onMissing.accept(e);
            return Optional.empty();
          }
        };
    for (List<T> batch : batches) {
      checkpoint.run();
      Parallel.map(batch, ifThere).forEach(result -> result.ifPresent(take));
    }
  }
}
