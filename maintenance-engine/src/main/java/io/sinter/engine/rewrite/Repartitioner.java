package io.sinter.engine.rewrite;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.layout.Partition;
import io.sinter.engine.storage.MemoryBudget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.TypeUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * Rewrites files into another partition spec. Each open partition holds a row group, so those that
 * do not fit into the memory wait for another read of the inputs.
 */
final class Repartitioner {
  /** Each also holds a file or a connection. */
  private static final int OPEN_PARTITIONS = 64;

  record Result(List<DataFile> outputs, RowMap rowMap) {}

  private record Run(String input, int file, int start, RoaringBitmap positions) {}

  private static final class Sink {
    final RollingRecords records;
    final List<Run> runs = new ArrayList<>();

    Sink(RollingRecords records) {
      this.records = records;
    }

    void write(String input, int position, Record row) {
      Run last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
      if (last == null || last.file() != records.nextFile() || !last.input().equals(input)) {
        last =
            new Run(input, records.nextFile(), (int) records.nextPosition(), new RoaringBitmap());
        runs.add(last);
      }
      last.positions().add(position);
      records.write(row);
    }
  }

  private final MergeTask task;
  private final Function<StructLike, OutputFile> newFile;
  private final WriterMemory writer;

  /** About how much of the inputs each partition takes. */
  private final Map<Partition, Double> inputBytes = new HashMap<>();

  private final List<DataFile> outputs = new ArrayList<>();
  private final Map<String, List<RowMap.Slice>> slices = new LinkedHashMap<>();

  /** What the open partitions leave of the lease. */
  private long freeBytes;

  private Repartitioner(MergeTask task, Function<StructLike, OutputFile> newFile) {
    this.writer = new WriterMemory(task);
    this.newFile = newFile;
    this.task = task;
    task.sources().forEach(source -> slices.put(source.file().location(), new ArrayList<>()));
  }

  /** Takes each row's partition from its values, whatever partition the task names. */
  static Result rewrite(
      MergeTask task, MemoryBudget memory, Function<StructLike, OutputFile> newFile) {
    Repartitioner job = new Repartitioner(task, newFile);
    job.measure();
    long wanted =
        job.inputBytes.keySet().stream()
            .map(job::wanted)
            .sorted(Comparator.reverseOrder())
            .limit(OPEN_PARTITIONS)
            .reduce(0L, Long::sum);
    try (MemoryBudget.Lease lease = memory.reserve(wanted, task.checkpoint())) {
      for (List<Source> left = task.sources(); !left.isEmpty(); ) {
        job.freeBytes = lease.bytes();
        left = job.pass(left);
      }
    }
    return new Result(job.outputs, new RowMap(job.slices));
  }

  /** Reads only the columns that the spec depends on. */
  private void measure() {
    Schema columns =
        TypeUtil.select(
            task.schema(),
            task.spec().fields().stream().map(PartitionField::sourceId).collect(toSet()));
    PartitionKey key = new PartitionKey(task.spec(), columns);
    InternalRecordWrapper internal = new InternalRecordWrapper(columns.asStruct());
    for (Source source : task.sources()) {
      double bytesPerRow = bytesPerRow(source.file());
      LiveRecords.forEach(
          task,
          source,
          columns,
          (row, position) -> {
            key.partition(internal.wrap(row));
            inputBytes.merge(Partition.of(task.spec().specId(), key), bytesPerRow, Double::sum);
          });
    }
  }

  private long wanted(Partition partition) {
    return writer.wanted(inputBytes.getOrDefault(partition, 0.0).longValue());
  }

  /** Returns the sources that still have rows, with those that were written masked. */
  private List<Source> pass(List<Source> sources) {
    PartitionKey key = new PartitionKey(task.spec(), task.schema());
    InternalRecordWrapper internal = new InternalRecordWrapper(task.schema().asStruct());
    Map<Partition, Sink> sinks = new LinkedHashMap<>();
    List<Source> left = new ArrayList<>();
    try (CloseableGroup open = new CloseableGroup()) {
      for (Source source : sources) {
        RoaringBitmap done = source.deleted().clone();
        LiveRecords.forEach(
            task,
            source,
            (row, position) -> {
              key.partition(internal.wrap(row));
              Partition partition = Partition.of(task.spec().specId(), key);
              if (!sinks.containsKey(partition) && hasRoomFor(partition, sinks.size())) {
                long share = Math.min(wanted(partition), freeBytes);
                freeBytes -= share;
                // Version 1 keeps a removed field as a void one, and Iceberg will not copy those
                // alone.
                Sink sink =
                    sink(
                        source.file(),
                        share,
                        task.spec().isPartitioned()
                            ? DataFiles.copy(task.spec(), key)
                            : key.copy());
                open.addCloseable(sink.records);
                sinks.put(partition, sink);
              }
              Sink sink = sinks.get(partition);
              if (sink != null) {
                sink.write(source.file().location(), position, row);
                done.add(position);
              }
            });
        Source rest = new Source(source.file(), done);
        if (rest.liveRows() > 0) {
          left.add(rest);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot finish a data file", e);
    }
    sinks.values().forEach(this::collect);
    return left;
  }

  /** The first always has, if with smaller row groups, so that each pass gets further. */
  private boolean hasRoomFor(Partition partition, int open) {
    return open == 0 || (open < OPEN_PARTITIONS && wanted(partition) <= freeBytes);
  }

  private static double bytesPerRow(DataFile file) {
    return file.fileSizeInBytes() / (double) file.recordCount();
  }

  private Sink sink(DataFile sample, long share, StructLike partition) {
    MergeTask one =
        new MergeTask(
            task.table(),
            task.schema(),
            task.spec(),
            partition,
            task.sources(),
            task.targetFileSize(),
            false,
            () -> newFile.apply(partition),
            task.checkpoint());
    return new Sink(
        new RollingRecords(
            one, writer.propertiesWithin(share), Long.MAX_VALUE, bytesPerRow(sample)));
  }

  private void collect(Sink sink) {
    List<DataFile> files = sink.records.files();
    outputs.addAll(files);
    for (Run run : sink.runs) {
      requireNonNull(slices.get(run.input()))
          .add(new RowMap.Slice(files.get(run.file()).location(), run.start(), run.positions()));
    }
  }
}
