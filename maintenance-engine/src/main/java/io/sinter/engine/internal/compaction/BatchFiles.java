package io.sinter.engine.internal.compaction;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.rewrite.CombinedRowMap;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/**
 * The files of a batch of tiny groups. It announces one output for each group at once, and keeps
 * their row maps in memory until they can be stored as one file.
 */
final class BatchFiles extends OutputFiles {
  private record Wanted(String label, FileFormat format, PartitionId partition) {}

  private final FrozenTable table;
  private final List<DataFile> firstInputs;
  private final Consumer<List<String>> creating;
  private final Map<String, InMemoryOutputFile> rowMaps = new ConcurrentHashMap<>();
  private @Nullable Map<Wanted, Queue<String>> announced;
  private @Nullable String combined;

  /** {@code firstInputs} has a file of each group that will write one. */
  BatchFiles(
      OutputFiles ofRun,
      FrozenTable table,
      List<DataFile> firstInputs,
      Consumer<List<String>> creating) {
    super(ofRun, location -> creating.accept(List.of(location)));
    this.table = table;
    this.firstInputs = firstInputs;
    this.creating = creating;
  }

  @Override
  public OutputFile newContentFile(
      String label, FileFormat format, PartitionSpec spec, StructLike partition) {
    String location =
        takeAnnounced(new Wanted(label, format, PartitionId.of(spec.specId(), partition)));
    return location == null
        ? super.newContentFile(label, format, spec, partition)
        : table.io().newOutputFile(location);
  }

  @Override
  public OutputFile newRowMap() {
    InMemoryOutputFile file = new InMemoryOutputFile();
    rowMaps.put(file.location(), file);
    return file;
  }

  /** Stores the row maps of the finished work, and gives that work with their real location. */
  List<StagedWork> storeRowMaps(List<StagedWork> finished) {
    List<CombinedRowMap.Part> parts = new ArrayList<>();
    List<StagedWork> stored = new ArrayList<>();
    for (StagedWork work : finished) {
      if (work instanceof StagedWork.Rewritten group) {
        byte[] map = requireNonNull(rowMaps.get(group.rowMap())).toByteArray();
        parts.add(new CombinedRowMap.Part(group.inputs(), map));
        stored.add(group.withRowMap(combinedLocation()));
      } else {
        stored.add(work);
      }
    }
    if (!parts.isEmpty()) {
      CombinedRowMap.write(table.io().newOutputFile(combinedLocation()), parts);
    }
    return stored;
  }

  /** The first request shows the label, which the other groups will nearly always share. */
  private synchronized @Nullable String takeAnnounced(Wanted wanted) {
    if (announced == null) {
      Map<Wanted, Queue<String>> names = new HashMap<>();
      List<String> all = new ArrayList<>(List.of(rowMapLocation()));
      for (DataFile input : firstInputs) {
        String location =
            contentLocation(
                wanted.label(), wanted.format(), table.spec(input.specId()), input.partition());
        Wanted key = new Wanted(wanted.label(), wanted.format(), PartitionId.of(input));
        names.computeIfAbsent(key, any -> new ArrayDeque<>(1)).add(location);
        all.add(location);
      }
      creating.accept(all);
      announced = names;
      combined = all.get(0);
    }
    Queue<String> left = announced.get(wanted);
    return left == null ? null : left.poll();
  }

  private synchronized String combinedLocation() {
    // Where all rows were deleted, no group has asked for a file.
    if (combined == null) {
      combined = super.newRowMap().location();
    }
    return combined;
  }
}
