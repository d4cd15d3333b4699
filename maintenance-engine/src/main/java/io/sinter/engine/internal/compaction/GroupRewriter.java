package io.sinter.engine.internal.compaction;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.check.RewriteVerifier;
import io.sinter.engine.internal.columnar.FileMerger;
import io.sinter.engine.internal.deletes.EqualityDeleteMatcher;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.PositionDeleteReader;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.plan.ActiveRefusals;
import io.sinter.engine.internal.plan.FileGroup;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.policy.SortLabel;
import io.sinter.engine.internal.rewrite.Checkpoint;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeRowMap;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.rewrite.RefusedFileException;
import io.sinter.engine.internal.rewrite.SerializedDataFile;
import io.sinter.engine.internal.rewrite.SortPart;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Rewrites the groups of one plan, from any number of threads, and commits nothing. */
public final class GroupRewriter {
  private final SnapshotFiles snapshotFiles;
  private final FrozenTable table;
  private final JobRequest request;
  private final FileMerger merger;
  private final OutputFiles files;
  private final Runnable checkpoint;
  private final StagedWork.Origin origin;
  private final ActiveRefusals refusals;
  private final Map<PartitionId, EqualityMatches> matches = new HashMap<>();

  private record Written(MergeResult merged, OutputFile rowMap, int sortOrderId) {}

  /** The rows that equality deletes take from the plan's files in a partition, found once. */
  private final class EqualityMatches {
    final List<DataFile> targets = new ArrayList<>();
    private @Nullable Map<String, RoaringBitmap> found;

    /** Finding them can refuse any of the targets, for which the result then means nothing. */
    synchronized RoaringBitmap rowsOf(DataFile file) {
      if (found == null) {
        EqualityDeleteMatcher matcher = merger.deleteMatcher(table, checkpoint);
        DeleteIndex deletes = snapshotFiles.deletes();
        found = matcher.match(withoutRefused(targets), deletes::equalityDeletesOf, refusals::add);
      }
      return found.getOrDefault(file.location(), new RoaringBitmap());
    }
  }

  public GroupRewriter(
      SnapshotFiles snapshotFiles,
      List<FileGroup> groups,
      JobRequest request,
      FileMerger merger,
      OutputFiles files,
      Runnable checkpoint) {
    this.snapshotFiles = snapshotFiles;
    this.table = snapshotFiles.table();
    this.request = request;
    this.merger = merger;
    this.files = files;
    this.checkpoint = checkpoint;
    this.origin = StagedWork.Origin.of(table, requireNonNull(snapshotFiles.snapshot()));
    this.refusals = new ActiveRefusals(snapshotFiles, request.refused());
    for (DataFile file : groups.stream().flatMap(group -> inputs(group).stream()).toList()) {
      matches.computeIfAbsent(PartitionId.of(file), key -> new EqualityMatches()).targets.add(file);
    }
  }

  /**
   * Does the group without the files that turn out to be refused, which it adds to the request's.
   * Empty if none is left, or if a merge came out in as many files as went in, which would be
   * merged for ever.
   *
   * @param shares told how much of the group is done
   */
  public Optional<StagedWork> rewriteGroup(FileGroup group, DoubleConsumer shares) {
    checkpoint.run();
    return switch (group.kind()) {
      case SWEEP ->
          Optional.of(
              new StagedWork.Rewritten(
                  newId(), origin, List.of(), List.of(), Set.of(), null, Map.of()));
      case CONVERT -> {
        Map<DataFile, RoaringBitmap> matched =
            deletedRows(inputs(group), this::equalityDeletedRows);
        Map<String, RoaringBitmap> byLocation = new HashMap<>();
        matched.forEach((file, positions) -> byLocation.put(file.location(), positions));
        yield matched.isEmpty()
            ? Optional.empty()
            : Optional.of(StagedWork.Converted.of(origin, byLocation));
      }
      case MERGE, REWRITE, REPARTITION -> rewrite(group, Checkpoint.of(checkpoint, shares));
    };
  }

  private Optional<StagedWork> rewrite(FileGroup group, Checkpoint own) {
    List<MergeInput> sources = sources(inputs(group));
    try {
      return rewrite(group, sources, own);
    } catch (RefusedFileException first) {
      refusals.add(first);
      // To begin again after each would read a group of many such files many times.
      for (MergeInput source : sources) {
        if (!isRefused(source.file())) {
          try {
            merger.checkReadable(task(group.kind(), List.of(source), "", checkpoint::run));
          } catch (RefusedFileException another) {
            refusals.add(another);
          }
        }
      }
      return rewrite(
          group, sources.stream().filter(source -> !isRefused(source.file())).toList(), own);
    }
  }

  private Optional<StagedWork> rewrite(FileGroup group, List<MergeInput> sources, Checkpoint own) {
    List<DataFile> inputs = sources.stream().map(MergeInput::file).toList();
    boolean mustShrink = group.kind() == FileGroup.Kind.MERGE && !hasDeletes(inputs);
    if (inputs.size() < (mustShrink ? 2 : 1)) {
      return Optional.empty();
    }
    Written written =
        group.part() == null
            ? write(group.kind(), sources, own)
            : sortPart(group.kind(), group.part(), sources, own);
    List<DataFile> outputs = written.merged().outputs();
    if (mustShrink && outputs.size() >= inputs.size()) {
      return Optional.empty();
    }
    return Optional.of(
        new StagedWork.Rewritten(
            newId(),
            origin,
            inputs.stream().map(DataFile::location).toList(),
            outputs.stream()
                .map(file -> SerializedDataFile.of(table, file, written.sortOrderId()))
                .toList(),
            Set.copyOf(TypeUtil.indexById(table.schema().asStruct()).keySet()),
            written.rowMap().location(),
            written.merged().inputBytesByPath()));
  }

