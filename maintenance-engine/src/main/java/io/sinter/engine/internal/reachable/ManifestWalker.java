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
        snapshots.stream()
            .filter(
                snapshot ->
                    snapshot.manifestListLocation() == null
                        || isNew.test(snapshot.manifestListLocation()))
            .toList(),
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
        unread,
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

  private <T, R> void inBatches(
      List<T> items, Function<T, R> read, Consumer<NotFoundException> onMissing, Consumer<R> take) {
    Function<T, Optional<R>> ifThere =
        item -> {
          try {
            return Optional.of(read.apply(item));
          } catch (NotFoundException e) {
            onMissing.accept(e);
            return Optional.empty();
          }
        };
    for (int from = 0; from < items.size(); from += BATCH) {
      checkpoint.run();
      Parallel.map(items.subList(from, Math.min(items.size(), from + BATCH)), ifThere)
          .forEach(result -> result.ifPresent(take));
    }
  }
}
