package io.sinter.engine.internal.deletes;

import static org.apache.iceberg.MetadataColumns.DELETE_FILE_PATH;
import static org.apache.iceberg.MetadataColumns.DELETE_FILE_POS;

import io.sinter.engine.internal.storage.StreamOutputFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.SortedMap;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Conversions;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes position deletes as Parquet, a page at a time. Iceberg's writer parses Hadoop's defaults
 * for each file, and encodes, hashes and compares the path for each row.
 */
final class PositionDeleteFile {
  private static final Schema SCHEMA = new Schema(DELETE_FILE_PATH, DELETE_FILE_POS);
  private static final MessageType TYPE = ParquetSchemaUtil.convert(SCHEMA, "table");
  private static final ColumnDescriptor PATH = TYPE.getColumns().get(0);
  private static final ColumnDescriptor POSITION = TYPE.getColumns().get(1);
  private static final Map<String, String> FOOTER =
      Map.of("iceberg.schema", SchemaParser.toJson(SCHEMA), "delete-type", "position");
  private static final int PAGE_ROWS = TableProperties.PARQUET_PAGE_ROW_LIMIT_DEFAULT;
  private static final int ROW_GROUP_ROWS = 50 * PAGE_ROWS;

  /** The dictionary's encoding in version 1 pages, which every reader knows. */
  @SuppressWarnings("deprecation")
  private static final Encoding DICTIONARY = Encoding.PLAIN_DICTIONARY;

  private final ParquetFileWriter writer;
  private final BytesInputCompressor compressor;

  private PositionDeleteFile(ParquetFileWriter writer, BytesInputCompressor compressor) {
    this.writer = writer;
    this.compressor = compressor;
  }

  /** Consecutive rows for one data file. */
  private record Run(Binary path, IntIterator positions, int rows) {}

  /**
   * @param properties the table's
   * @param deleted by the location of each data file, in the order of those locations' code points
   */
  static DeleteFile write(
      OutputFile file,
      Map<String, String> properties,
      PartitionSpec spec,
      StructLike partition,
      SortedMap<String, RoaringBitmap> deleted)
      throws IOException {
    CodecFactory codecs = new CodecFactory(new Configuration(false), 1 << 12);
    try (PositionOutputStream stream = file.create()) {
      ParquetFileWriter writer =
          new ParquetFileWriter(
              new StreamOutputFile(stream),
              TYPE,
              ParquetFileWriter.Mode.CREATE,
              TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT,
              0,
              ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH,
              ParquetProperties.DEFAULT_STATISTICS_TRUNCATE_LENGTH,
              true);
      new PositionDeleteFile(writer, codecs.getCompressor(codec(properties))).writeRows(deleted);
      return FileMetadata.deleteFileBuilder(spec)
          .ofPositionDeletes()
          .withPath(file.location())
          .withFormat(FileFormat.PARQUET)
          .withPartition(partition)
          .withFileSizeInBytes(stream.storedLength())
          .withMetrics(metrics(writer.getFooter(), deleted))
          .withSplitOffsets(ParquetUtil.getSplitOffsets(writer.getFooter()))
          .build();
    } finally {
      codecs.release();
    }
  }

  private void writeRows(SortedMap<String, RoaringBitmap> deleted) throws IOException {
    writer.start();
    List<Run> group = new ArrayList<>();
    int rows = 0;
    for (Map.Entry<String, RoaringBitmap> target : deleted.entrySet()) {
      Binary path = Binary.fromString(target.getKey());
      IntIterator next = target.getValue().getIntIterator();
      for (long left = target.getValue().getLongCardinality(); left > 0; ) {
        int count = (int) Math.min(left, ROW_GROUP_ROWS - rows);
        group.add(new Run(path, next, count));
        left -= count;
        rows += count;
        if (rows == ROW_GROUP_ROWS) {
          writeRowGroup(group, rows);
          group.clear();
          rows = 0;
        }
      }
    }
    if (rows > 0) {
      writeRowGroup(group, rows);
    }
    writer.end(FOOTER);
  }

  private void writeRowGroup(List<Run> runs, int rows) throws IOException {
    writer.startBlock(rows);
    writePaths(runs, rows);
    writePositions(runs, rows);
    writer.endBlock();
  }

