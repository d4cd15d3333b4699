package io.sinter.engine.rewrite;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.check.RewriteCheck;
import io.sinter.engine.deletes.PositionDeletes;
import io.sinter.engine.layout.DeleteIndex;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.layout.Partition;
import io.sinter.engine.order.RowOrder;
import io.sinter.engine.order.SortMark;
import io.sinter.engine.plan.Group;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.refusal.Refusals;
import io.sinter.engine.refusal.RefusedFileException;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.NewFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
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

/** Does the groups of one plan, from any number of threads, and commits nothing. */
public final class Stager {
  private final Layout layout;
  private final FrozenTable table;
  private final Request request;
  private final Merger merger;
  private final NewFiles files;
  private final Runnable checkpoint;
  private final Staged.Origin origin;
  private final Refusals refusals;
  private final Map<Partition, Matches> matches = new HashMap<>();

  private record Written(Merged merged, OutputFile rowMap, int sortOrderId) {}

  /** The rows that equality deletes take from the plan's files in a partition, found once. */
  private final class Matches {
    final List<DataFile> targets = new ArrayList<>();
    private @Nullable Map<String, RoaringBitmap> found;

    /** Finding them can refuse any of the targets, for which the result then means nothing. */
    synchronized RoaringBitmap in(DataFile file) {
      if (found == null) {
        found =
            merger
                .equalityDeletes(table, checkpoint)
                .match(usable(targets), layout.deletes()::equalities, refusals::add);
      }
      return found.getOrDefault(file.location(), new RoaringBitmap());
    }
  }

  public Stager(
      Layout layout,
      List<Group> groups,
      Request request,
      Merger merger,
      NewFiles files,
      Runnable checkpoint) {
    this.layout = layout;
    this.table = layout.table();
    this.request = request;
    this.merger = merger;
    this.files = files;
    this.checkpoint = checkpoint;
    this.origin =
        new Staged.Origin(requireNonNull(layout.snapshot()).snapshotId(), table.formatVersion());
    this.refusals = new Refusals(layout, request.refused());
    groups.stream()
        .flatMap(group -> inputs(group).stream())
        .forEach(
            file ->
                matches
                    .computeIfAbsent(Partition.of(file), key -> new Matches())
                    .targets
                    .add(file));
  }

  /**
   * Does the group without the files that turn out to be refused, which it adds to the request's.
   * Empty if none is left, or if a merge came out in as many files as went in, which would be
   * merged for ever.
   */
  public Optional<Staged> stage(Group group) {
    checkpoint.run();
    return switch (group.kind()) {
      case SWEEP ->
          Optional.of(
              new Staged.Rewritten(
                  newId(), origin, List.of(), List.of(), Set.of(), null, Map.of()));
      case CONVERT -> {
        Map<DataFile, RoaringBitmap> matched = deletedRows(inputs(group), this::matched);
        Map<String, RoaringBitmap> byLocation = new HashMap<>();
        matched.forEach((file, positions) -> byLocation.put(file.location(), positions));
        yield matched.isEmpty()
            ? Optional.empty()
            : Optional.of(Staged.Converted.of(origin, byLocation));
      }
      case MERGE, REWRITE, REPARTITION -> rewrite(group);
    };
  }

  private Optional<Staged> rewrite(Group group) {
    List<Source> sources = sources(inputs(group));
    try {
      return rewrite(group.kind(), sources);
    } catch (RefusedFileException first) {
      refusals.add(first);
      // To begin again after each would read a group of many such files many times.
      for (Source source : sources) {
        if (!isRefused(source.file())) {
          try {
            merger.tryReading(task(group.kind(), List.of(source), ""));
          } catch (RefusedFileException another) {
            refusals.add(another);
          }
        }
      }
      return rewrite(
          group.kind(), sources.stream().filter(source -> !isRefused(source.file())).toList());
    }
  }

