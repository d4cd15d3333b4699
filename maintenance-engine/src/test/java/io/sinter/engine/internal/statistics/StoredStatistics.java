package io.sinter.engine.internal.statistics;

import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionStatistics;
import org.apache.iceberg.PartitionStatsHandler;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinReader;
import org.apache.iceberg.util.ByteBuffers;

/** Reads the statistics of a table's current snapshot with Iceberg's library alone. */
final class StoredStatistics {
  private StoredStatistics() {}

  /** Spark takes only the file of the very snapshot. */
  static Optional<StatisticsFile> file(Table table) {
    table.refresh();
    return table.statisticsFiles().stream()
        .filter(file -> file.snapshotId() == table.currentSnapshot().snapshotId())
        .findFirst();
  }

  static Map<String, Long> estimates(Table table) {
    return file(table).stream()
        .flatMap(file -> file.blobMetadata().stream())
        .collect(
            toMap(
                blob -> table.schema().findColumnName(blob.fields().get(0)),
                blob -> Long.parseLong(blob.properties().get("ndv"))));
  }

  static Map<String, byte[]> sketches(Table table) throws IOException {
    Map<String, byte[]> sketches = new TreeMap<>();
    try (PuffinReader reader =
        Puffin.read(table.io().newInputFile(file(table).orElseThrow().path())).build()) {
      for (var blob : reader.readAll(reader.fileMetadata().blobs())) {
        ByteBuffer bytes = blob.second();
        sketches.put(
            table.schema().findColumnName(blob.first().inputFields().get(0)),
            ByteBuffers.toByteArray(bytes));
      }
    }
    return sketches;
  }

  static List<PartitionStatistics> partitions(Table table) {
    List<PartitionStatistics> rows = new ArrayList<>();
    try (CloseableIterable<PartitionStatistics> stored =
        table.newPartitionStatisticsScan().scan()) {
      stored.forEach(rows::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  /** The counts of each partition that has files. */
  static List<List<?>> partitionCounts(Table table) {
    table.refresh();
    return partitions(table).stream()
        .filter(
            row ->
                row.dataFileCount()
                        + row.positionDeleteRecordCount()
                        + row.equalityDeleteFileCount()
                    != 0)
        .<List<?>>map(
            row ->
                Arrays.asList(
                    row.partition().toString(),
                    row.specId(),
                    row.dataRecordCount(),
                    row.dataFileCount(),
                    row.totalDataFileSizeInBytes(),
                    row.positionDeleteRecordCount(),
                    row.positionDeleteFileCount(),
                    row.dvCount(),
                    row.equalityDeleteRecordCount(),
                    row.equalityDeleteFileCount()))
        .toList();
  }

  /** What Iceberg computes from the manifests, with no earlier file to build on. */
  static List<List<?>> truePartitionCounts(Table table) throws IOException {
    table.refresh();
    TableOperations real = ((HasTableOperations) table).operations();
    TableMetadata.Builder bare = TableMetadata.buildFrom(real.current());
    table
        .partitionStatisticsFiles()
        .forEach(one -> bare.removePartitionStatistics(one.snapshotId()));
    TableMetadata without = bare.build();
    var file = PartitionStatsHandler.computeAndWriteStatsFile(at(real, without));
    try {
      return partitionCounts(
          at(real, TableMetadata.buildFrom(without).setPartitionStatistics(file).build()));
    } finally {
      table.io().deleteFile(file.path());
    }
  }

  /** As Spark's {@code compute_partition_stats}, which builds on the newest file. */
  static void computePartitionsWithIceberg(Table table) throws IOException {
    table.refresh();
    table
        .updatePartitionStatistics()
        .setPartitionStatistics(PartitionStatsHandler.computeAndWriteStatsFile(table))
        .commit();
  }

  private static Table at(TableOperations real, TableMetadata metadata) {
    return new BaseTable(
        new StaticTableOperations(metadata, real.io()) {
          @Override
          public String metadataFileLocation(String name) {
            return real.metadataFileLocation(name);
          }
        },
        "copy");
  }
}
