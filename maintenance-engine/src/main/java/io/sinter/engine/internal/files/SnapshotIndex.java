package io.sinter.engine.internal.files;

import io.sinter.engine.internal.files.ManifestSummary.Entry;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Parallel;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** All live files of one snapshot, as the summaries of its manifests. The oldest come first. */
public final class SnapshotIndex {
  /** A manifest in its place in the list, which may have it twice. So it equals only itself. */
  static final class Manifest {
    final ManifestFile file;
    final ManifestSummary summary;

    private Manifest(ManifestFile file, ManifestSummary summary) {
      this.file = file;
      this.summary = summary;
    }

    RoaringBitmap positions(Predicate<Entry> wanted) {
      RoaringBitmap found = new RoaringBitmap();
      for (int position = 0; position < summary.size(); position++) {
        if (wanted.test(summary.entry(position))) {
          found.add(position);
        }
      }
      return found;
    }

    void forEach(Consumer<Entry> visitor) {
      for (int position = 0; position < summary.size(); position++) {
        visitor.accept(summary.entry(position));
      }
    }
  }

  final List<Manifest> data;
  final List<Manifest> deletes;

  /** The columns whose stats tell which data files an equality delete may match. */
  final Set<Integer> keyColumns;

  /**
   * @param newestFirst as writers list them. Format version 1 has no other record of order.
   * @param keepsFiles whether the files are likely to be wanted next, and so are worth caching too
   */
  SnapshotIndex(
      SnapshotFilesCache source,
      FrozenTable table,
      List<ManifestFile> newestFirst,
      boolean keepsFiles) {
    List<ManifestFile> manifests = new ArrayList<>(newestFirst);
    Collections.reverse(manifests);
    boolean keeps =
        keepsFiles
            && manifests.stream().mapToLong(LiveManifestEntries::listedFiles).sum()
                <= source.batchFiles();
    this.deletes = read(source, table, manifests, ManifestContent.DELETES, keeps ? Set.of() : null);
    Set<Integer> keys = new HashSet<>(table.schema().identifierFieldIds());
    deletes.forEach(manifest -> keys.addAll(manifest.summary.equalityColumns()));
    this.keyColumns = Set.copyOf(keys);
    this.data = read(source, table, manifests, ManifestContent.DATA, keeps ? keyColumns : null);
  }

  public long dataFileCount() {
    return data.stream().mapToLong(manifest -> manifest.summary.size()).sum();
  }

  public void forEachDataFile(Consumer<Entry> visitor) {
    data.forEach(manifest -> manifest.forEach(visitor));
  }

  public void forEachDeleteFile(Consumer<Entry> visitor) {
    deletes.forEach(manifest -> manifest.forEach(visitor));
  }

  /** Visits every listing of a data file that has one of the hashes. */
  public void forEachDataFile(LongSet hashes, Consumer<Entry> visitor) {
    for (Manifest manifest : data) {
      ManifestSummary summary = manifest.summary;
      summary.positionsOf(hashes).forEach((int at) -> visitor.accept(summary.entry(at)));
    }
  }

  /** Folds the files of each partition, the delete files first. */
  public <A> Map<PartitionId, A> byPartition(
      Function<PartitionId, A> start, BiConsumer<A, Entry> add) {
    Map<PartitionId, A> folded = new LinkedHashMap<>();
    for (Manifest manifest : all()) {
      for (int position = 0, size = manifest.summary.size(); position < size; ) {
        PartitionId partition = manifest.summary.entry(position).partition();
        A sum = folded.computeIfAbsent(partition, start);
        do {
          add.accept(sum, manifest.summary.entry(position++));
        } while (position < size && manifest.summary.entry(position).partition().equals(partition));
      }
    }
    return folded;
  }

  /** Visits the data files in those manifests that {@code other} does not have. */
  public void forEachDataFileOfManifestsNotIn(SnapshotIndex other, Consumer<Entry> visitor) {
    Set<String> shared = new HashSet<>();
    other.data.forEach(manifest -> shared.add(manifest.file.path()));
    data.stream()
        .filter(manifest -> !shared.contains(manifest.file.path()))
        .forEach(manifest -> manifest.forEach(visitor));
  }

  /** Visits the entries of some of the snapshot's manifests. */
  public void forEachFileOf(Set<ManifestFile> manifests, Consumer<Entry> visitor) {
    all().stream()
        .filter(manifest -> manifests.contains(manifest.file))
        .forEach(manifest -> manifest.forEach(visitor));
  }

  List<Manifest> all() {
    return Stream.concat(deletes.stream(), data.stream()).toList();
  }

  private static List<Manifest> read(
      SnapshotFilesCache source,
      FrozenTable table,
      List<ManifestFile> manifests,
      ManifestContent content,
      @Nullable Set<Integer> statsToKeep) {
    return Parallel.map(
        manifests.stream().filter(manifest -> manifest.content() == content).toList(),
        manifest -> new Manifest(manifest, source.summary(table, manifest, statsToKeep)));
  }
}