  private Optional<Staged> rewrite(Group.Kind kind, List<Source> sources) {
    List<DataFile> inputs = sources.stream().map(Source::file).toList();
    boolean mustShrink = kind == Group.Kind.MERGE && !hasDeletes(inputs);
    if (inputs.size() < (mustShrink ? 2 : 1)) {
      return Optional.empty();
    }
    Written written = write(kind, sources);
    List<DataFile> outputs = written.merged().outputs();
    if (mustShrink && outputs.size() >= inputs.size()) {
      return Optional.empty();
    }
    return Optional.of(
        new Staged.Rewritten(
            newId(),
            origin,
            inputs.stream().map(DataFile::location).toList(),
            outputs.stream()
                .map(file -> StoredFile.of(table, file, written.sortOrderId()))
                .toList(),
            Set.copyOf(TypeUtil.indexById(table.schema().asStruct()).keySet()),
            written.rowMap().location(),
            written.merged().inputBytesByPath()));
  }

  private Written write(Group.Kind kind, List<Source> sources) {
    String label = request.type().toString();
    if (kind == Group.Kind.REPARTITION) {
      // Other files may share the new partitions, so those are sorted in a later pass.
      MergeTask task = task(kind, sources, label);
      return table.spec().isUnpartitioned()
          ? merge(task)
          : reorder(task, merger::repartition, SortOrder.unsorted().orderId());
    }
    Optional<RowOrder> order =
        request.type() == RunType.LITE ? Optional.empty() : RowOrder.of(table, request.policy());
    if (order.isEmpty()) {
      return merge(task(kind, sources, label));
    }
    String mark = SortMark.of(order.get(), table, request.policy()).label();
    return reorder(
        task(kind, sources, label + "-" + mark),
        (task, rowMap) -> merger.sort(task, order.get(), rowMap),
        order.get().sortOrderId());
  }

  private Written merge(MergeTask task) {
    Merged merged = RewriteCheck.run(layout, task, merger::merge);
    OutputFile rowMap = files.rowMap();
    RowMap.inOrder(task.sources(), merged.outputs()).write(rowMap);
    return new Written(merged, rowMap, SortOrder.unsorted().orderId());
  }

  private Written reorder(
      MergeTask task, BiFunction<MergeTask, OutputFile, Merged> sort, int sortOrderId) {
    OutputFile rowMap = files.rowMap();
    return new Written(
        RewriteCheck.run(layout, task, checked -> sort.apply(checked, rowMap)),
        rowMap,
        sortOrderId);
  }

  private MergeTask task(Group.Kind kind, List<Source> sources, String label) {
    DataFile first = sources.get(0).file();
    boolean moves = kind == Group.Kind.REPARTITION;
    PartitionSpec spec = moves ? table.spec() : requireNonNull(table.specs().get(first.specId()));
    StructLike partition = moves ? new PartitionData(spec.partitionType()) : first.partition();
    return MergeTask.of(table, spec, partition, sources, request, files, label, checkpoint);
  }

  private List<Source> sources(List<DataFile> inputs) {
    Map<String, RoaringBitmap> positions =
        PositionDeletes.of(table, usable(inputs), layout.deletes()::positions, refusals::add);
    return deletedRows(
            inputs,
            file -> RoaringBitmap.or(requireNonNull(positions.get(file.location())), matched(file)))
        .entrySet()
        .stream()
        .map(file -> new Source(file.getKey(), file.getValue()))
        .toList();
  }

  /** In the order of the inputs, and only for those that are not refused by the end. */
  private Map<DataFile, RoaringBitmap> deletedRows(
      List<DataFile> inputs, Function<DataFile, RoaringBitmap> find) {
    Map<DataFile, RoaringBitmap> deleted = new LinkedHashMap<>();
    usable(inputs).forEach(file -> deleted.put(file, find.apply(file)));
    deleted.keySet().removeIf(this::isRefused);
    return deleted;
  }

  private boolean hasDeletes(List<DataFile> inputs) {
    DeleteIndex deletes = layout.deletes();
    return inputs.stream()
        .anyMatch(
            file -> !deletes.positions(file).isEmpty() || !deletes.equalities(file).isEmpty());
  }

  private RoaringBitmap matched(DataFile file) {
    return requireNonNull(matches.get(Partition.of(file))).in(file);
  }

  private List<DataFile> usable(List<DataFile> candidates) {
    return candidates.stream().filter(file -> !isRefused(file)).toList();
  }

  private boolean isRefused(DataFile file) {
    return refusals.against(file, request.type()).isPresent();
  }

  private List<DataFile> inputs(Group group) {
    return group.files().stream().map(file -> layout.dataFile(file).orElseThrow()).toList();
  }

  private static String newId() {
    return UUID.randomUUID().toString();
  }
}
