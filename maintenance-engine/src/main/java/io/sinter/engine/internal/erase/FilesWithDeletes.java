package io.sinter.engine.internal.erase;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.SnapshotFiles;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;

/**
 * The files of a snapshot that hold deleted rows. It reads no key, so a data file counts if the
 * bounds of an equality delete allow a match.
 *
 * @param oldestDelete the least sequence number of a delete file
 */
record FilesWithDeletes(List<SizedFile> dataFiles, List<SizedFile> deleteFiles, long oldestDelete) {

  static FilesWithDeletes of(SnapshotFiles head) {
    Set<SizedFile> deleteFiles = new LinkedHashSet<>();
    LongSummaryStatistics sequenceNumbers = new LongSummaryStatistics();
    for (ManifestFile manifest : head.manifests()) {
      if (manifest.content() == ManifestContent.DELETES) {
        LiveManifestEntries.forEachLiveWithoutStats(
            head.table(),
            manifest,
            file -> {
              deleteFiles.add(sized(file));
              sequenceNumbers.accept(file.dataSequenceNumber());
            });
      }
    }
    List<SizedFile> dataFiles = new ArrayList<>();
    LongList candidates = deleteFiles.isEmpty() ? LongList.of() : candidates(head);
    for (int from = 0; from < candidates.size(); from += head.batchFiles()) {
      int to = Math.min(candidates.size(), from + head.batchFiles());
      SnapshotFiles batch = head.selectHashes(new LongOpenHashSet(candidates.subList(from, to)));
      batch.dataFiles().stream()
          .filter(
              file ->
                  !batch.deletes().positionDeletesOf(file).isEmpty()
                      || !batch.deletes().equalityDeletesOf(file).isEmpty())
          .forEach(file -> dataFiles.add(sized(file)));
    }
    return new FilesWithDeletes(dataFiles, List.copyOf(deleteFiles), sequenceNumbers.getMin());
  }

  private static LongList candidates(SnapshotFiles head) {
    LongSet named = new LongOpenHashSet();
    Set<PartitionId> partitions = new HashSet<>();
    head.index()
        .forEachDeleteFile(
            file -> {
              if (file.isFileScoped()) {
                named.add(file.target());
              } else {
                partitions.add(file.partition());
              }
            });
    boolean everywhere =
        partitions.stream().anyMatch(one -> DeleteIndex.isGlobal(head.table(), one.specId()));
    LongList candidates = new LongArrayList();
    head.index()
        .forEachDataFile(
            file -> {
              if (everywhere
                  || named.contains(file.hash())
                  || partitions.contains(file.partition())) {
                candidates.add(file.hash());
              }
            });
    return candidates;
  }

  private static SizedFile sized(ContentFile<?> file) {
    return new SizedFile(file.location(), file.fileSizeInBytes());
  }
}
