package io.sinter.engine.rewrite;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.sinter.engine.deletes.PositionDeletes;
import io.sinter.engine.layout.DeleteIndex;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.layout.Partition;
import io.sinter.engine.plan.Group;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.NewFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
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
  private final Map<Partition, Matches> matches = new HashMap<>();

  /** The rows that equality deletes take from the plan's files in a partition, found once. */
  private final class Matches {
    final List<DataFile> targets = new ArrayList<>();
    private @Nullable Map<String, RoaringBitmap> found;

    synchronized RoaringBitmap in(DataFile file) {
      if (found == null) {
        found =
            merger.equalityDeletes(table, checkpoint).match(targets, layout.deletes()::equalities);
      }
      return requireNonNull(found.get(file.location()));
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
    groups.stream()
        .flatMap(group -> inputs(group).stream())
        .forEach(
            file ->
                matches
                    .computeIfAbsent(Partition.of(file), key -> new Matches())
                    .targets
                    .add(file));
  }

  /** Empty if a merge came out in as many files as went in, which would be merged for ever. */
  public Optional<Staged> stage(Group group) {
    checkpoint.run();
    List<DataFile> inputs = inputs(group);
    return switch (group.kind()) {
      case SWEEP ->
          Optional.of(
              new Staged.Rewritten(
                  newId(), origin, List.of(), List.of(), Set.of(), null, Map.of()));
      case CONVERT ->
          Optional.of(
              Staged.Converted.of(
                  origin, inputs.stream().collect(toMap(DataFile::location, this::matched))));
      case MERGE, REWRITE, REPARTITION -> rewrite(group, inputs);
    };
  }

  private Optional<Staged> rewrite(Group group, List<DataFile> inputs) {
    Map<String, RoaringBitmap> positions =
        PositionDeletes.of(table, inputs, layout.deletes()::positions);
    List<Source> sources =
        inputs.stream()
            .map(
                file ->
                    new Source(
                        file,
                        RoaringBitmap.or(
                            requireNonNull(positions.get(file.location())), matched(file))))
            .toList();
    List<DataFile> outputs;
    RowMap rowMap;
    Map<String, Long> bytesByPath;
    if (group.kind() == Group.Kind.REPARTITION && !table.spec().fields().isEmpty()) {
      Repartitioner.Result result =
          Repartitioner.rewrite(
              task(sources, table.spec(), new PartitionData(table.spec().partitionType())),
              merger.memory(),
              partition -> newFile(table.spec(), partition));
      outputs = result.outputs();
      checkRows(sources, outputs);
      rowMap = result.rowMap();
      bytesByPath = Map.of("record: the partition spec changes", group.bytes());
    } else {
      Merged merged =
          merger.merge(
              group.kind() == Group.Kind.REPARTITION
                  ? task(sources, table.spec(), new PartitionData(table.spec().partitionType()))
                  : task(
                      sources,
                      requireNonNull(table.specs().get(inputs.get(0).specId())),
                      inputs.get(0).partition()));
      outputs = merged.outputs();
      checkRows(sources, outputs);
      rowMap = RowMap.inOrder(sources, outputs);
      bytesByPath = merged.inputBytesByPath();
    }
    if (group.kind() == Group.Kind.MERGE
        && outputs.size() >= inputs.size()
        && !hasDeletes(inputs)) {
      return Optional.empty();
    }
    OutputFile mapFile = files.rowMap();
    rowMap.write(mapFile);
    return Optional.of(
        new Staged.Rewritten(
            newId(),
            origin,
            group.files(),
            outputs.stream().map(file -> StoredFile.of(table, file)).toList(),
            Set.copyOf(TypeUtil.indexById(table.schema().asStruct()).keySet()),
            mapFile.location(),
            bytesByPath));
  }

  private MergeTask task(List<Source> sources, PartitionSpec spec, StructLike partition) {
    Schema schema =
        table.formatVersion() >= 3
            ? MetadataColumns.schemaWithRowLineage(table.schema())
            : table.schema();
    return new MergeTask(
        table,
        schema,
        spec,
        partition,
        sources,
        request.policy().fileSizes().target(),
        request.type() != RunType.FULL,
        () -> newFile(spec, partition),
        checkpoint);
  }

  private OutputFile newFile(PartitionSpec spec, StructLike partition) {
    return files.content(request.type().toString(), FileFormat.PARQUET, spec, partition);
  }

  private boolean hasDeletes(List<DataFile> inputs) {
    DeleteIndex deletes = layout.deletes();
    return inputs.stream()
        .anyMatch(
            file -> !deletes.positions(file).isEmpty() || !deletes.equalities(file).isEmpty());
  }

  private static void checkRows(List<Source> sources, List<DataFile> outputs) {
    long expected = sources.stream().mapToLong(Source::liveRows).sum();
    long written = outputs.stream().mapToLong(DataFile::recordCount).sum();
    if (written != expected) {
      throw new IllegalStateException(
          "Cannot publish the rewrite of %s and %d more files: it holds %d rows, and they hold %d"
              .formatted(sources.get(0).file().location(), sources.size() - 1, written, expected));
    }
  }

  private RoaringBitmap matched(DataFile file) {
    return requireNonNull(matches.get(Partition.of(file))).in(file);
  }

  private List<DataFile> inputs(Group group) {
    return group.files().stream().map(file -> layout.dataFile(file).orElseThrow()).toList();
  }

  private static String newId() {
    return UUID.randomUUID().toString();
  }
}