  private void writePaths(List<Run> runs, int rows) throws IOException {
    writer.startColumn(PATH, rows, compressor.getCodecName());
    ByteArrayOutputStream entries = new ByteArrayOutputStream();
    ByteArrayOutputStream ids = new ByteArrayOutputStream();
    int bitWidth = BytesUtils.getWidthFromMaxInt(runs.size() - 1);
    ids.write(bitWidth);
    Statistics<?> bounds = Statistics.createStats(PATH.getPrimitiveType());
    for (int id = 0; id < runs.size(); id++) {
      Run run = runs.get(id);
      BytesUtils.writeIntLittleEndian(entries, run.path().length());
      run.path().writeTo(entries);
      BytesUtils.writeUnsignedVarInt(run.rows() << 1, ids);
      BytesUtils.writeIntLittleEndianPaddedOnBitWidth(ids, id, bitWidth);
      bounds.updateStats(run.path());
    }
    writer.writeDictionaryPage(
        new DictionaryPage(
            compressor.compress(BytesInput.from(entries.toByteArray())),
            entries.size(),
            runs.size(),
            DICTIONARY));
    writePage(rows, BytesInput.from(ids.toByteArray()), bounds, DICTIONARY);
    writer.endColumn();
  }

  private void writePositions(List<Run> runs, int rows) throws IOException {
    writer.startColumn(POSITION, rows, compressor.getCodecName());
    PrimitiveIterator.OfInt next =
        runs.stream()
            .flatMapToInt(run -> IntStream.range(0, run.rows()).map(row -> run.positions().next()))
            .iterator();
    for (int left = rows; left > 0; left -= PAGE_ROWS) {
      int count = Math.min(left, PAGE_ROWS);
      ByteBuffer page = ByteBuffer.allocate(count * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
      Statistics<?> bounds = Statistics.createStats(POSITION.getPrimitiveType());
      while (page.hasRemaining()) {
        long position = next.nextInt();
        page.putLong(position);
        bounds.updateStats(position);
      }
      writePage(count, BytesInput.from(page.array()), bounds, Encoding.PLAIN);
    }
    writer.endColumn();
  }

  private void writePage(int rows, BytesInput page, Statistics<?> bounds, Encoding encoding)
      throws IOException {
    writer.writeDataPage(
        rows,
        (int) page.size(),
        compressor.compress(page),
        bounds,
        rows,
        Encoding.RLE,
        Encoding.RLE,
        encoding);
  }

  /** By the path's whole bounds, readers know the data files that it is for. */
  private static Metrics metrics(ParquetMetadata footer, SortedMap<String, RoaringBitmap> deleted) {
    Map<Integer, Long> sizes = new HashMap<>();
    footer.getBlocks().stream()
        .flatMap(block -> block.getColumns().stream())
        .forEach(
            chunk ->
                sizes.merge(
                    chunk.getPrimitiveType().getId().intValue(), chunk.getTotalSize(), Long::sum));
    long rows = deleted.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
    IntSummaryStatistics positions =
        deleted.values().stream()
            .filter(some -> !some.isEmpty())
            .flatMapToInt(some -> IntStream.of(some.first(), some.last()))
            .summaryStatistics();
    return new Metrics(
        rows,
        sizes,
        null,
        null,
        null,
        rows == 0 ? null : bounds(deleted.firstKey(), positions.getMin()),
        rows == 0 ? null : bounds(deleted.lastKey(), positions.getMax()));
  }

  private static Map<Integer, ByteBuffer> bounds(String path, long position) {
    return Map.of(
        DELETE_FILE_PATH.fieldId(),
        Conversions.toByteBuffer(DELETE_FILE_PATH.type(), path),
        DELETE_FILE_POS.fieldId(),
        Conversions.toByteBuffer(DELETE_FILE_POS.type(), position));
  }

  /** parquet-java has no Brotli, and for {@code lz4} a framing that many readers lack. */
  private static CompressionCodecName codec(Map<String, String> properties) {
    String name =
        properties.getOrDefault(
            TableProperties.DELETE_PARQUET_COMPRESSION,
            properties.getOrDefault(
                TableProperties.PARQUET_COMPRESSION, TableProperties.PARQUET_COMPRESSION_DEFAULT));
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "uncompressed" -> CompressionCodecName.UNCOMPRESSED;
      case "snappy" -> CompressionCodecName.SNAPPY;
      case "gzip" -> CompressionCodecName.GZIP;
      case "lz4_raw" -> CompressionCodecName.LZ4_RAW;
      default -> CompressionCodecName.ZSTD;
    };
  }
}
