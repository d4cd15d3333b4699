package io.sinter.engine.internal.snapshot;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.files.ManifestSummary;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.rewrite.FileOwnership;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ImmutableGenericPartitionStatisticsFile;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.PartitionStatistics;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.Partitioning;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the partition statistics of a snapshot. Every count comes from the summaries of its
 * manifests, so only new manifests are read, and no error of an earlier file lives on. Iceberg's
 * own writer adds to the earlier file, and keeps the values of partitions that are gone.
 */
public final class PartitionStatisticsWriter {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionStatisticsWriter.class);

  /** A client wrote it, and its reader holds a whole row group. */
  private static final long MAX_EARLIER_BYTES = 32 << 20;

  private final SnapshotFiles files;
  private final FrozenTable table;
  private final Types.StructType partitionType;

  /** By spec, and by the values of the fields of all specs. */
  private final Map<PartitionId, Row> rows = new HashMap<>();

  private static final class Row {
    final int specId;
    final StructLike partition;
    long dataRows;
    int dataFiles;
    long dataBytes;
    long positionRows;
    int positionFiles;
    int vectors;
    long equalityRows;
    int equalityFiles;
    long lastSequenceNumber;
    @Nullable Long updatedAt;
    @Nullable Long updatedBy;

    Row(int specId, StructLike partition) {
      this.specId = specId;
      this.partition = partition;
    }

    void add(ManifestSummary.Entry file) {
      lastSequenceNumber = Math.max(lastSequenceNumber, file.fileSequenceNumber());
      switch (file.kind()) {
        case DATA -> {
          dataRows += file.rows();
          dataFiles++;
          dataBytes += file.bytes();
        }
        case EQUALITY -> {
          equalityRows += file.rows();
          equalityFiles++;
        }
        case VECTOR -> {
          positionRows += file.rows();
          vectors++;
        }
        case FILE_POSITIONS, PARTITION_POSITIONS -> {
          positionRows += file.rows();
          positionFiles++;
        }
      }
    }

    void noteUpdate(@Nullable Long time, @Nullable Long snapshotId) {
      if (time != null && snapshotId != null && (updatedAt == null || time > updatedAt)) {
        updatedAt = time;
        updatedBy = snapshotId;
      }
    }

    StructLike toRecord(Schema schema) {
      GenericRecord row = GenericRecord.create(schema);
      row.set(PartitionStatistics.PARTITION_POSITION, partition);
      row.set(PartitionStatistics.SPEC_ID_POSITION, specId);
      row.set(PartitionStatistics.DATA_RECORD_COUNT_POSITION, dataRows);
      row.set(PartitionStatistics.DATA_FILE_COUNT_POSITION, dataFiles);
      row.set(PartitionStatistics.TOTAL_DATA_FILE_SIZE_IN_BYTES_POSITION, dataBytes);
      row.set(PartitionStatistics.POSITION_DELETE_RECORD_COUNT_POSITION, positionRows);
      row.set(PartitionStatistics.POSITION_DELETE_FILE_COUNT_POSITION, positionFiles);
      row.set(PartitionStatistics.EQUALITY_DELETE_RECORD_COUNT_POSITION, equalityRows);
      row.set(PartitionStatistics.EQUALITY_DELETE_FILE_COUNT_POSITION, equalityFiles);
      row.set(PartitionStatistics.LAST_UPDATED_AT_POSITION, updatedAt);
      row.set(PartitionStatistics.LAST_UPDATED_SNAPSHOT_ID_POSITION, updatedBy);
      if (row.size() > PartitionStatistics.DV_COUNT_POSITION) {
        row.set(PartitionStatistics.DV_COUNT_POSITION, vectors);
      }
      return row;
    }
  }

  private PartitionStatisticsWriter(SnapshotFiles files) {
    this.files = files;
    this.table = files.table();
    this.partitionType = Partitioning.partitionType(table);
  }

  /** Whether a table can have them. It takes a partition field, and transforms that are known. */
  public static boolean appliesTo(FrozenTable table) {
    return table.specs().values().stream()
            .allMatch(spec -> UnsupportedManifests.whyNotWritable(spec).isEmpty())
        && !Partitioning.partitionType(table).fields().isEmpty();
  }

  /** The file of exactly this snapshot. */
  public static Optional<PartitionStatisticsFile> fileOf(FrozenTable table, long snapshotId) {
    return table.partitionStatisticsFiles().stream()
        .filter(file -> file.snapshotId() == snapshotId)
        .findFirst();
  }

  /** Whether a file has a partition without data files, or cannot be read. */
  public static boolean mayListRemovedPartitions(
      FrozenTable table, PartitionStatisticsFile file, FileOwnership ownership) {
    try {
      if (!mayRead(table, file, ownership)) {
        return true;
      }
      try (CloseableIterable<PartitionStatistics> stored =
          table.newPartitionStatisticsScan().useSnapshot(file.snapshotId()).scan()) {
        return StreamSupport.stream(stored.spliterator(), false)
            .anyMatch(row -> Objects.equals(row.dataFileCount(), 0));
      }
    } catch (NotFoundException e) {
      return false;
    } catch (CancellationException e) {
      throw e;
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      LOG.info("Cannot read {}: {}", file.path(), Causes.describe(e));
      return true;
    }
  }

  /** The table of {@code files} must have their snapshot. Nothing is committed. */
  public static PartitionStatisticsFile write(
      SnapshotFiles files, OutputFiles outputs, FileOwnership ownership) {
    PartitionStatisticsWriter writer = new PartitionStatisticsWriter(files);
    long snapshotId = requireNonNull(files.snapshot()).snapshotId();
    writer.count();
    writer.dateFromHistory(snapshotId, ownership);
    return writer.writeRows(snapshotId, outputs);
  }

  private void count() {
    files.index().byPartition(this::rowOf, Row::add);
  }

  /** Partitions that differ only in a column that was dropped share a row. */
  private Row rowOf(PartitionId partition) {
    GenericRecord unified = GenericRecord.create(partitionType);
    List<Types.NestedField> fields = table.spec(partition.specId()).partitionType().fields();
    for (int position = 0; position < fields.size(); position++) {
      Types.NestedField field = partitionType.field(fields.get(position).fieldId());
      if (field != null) {
        unified.setField(field.name(), partition.values().get(position));
      }
    }
    return rows.computeIfAbsent(
        PartitionId.of(partition.specId(), unified), key -> new Row(key.specId(), unified));
  }

  /** Only an earlier file knows the times of snapshots that have expired. */
  private void dateFromHistory(long snapshotId, FileOwnership ownership) {
    Map<Long, PartitionStatisticsFile> earlier =
        table.partitionStatisticsFiles().stream()
            .collect(
                Collectors.toMap(
                    PartitionStatisticsFile::snapshotId, Function.identity(), (one, same) -> one));
    Map<Long, Snapshot> bySequenceNumber = new HashMap<>();
    PartitionStatisticsFile newest = null;
    for (Snapshot ancestor : SnapshotUtil.ancestorsOf(snapshotId, table::snapshot)) {
      bySequenceNumber.put(ancestor.sequenceNumber(), ancestor);
      newest = newest == null ? earlier.get(ancestor.snapshotId()) : newest;
    }
    // Format version 1 numbers nothing.
    bySequenceNumber.remove(0L);
    for (Row row : rows.values()) {
      Snapshot last = bySequenceNumber.get(row.lastSequenceNumber);
      if (last != null) {
        row.noteUpdate(last.timestampMillis(), last.snapshotId());
      }
    }
    if (newest != null) {
      dateFrom(newest, ownership);
    }
  }

  private void dateFrom(PartitionStatisticsFile earlier, FileOwnership ownership) {
    try {
      if (!mayRead(table, earlier, ownership)) {
        return;
      }
      try (CloseableIterable<PartitionStatistics> stored =
          table.newPartitionStatisticsScan().useSnapshot(earlier.snapshotId()).scan()) {
        for (PartitionStatistics before : stored) {
          Row row = rows.get(PartitionId.of(before.specId(), before.partition()));
          // Without sequence numbers, only equal counts suggest that nothing has happened since.
          if (row != null && (row.lastSequenceNumber > 0 || hasSameData(row, before))) {
            row.noteUpdate(before.lastUpdatedAt(), before.lastUpdatedSnapshotId());
          }
        }
      }
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      // Avro asks for an array as long as a damaged block claims to be.
      LOG.info(
          "Cannot read the earlier partition statistics of {}: {}",
          table.name(),
          Causes.describe(e));
    }
  }

  private static boolean mayRead(
      FrozenTable table, PartitionStatisticsFile file, FileOwnership ownership) {
    return ownership.findForeignFiles(table, List.of(file.path())).isEmpty()
        && table.io().newInputFile(file.path()).getLength() <= MAX_EARLIER_BYTES;
  }

  private static boolean hasSameData(Row row, PartitionStatistics before) {
    return row.dataRows == before.dataRecordCount()
        && row.dataBytes == before.totalDataFileSizeInBytes();
  }

  private PartitionStatisticsFile writeRows(long snapshotId, OutputFiles outputs) {
    Schema schema = PartitionStatistics.schema(partitionType, table.formatVersion());
    OutputFile file = outputs.newPartitionStatistics(snapshotId);
    FileFormat format = FileFormat.fromFileName(file.location());
    try (FileAppender<StructLike> appender =
        InternalData.write(format, file).schema(schema).build()) {
      rows.values().stream()
          .sorted(
              Comparator.comparing((Row row) -> row.partition, Comparators.forType(partitionType))
                  .thenComparingInt(row -> row.specId))
          .forEach(row -> appender.add(row.toRecord(schema)));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + file.location(), e);
    }
    return ImmutableGenericPartitionStatisticsFile.builder()
        .snapshotId(snapshotId)
        .path(file.location())
        .fileSizeInBytes(file.toInputFile().getLength())
        .build();
  }
}