  private Written write(FileGroup.Kind kind, List<MergeInput> sources, Checkpoint own) {
    String label = request.type().toString();
    if (kind == FileGroup.Kind.REPARTITION) {
      // Other files may share the new partitions, so those are sorted in a later pass.
      MergeTask task = task(kind, sources, label, own);
      return table.spec().isUnpartitioned()
          ? merge(task)
          : mergeReordered(task, merger::repartition, SortOrder.unsorted().orderId());
    }
    Optional<RowOrder> order =
        request.type() == RunType.LITE ? Optional.empty() : RowOrder.of(table, request.policy());
    if (order.isEmpty()) {
      return merge(task(kind, sources, label, own));
    }
    String mark = SortLabel.of(order.get(), table, request.policy()).label();
    return mergeReordered(
        task(kind, sources, label + "-" + mark, own),
        (task, rowMap) -> merger.sort(task, order.get(), rowMap),
        order.get().sortOrderId());
  }

  /** A part's statistics say nothing by themselves, so {@link DividedSorts} verifies the whole. */
  private Written sortPart(
      FileGroup.Kind kind, SortPart part, List<MergeInput> sources, Checkpoint own) {
    RowOrder order = RowOrder.of(table, request.policy()).orElseThrow();
    MergeTask task = task(kind, sources, request.type() + "-" + part.label(), own);
    OutputFile rowMap = files.newRowMap();
    return new Written(merger.sortPart(task, order, part, rowMap), rowMap, order.sortOrderId());
  }

  private Written merge(MergeTask task) {
    MergeResult merged =
        RewriteVerifier.rewriteAndVerify(snapshotFiles, task, merger.memory(), merger::merge);
    OutputFile rowMap = files.newRowMap();
    MergeRowMap.inOrder(task.sources(), merged.outputs()).write(rowMap);
    return new Written(merged, rowMap, SortOrder.unsorted().orderId());
  }

  private Written mergeReordered(
      MergeTask task, BiFunction<MergeTask, OutputFile, MergeResult> sort, int sortOrderId) {
    OutputFile rowMap = files.newRowMap();
    return new Written(
        RewriteVerifier.rewriteAndVerify(
            snapshotFiles, task, merger.memory(), checked -> sort.apply(checked, rowMap)),
        rowMap,
        sortOrderId);
  }

  private MergeTask task(
      FileGroup.Kind kind, List<MergeInput> sources, String label, Checkpoint own) {
    DataFile first = sources.get(0).file();
    boolean moves = kind == FileGroup.Kind.REPARTITION;
    PartitionSpec spec = moves ? table.spec() : requireNonNull(table.specs().get(first.specId()));
    StructLike partition = moves ? new PartitionData(spec.partitionType()) : first.partition();
    return MergeTask.of(
        table, spec, partition, sources, request.type(), request.policy(), files, label, own);
  }

  private List<MergeInput> sources(List<DataFile> inputs) {
    Map<String, RoaringBitmap> positions =
        PositionDeleteReader.readAll(
            table,
            withoutRefused(inputs),
            snapshotFiles.deletes()::positionDeletesOf,
            refusals::add);
    return deletedRows(
            inputs,
            file ->
                RoaringBitmap.or(
                    requireNonNull(positions.get(file.location())), equalityDeletedRows(file)))
        .entrySet()
        .stream()
        .map(file -> new MergeInput(file.getKey(), file.getValue()))
        .toList();
  }

  /** In the order of the inputs, and only for those that are not refused by the end. */
  private Map<DataFile, RoaringBitmap> deletedRows(
      List<DataFile> inputs, Function<DataFile, RoaringBitmap> find) {
    Map<DataFile, RoaringBitmap> deleted = new LinkedHashMap<>();
    withoutRefused(inputs).forEach(file -> deleted.put(file, find.apply(file)));
    deleted.keySet().removeIf(this::isRefused);
    return deleted;
  }

  private boolean hasDeletes(List<DataFile> inputs) {
    DeleteIndex deletes = snapshotFiles.deletes();
    return inputs.stream()
        .anyMatch(
            file ->
                !deletes.positionDeletesOf(file).isEmpty()
                    || !deletes.equalityDeletesOf(file).isEmpty());
  }

  private RoaringBitmap equalityDeletedRows(DataFile file) {
    return requireNonNull(matches.get(PartitionId.of(file))).rowsOf(file);
  }

  private List<DataFile> withoutRefused(List<DataFile> candidates) {
    return candidates.stream().filter(file -> !isRefused(file)).toList();
  }

  private boolean isRefused(DataFile file) {
    return refusals.find(file, request.type()).isPresent();
  }

  private List<DataFile> inputs(FileGroup group) {
    return group.files().stream().map(file -> snapshotFiles.dataFile(file).orElseThrow()).toList();
  }

  private static String newId() {
    return UUID.randomUUID().toString();
  }
}
