package io.sinter.engine.internal.statistics;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.ManifestSummary;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.PositionDeleteReader;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.UnsupportedFeatures;
import io.sinter.engine.internal.publish.WorkProgress;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Parallel;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.roaringbitmap.RoaringBitmap;

/** Adds the values that some columns have in data files to their sketches. */
final class SketchScan {
  /** After so much, a task gives its memory back to the node's rewrites. */
  private static final long TASK_BYTES = 256 << 20;

  /** A task reads its columns side by side, and a second fills the gaps that a slow one leaves. */
  private static final int TASKS_AT_ONCE =
      Math.max(2, Runtime.getRuntime().availableProcessors() / 2);

  private final JobContext context;
  private final SnapshotFiles head;
  private final FrozenTable table;
  private final List<Types.NestedField> columns;
  private final AtomicReferenceArray<ThetaSketch> sketches;
  private final LongAdder rows = new LongAdder();

  /** {@code start} has a sketch for each of the columns. */
  SketchScan(
      JobContext context,
      SnapshotFiles head,
      List<Types.NestedField> columns,
      List<ThetaSketch> start) {
    this.context = context;
    this.head = head;
    this.table = head.table();
    this.columns = columns;
    this.sketches = new AtomicReferenceArray<>(start.toArray(ThetaSketch[]::new));
  }

  ThetaSketch sketch(int column) {
    return sketches.get(column);
  }

  /** How many rows it has added. */
  long rows() {
    return rows.sum();
  }

  /** Adds the rows of the snapshot, without those that are deleted. */
  void addLiveRows() {
    // A partition's files stay together, so that its equality deletes are read once.
    LongList hashes = new LongArrayList();
    head.index()
        .<LongList>byPartition(
            partition -> new LongArrayList(),
            (list, file) -> {
              if (file.kind() == ManifestSummary.Kind.DATA) {
                list.add(file.hash());
              }
            })
        .values()
        .forEach(hashes::addAll);
    for (int from = 0; from < hashes.size(); from += head.batchFiles()) {
      int to = Math.min(hashes.size(), from + head.batchFiles());
      addLiveRows(head.selectHashes(new LongOpenHashSet(hashes.subList(from, to))));
    }
  }

  /** Adds every row of the files that the changes added. */
  void addNewRows(TableChanges changes) {
    List<DataFile> batch = new ArrayList<>();
    changes.forEachAddedFile(
        file -> {
          synchronized (batch) {
            batch.add(file);
            if (batch.size() >= head.batchFiles()) {
              addWhole(batch);
              batch.clear();
            }
          }
        });
    addWhole(batch);
  }

  private void addWhole(List<DataFile> files) {
    requireReadable(files, Set.of());
    read(
        files,
        task -> task.stream().map(file -> new MergeInput(file, new RoaringBitmap())).toList());
  }

  private void addLiveRows(SnapshotFiles batch) {
    DeleteIndex deletes = batch.deletes();
    Set<String> deleteFiles = new HashSet<>();
    deletes.all().forEach(file -> deleteFiles.add(file.location()));
    requireReadable(batch.dataFiles(), deleteFiles);
    Map<String, RoaringBitmap> matched = new HashMap<>();
    if (deletes.all().stream().anyMatch(DeleteIndex::isEquality)) {
      for (List<DataFile> partition :
          batch.dataFiles().stream().collect(groupingBy(PartitionId::of)).values()) {
        matched.putAll(
            context
                .merger()
                .deleteMatcher(table, context.progress()::checkpoint)
                .match(
                    partition,
                    deletes::equalityDeletesOf,
                    refusal -> {
                      throw refusal;
                    }));
      }
    }
    read(
        batch.dataFiles(),
        task -> {
          Map<String, RoaringBitmap> deleted =
              PositionDeleteReader.readAll(table, task, deletes::positionDeletesOf);
          deleted.forEach((file, gone) -> gone.or(matched.getOrDefault(file, new RoaringBitmap())));
          return task.stream()
              .map(file -> new MergeInput(file, requireNonNull(deleted.get(file.location()))))
              .toList();
        });
  }

  /** A sketch tells whether a column has a value, so another table's files must stay unread. */
  private void requireReadable(List<DataFile> files, Set<String> further) {
    Set<String> locations = new HashSet<>(further);
    for (DataFile file : files) {
      locations.add(file.location());
      UnsupportedFeatures.whyNotReadable(file, false)
          .ifPresent(
              reason -> {
                throw new IllegalStateException(reason);
              });
    }
    context
        .runContext()
        .ownership()
        .findForeignFiles(table, locations)
        .forEach(
            (location, problem) -> {
              throw new IllegalStateException("Cannot read " + location + ": " + problem + ".");
            });
  }

  private void read(List<DataFile> files, Function<List<DataFile>, List<MergeInput>> withDeletes) {
    long all = files.stream().mapToLong(DataFile::fileSizeInBytes).sum();
    long share = Math.min(TASK_BYTES, all / TASKS_AT_ONCE + 1);
    List<List<DataFile>> tasks = new ArrayList<>();
    long bytes = share;
    for (DataFile file : files) {
      if (bytes >= share) {
        tasks.add(new ArrayList<>());
        bytes = 0;
      }
      tasks.get(tasks.size() - 1).add(file);
      bytes += file.fileSizeInBytes();
    }
    context.progress().addPlanned(tasks.size(), all);
    Parallel.map(tasks, TASKS_AT_ONCE, task -> add(withDeletes.apply(task))).forEach(rows::add);
  }

  private long add(List<MergeInput> sources) {
    WorkProgress progress =
        new WorkProgress(
            context.progress(),
            sources.stream().mapToLong(source -> source.file().fileSizeInBytes()).sum());
    MergeTask task = MergeTask.toRead(table, new Schema(columns), sources, progress.checkpoint());
    List<SketchBuilder> builders =
        IntStream.range(0, columns.size())
            .mapToObj(at -> new SketchBuilder(columns.get(at).type(), sketch(at).theta()))
            .toList();
    context.merger().collect(task, builders, (long) builders.size() * SketchBuilder.MAX_BYTES);
    for (int column = 0; column < builders.size(); column++) {
      sketches.accumulateAndGet(column, builders.get(column).build(), ThetaSketch::union);
    }
    progress.finish(1);
    return task.liveRows();
  }
}
