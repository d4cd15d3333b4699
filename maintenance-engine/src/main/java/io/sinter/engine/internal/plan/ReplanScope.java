package io.sinter.engine.internal.plan;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.files.LocationHash;
import io.sinter.engine.internal.files.ManifestSummary;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.files.SnapshotIndex;
import io.sinter.engine.internal.policy.RowOrder;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/**
 * What a later pass over a batch may still work on. It finishes what the first pass began and takes
 * up nothing that was written since, so a run on a busy table ends.
 */
public final class ReplanScope {
  private final LongSet files = new LongOpenHashSet();
  private final LongSet excluded = new LongOpenHashSet();
  private final Set<String> owed = new HashSet<>();
  private final Set<String> written = new HashSet<>();
  private final Set<FileId> deletes = new HashSet<>();
  private final Set<PartitionId> gained = new HashSet<>();

  /** The first snapshot, if the partitions that gain rows from another spec are sorted whole. */
  private final @Nullable SnapshotIndex before;

  private int inputsLeft;

  /** The scope after the first plan of a batch. */
  ReplanScope(SnapshotFiles snapshotFiles, JobPlan first, JobRequest request, int inputsLeft) {
    Set<PartitionId> partitions = new HashSet<>();
    for (FileGroup group : first.groups()) {
      group
          .files()
          .forEach(
              file -> partitions.add(PartitionId.of(snapshotFiles.dataFile(file).orElseThrow())));
      if (request.type() == RunType.FULL && group.rewrites()) {
        owed.addAll(group.files());
      }
    }
    // A candidate's global equality deletes are converted in partitions that it must not rewrite.
    Predicate<PartitionId> wanted =
        CandidatePartition.filter(request.policy(), snapshotFiles.table());
    partitions.removeIf(wanted.negate());
    this.before =
        sortsGainingPartitions(first.groups(), snapshotFiles, request)
            ? snapshotFiles.index()
            : null;
    snapshotFiles.dataFiles().stream()
        .filter(file -> partitions.contains(PartitionId.of(file)))
        .forEach(file -> files.add(LocationHash.of(file.location())));
    snapshotFiles.deletes().all().stream()
        .filter(
            file ->
                partitions.contains(PartitionId.of(file))
                    || (file.partition().size() == 0 && wanted.test(PartitionId.of(file))))
        .forEach(file -> deletes.add(FileId.of(file)));
    this.inputsLeft = inputsLeft;
  }

  /** Whether later passes sort the partitions to which these groups move rows. */
  static boolean sortsGainingPartitions(
      List<FileGroup> groups, SnapshotFiles files, JobRequest request) {
    return groups.stream().anyMatch(group -> group.kind() == FileGroup.Kind.REPARTITION)
        && RowOrder.of(files.table(), request.policy()).isPresent();
  }

  public void recordRewrite(List<String> inputs, List<String> outputs) {
    inputsLeft -= inputs.size();
    files.removeAll(LocationHash.of(inputs));
    files.addAll(LocationHash.of(outputs));
    written.addAll(outputs);
  }

  /** Leaves out files whose group failed or gained nothing, as it would again. */
  public void exclude(FileGroup group) {
    excluded.addAll(LocationHash.of(group.files()));
  }

  /** The files to load for the next pass. */
  LongSet hashes(SnapshotFiles head) {
    if (before != null) {
      addGainingPartitions(before, head);
    }
    LongSet hashes = LocationHash.of(deletes.stream().map(FileId::location).toList());
    hashes.addAll(files);
    return hashes;
  }

  boolean covers(ContentFile<?> file) {
    if (file instanceof DataFile) {
      long hash = LocationHash.of(file.location());
      return files.contains(hash) && !excluded.contains(hash);
    }
    return deletes.contains(FileId.of(file));
  }

  /** Whether Full has yet to rewrite the file. */
  boolean needsRewrite(DataFile file) {
    return owed.contains(file.location());
  }

  boolean wrote(DataFile file) {
    return written.contains(file.location());
  }

  int inputsLeft() {
    return inputsLeft;
  }

  /** Those that do not fit have only their new files sorted, and wait for a later batch or run. */
  private void addGainingPartitions(SnapshotIndex first, SnapshotFiles head) {
    Set<PartitionId> fresh = new HashSet<>();
    head.index().forEachDataFile(LocationHash.of(written), file -> fresh.add(file.partition()));
    fresh.removeAll(gained);
    gained.addAll(fresh);
    first
        .<LongArrayList>byPartition(
            partition -> new LongArrayList(),
            (hashes, file) -> {
              if (file.kind() == ManifestSummary.Kind.DATA && fresh.contains(file.partition())) {
                hashes.add(file.hash());
              }
            })
        .values()
        .stream()
        .filter(hashes -> files.size() + hashes.size() <= 2L * head.batchFiles())
        .forEach(files::addAll);
  }
}
