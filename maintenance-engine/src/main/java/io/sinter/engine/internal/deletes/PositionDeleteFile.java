package io.sinter.engine.internal.deletes;

import static org.apache.iceberg.MetadataColumns.DELETE_FILE_PATH;
import static org.apache.iceberg.MetadataColumns.DELETE_FILE_POS;

import io.sinter.engine.internal.storage.StreamOutputFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Conversions;
import org.apache.parquet.bytes.BytesInput;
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
 * Writes the position deletes of one data file as Parquet, a page at a time. Iceberg's writer
 * parses Hadoop's defaults for each file, and encodes, hashes and compares the path for each row.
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

  /** {@code properties} are the table's. */
  static DeleteFile write(
      OutputFile file,
      Map<String, String> properties,
      PartitionSpec spec,
      DataFile target,
      RoaringBitmap positions)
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
      new PositionDeleteFile(writer, codecs.getCompressor(codec(properties)))
          .writeRows(Binary.fromString(target.location()), positions);
      return FileMetadata.deleteFileBuilder(spec)
          .ofPositionDeletes()
          .withPath(file.location())
          .withFormat(FileFormat.PARQUET)
          .withPartition(target.partition())
          .withFileSizeInBytes(stream.storedLength())
          .withMetrics(metrics(writer.getFooter(), target, positions))
          .withSplitOffsets(ParquetUtil.getSplitOffsets(writer.getFooter()))
          .build();
    } finally {
      codecs.release();
    }
  }

  private void writeRows(Binary path, RoaringBitmap positions) throws IOException {
    writer.start();
    IntIterator next = positions.getIntIterator();
    for (long left = positions.getLongCardinality(); left > 0; left -= ROW_GROUP_ROWS) {
      int rows = (int) Math.min(left, ROW_GROUP_ROWS);
      writer.startBlock(rows);
      writePaths(path, rows);
      writePositions(next, rows);
      writer.endBlock();
    }
    writer.end(FOOTER);
  }

  private void writePaths(Binary path, int rows) throws IOException {
    writer.startColumn(PATH, rows, compressor.getCodecName());
    BytesInput entry =
        BytesInput.concat(BytesInput.fromInt(path.length()), BytesInput.from(path.getBytes()));
    writer.writeDictionaryPage(
        new DictionaryPage(compressor.compress(entry), (int) entry.size(), 1, DICTIONARY));
    Statistics<?> bounds = Statistics.createStats(PATH.getPrimitiveType());
    bounds.updateStats(path);
    // Ids of no bits, and one run of them.
    BytesInput ids =
        BytesInput.concat(BytesInput.from(new byte[1]), BytesInput.fromUnsignedVarInt(rows << 1));
    writePage(rows, ids, bounds, DICTIONARY);
    writer.endColumn();
  }

  private void writePositions(IntIterator next, int rows) throws IOException {
    writer.startColumn(POSITION, rows, compressor.getCodecName());
    for (int left = rows; left > 0; left -= PAGE_ROWS) {
      int count = Math.min(left, PAGE_ROWS);
      ByteBuffer page = ByteBuffer.allocate(count * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
      while (page.hasRemaining()) {
        page.putLong(next.next());
      }
      Statistics<?> bounds = Statistics.createStats(POSITION.getPrimitiveType());
      bounds.updateStats(page.getLong(0));
      bounds.updateStats(page.getLong(page.limit() - Long.BYTES));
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

  /** By the path's whole and equal bounds, readers know the one data file that it is for. */
  private static Metrics metrics(ParquetMetadata footer, DataFile target, RoaringBitmap positions) {
    Map<Integer, Long> sizes = new HashMap<>();
    footer.getBlocks().stream()
        .flatMap(block -> block.getColumns().stream())
        .forEach(
            chunk ->
                sizes.merge(
                    chunk.getPrimitiveType().getId().intValue(), chunk.getTotalSize(), Long::sum));
    return new Metrics(
        positions.getLongCardinality(),
        sizes,
        null,
        null,
        null,
        positions.isEmpty() ? null : bounds(target, positions.first()),
        positions.isEmpty() ? null : bounds(target, positions.last()));
  }

  private static Map<Integer, ByteBuffer> bounds(DataFile target, long position) {
    return Map.of(
        DELETE_FILE_PATH.fieldId(),
        Conversions.toByteBuffer(DELETE_FILE_PATH.type(), target.location()),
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
