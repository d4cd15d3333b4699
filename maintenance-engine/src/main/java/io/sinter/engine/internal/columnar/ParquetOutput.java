package io.sinter.engine.internal.columnar;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.rewrite.UuidBounds;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.StreamOutputFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsUtil;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;

/** One output file. parquet-java lays out its pages, indexes and footer. */
final class ParquetOutput implements AutoCloseable {
  private record Modes(MessageType type, MetricsConfig config) {}

  /** To work them out takes longer than to write a tiny file. A frozen table never changes. */
  private static final Cache<FrozenTable, Modes> LAST_MODES =
      Caffeine.newBuilder().executor(Runnable::run).weakKeys().maximumSize(16).build();

  private final MergeTask task;
  private final WriteSettings settings;
  private final String location;
  private final PositionOutputStream stream;
  private final Map<Integer, FloatMetrics> floats = new HashMap<>();
  private final UuidBounds uuids = new UuidBounds();
  private final ParquetFileWriter writer;

  ParquetOutput(MergeTask task, OutputColumns columns, WriteSettings settings) {
    OutputFile file = task.newFile().apply(task.partition());
    this.task = task;
    this.settings = settings;
    this.location = file.location();
    this.stream = file.create();
    try {
      this.writer =
          new ParquetFileWriter(
              new StreamOutputFile(stream),
              columns.type(),
              ParquetFileWriter.Mode.CREATE,
              settings.rowGroupBytes,
              0,
              settings.indexTruncateLength,
              ParquetProperties.DEFAULT_STATISTICS_TRUNCATE_LENGTH,
              true);
      writer.start();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  void write(long rows, List<OutputChunk> chunks) {
    try {
      writer.startBlock(rows);
      for (OutputChunk each : chunks) {
        each.writeTo(writer, settings);
        if (UuidStatistics.hasUuids(each.statistics())) {
          uuids.add(each.leaf().fieldId(), UUIDUtil.convert(each.statistics().getMinBytes()));
          uuids.add(each.leaf().fieldId(), UUIDUtil.convert(each.statistics().getMaxBytes()));
        }
        if (each instanceof EncodedChunk chunk && chunk.floats() != null) {
          floats
              .computeIfAbsent(chunk.leaf().fieldId(), id -> new FloatMetrics(chunk.leaf()))
              .add(chunk.floats());
        }
      }
      writer.endBlock();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  DataFile finish() {
    long size;
    try {
      writer.end(Map.of("iceberg.schema", SchemaParser.toJson(task.schema())));
      size = stream.storedLength();
    } catch (IOException e) {
      throw failure(e);
    }
    ParquetMetadata footer = writer.getFooter();
    DataFile file =
        DataFiles.builder(task.spec())
            .withPath(location)
            .withFormat(FileFormat.PARQUET)
            .withPartition(task.partition())
            .withFileSizeInBytes(size)
            .withMetrics(
                ParquetUtil.footerMetrics(
                    footer,
                    floats.values().stream().map(FloatMetrics::toFieldMetrics),
                    metricsModes(footer.getFileMetaData().getSchema())))
            .withSplitOffsets(ParquetUtil.getSplitOffsets(footer))
            .build();
    return uuids.applyTo(file, task.spec());
  }

  private MetricsConfig metricsModes(MessageType type) {
    Modes known = LAST_MODES.getIfPresent(task.table());
    if (known == null || !known.type().equals(type)) {
      known = new Modes(type, modesByStoredName(type));
      LAST_MODES.put(task.table(), known);
    }
    return known.config();
  }

  /** The table's modes under the names of the footer, in which {@code a-b} is {@code a_x2Db}. */
  private MetricsConfig modesByStoredName(MessageType type) {
    MetricsConfig modes = MetricsConfig.forTable(task.table());
    Schema stored = ParquetSchemaUtil.convert(type);
    Map<String, String> properties = new HashMap<>();
    stored
        .idToName()
        .forEach(
            (id, name) ->
                properties.put(
                    TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + name,
                    MetricsUtil.metricsMode(task.schema(), modes, id).toString()));
    return MetricsConfig.from(properties, stored, SortOrder.unsorted());
  }

  /** Gives up an unfinished file. */
  @Override
  public void close() {
    try {
      stream.close();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private UncheckedIOException failure(IOException cause) {
    return new UncheckedIOException("Cannot write " + location + ": " + cause.getMessage(), cause);
  }
}
