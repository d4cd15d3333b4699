package io.sinter.engine.internal.snapshot;

import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import io.sinter.engine.internal.storage.Parallel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Comparators;

/** Merges manifests for one new snapshot. */
public record ManifestMerger(
    FrozenTable table, long snapshotId, OutputFiles files, Runnable checkpoint) {
  /** These two keep a merge short for which a client waits. */
  private static final long SMALL_BYTES = 64 << 10;

  private static final long MOST_BYTES = 2 << 20;

  private record Entry(ContentFile<?> file, long addedBy) {}

  /** The entries of manifests of one kind and spec, the newest first, in order of partition. */
  public List<ManifestFile> merge(List<ManifestFile> batch) {
    List<ManifestFile> oldestFirst = new ArrayList<>(batch);
    Collections.reverse(oldestFirst);
    List<Entry> entries = new ArrayList<>();
    Parallel.map(oldestFirst, this::read).forEach(entries::addAll);
    int specId = batch.get(0).partitionSpecId();
    entries.sort(
        Comparator.comparing(
            (Entry entry) -> entry.file().partition(),
            Comparators.forType(table.spec(specId).partitionType())));
    return ManifestEntryWriter.write(
        table,
        batch.get(0).content(),
        specId,
        snapshotId,
        files,
        out -> entries.forEach(entry -> out.existing(entry.file(), entry.addedBy())));
  }

  /**
   * A parent's manifests, with the small ones merged just before a Java client would merge them. A
   * rebase discards the client's merge, so all waiting clients would otherwise repeat it for ever.
   */
  List<ManifestFile> mergeIfMany(List<ManifestFile> manifests) {
    TableMetadata metadata = table.metadata();
    int threshold =
        metadata.propertyAsInt(
            TableProperties.MANIFEST_MIN_MERGE_COUNT,
            TableProperties.MANIFEST_MIN_MERGE_COUNT_DEFAULT);
    List<ManifestFile> current =
        manifests.stream()
            .filter(manifest -> manifest.content() == ManifestContent.DATA)
            .filter(manifest -> manifest.partitionSpecId() == metadata.defaultSpecId())
            .toList();
    // This snapshot adds one, and so does the client that builds on it.
    if (current.size() + 2 < threshold
        || !metadata.propertyAsBoolean(
            TableProperties.MANIFEST_MERGE_ENABLED,
            TableProperties.MANIFEST_MERGE_ENABLED_DEFAULT)) {
      return manifests;
    }
    List<ManifestFile> small = newestSmall(current);
    if (small.size() < Math.max(2, threshold / 2)) {
      return manifests;
    }
    Set<ManifestFile> replaced = Collections.newSetFromMap(new IdentityHashMap<>());
    replaced.addAll(small);
    List<ManifestFile> result = new ArrayList<>(manifests);
    result.addAll(manifests.indexOf(small.get(0)), merge(small));
    result.removeIf(replaced::contains);
    return result;
  }

  private List<ManifestFile> newestSmall(List<ManifestFile> manifests) {
    List<ManifestFile> small = new ArrayList<>();
    long bytes = 0;
    for (ManifestFile manifest : manifests) {
      if (manifest.length() < SMALL_BYTES && bytes < MOST_BYTES) {
        small.add(manifest);
        bytes += manifest.length();
      }
    }
    return small.stream()
        .filter(manifest -> UnsupportedManifests.whyNotRewritable(table, manifest).isEmpty())
        .toList();
  }

  private List<Entry> read(ManifestFile manifest) {
    checkpoint.run();
    List<Entry> entries = new ArrayList<>();
    LiveManifestEntries.forEachLiveEntry(
        table,
        manifest,
        (file, addedBy) -> entries.add(new Entry((ContentFile<?>) file.copy(), addedBy)));
    return entries;
  }
}
