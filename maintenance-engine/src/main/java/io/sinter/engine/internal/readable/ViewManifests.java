package io.sinter.engine.internal.readable;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.sinter.engine.internal.snapshot.ManifestEntryWriter;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;

/**
 * The delete manifests of the view's latest copy. The next copy keeps those that it does not
 * change.
 */
final class ViewManifests {
  /** A change to one delete file costs the writing of no more entries than this. */
  private static final int MAX_ENTRIES = 1000;

  private record Written(List<ManifestFile> manifests, List<DeleteFile> files) {}

  private final List<Written> written = new ArrayList<>();

  /**
   * The manifests that list just these files, which it tells apart by identity.
   *
   * @param sequenceNumber for the files that have none yet
   */
  List<ManifestFile> update(
      FrozenTable table,
      List<DeleteFile> wanted,
      long snapshotId,
      long sequenceNumber,
      OutputFiles files) {
    Set<DeleteFile> unlisted = Collections.newSetFromMap(new IdentityHashMap<>());
    unlisted.addAll(wanted);
    written.removeIf(one -> !unlisted.containsAll(one.files()));
    written.forEach(one -> one.files().forEach(unlisted::remove));
    wanted.stream()
        .filter(unlisted::contains)
        .collect(groupingBy(DeleteFile::specId))
        .forEach(
            (specId, added) -> {
              List<DeleteFile> entries = withSmallManifests(specId, added);
              for (int from = 0; from < entries.size(); from += MAX_ENTRIES) {
                List<DeleteFile> some =
                    List.copyOf(
                        entries.subList(from, Math.min(entries.size(), from + MAX_ENTRIES)));
                Consumer<ManifestEntryWriter<?>> fill =
                    out ->
                        some.forEach(
                            file ->
                                out.existing(
                                    file,
                                    snapshotId,
                                    requireNonNullElse(file.dataSequenceNumber(), sequenceNumber)));
                written.add(
                    new Written(
                        ManifestEntryWriter.write(
                            table, ManifestContent.DELETES, specId, snapshotId, files, fill),
                        some));
              }
            });
    return written.stream().flatMap(one -> one.manifests().stream()).toList();
  }

  /** Takes over the manifests as a manifest list has them, which has given them their numbers. */
  void adopt(List<ManifestFile> listed) {
    Map<String, ManifestFile> byPath =
        listed.stream().collect(toMap(ManifestFile::path, manifest -> manifest));
    written.removeIf(
        one -> !one.manifests().stream().allMatch(manifest -> byPath.containsKey(manifest.path())));
    written.replaceAll(
        one ->
            new Written(
                one.manifests().stream()
                    .map(manifest -> requireNonNull(byPath.get(manifest.path())))
                    .toList(),
                one.files()));
  }

  void clear() {
    written.clear();
  }

  /** Takes in the spec's manifests that are not much larger, so that there are always few. */
  private List<DeleteFile> withSmallManifests(int specId, List<DeleteFile> added) {
    List<DeleteFile> entries = new ArrayList<>(added);
    for (int index = written.size() - 1; index >= 0; index--) {
      List<DeleteFile> files = written.get(index).files();
      if (files.get(0).specId() == specId
          && files.size() <= Math.min(2 * entries.size(), MAX_ENTRIES / 2)) {
        entries.addAll(files);
        written.remove(index);
      }
    }
    return entries;
  }
}
