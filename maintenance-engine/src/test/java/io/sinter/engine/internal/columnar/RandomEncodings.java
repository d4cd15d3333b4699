package io.sinter.engine.internal.columnar;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetValueWriter;
import org.apache.parquet.bytes.ByteBufferAllocator;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.bytestreamsplit.ByteStreamSplitValuesWriter;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForInteger;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForLong;
import org.apache.parquet.column.values.deltalengthbytearray.DeltaLengthByteArrayValuesWriter;
import org.apache.parquet.column.values.deltastrings.DeltaByteArrayWriter;
import org.apache.parquet.column.values.factory.DefaultValuesWriterFactory;
import org.apache.parquet.column.values.factory.ValuesWriterFactory;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;

/** Writes data files with parquet-java, in seeded encodings, codecs, page versions and sizes. */
final class RandomEncodings implements ValuesWriterFactory {
  static final List<String> CODECS =
      List.of("uncompressed", "zstd", "snappy", "gzip", "lz4", "lz4_raw");

  private static final ByteBufferAllocator HEAP = new HeapByteBufferAllocator();
  private static final CodecFactory COMPRESSORS =
      new CodecFactory(new PlainParquetConfiguration(), 1024);
  private static final int SLAB = 64;
  private static final int PAGE = 1 << 20;

  private final Random random;
  private ValuesWriterFactory standard;

  RandomEncodings(Random random) {
    this.random = random;
  }

  /** The file has no metrics, as after an import. */
  DataFile write(Table table, List<Record> rows) throws IOException {
    Schema schema = new Schema(rows.get(0).struct().fields());
    MessageType type = ParquetSchemaUtil.convert(schema, "table");
    ParquetProperties properties = properties();
    BytesInputCompressor compressor =
        COMPRESSORS.getCompressor(CompressionCodecName.fromConf(pick(CODECS)));
    Path path = Path.of(table.location(), UUID.randomUUID() + ".parquet");
    ParquetFileWriter file =
        new ParquetFileWriter(
            new LocalOutputFile(path),
            type,
            ParquetFileWriter.Mode.CREATE,
            PAGE,
            0,
            null,
            properties);
    file.start();
    int groupRows = random.nextBoolean() ? rows.size() : 1 + rows.size() / random.nextInt(2, 5);
    for (int from = 0; from < rows.size(); from += groupRows) {
      List<Record> group = rows.subList(from, Math.min(rows.size(), from + groupRows));
      var pages = new ColumnChunkPageWriteStore(compressor, type, HEAP, 64, random.nextBoolean());
      ColumnWriteStore columns = properties.newColumnWriteStore(type, pages);
      ParquetValueWriter<Record> writer = GenericParquetWriter.create(schema, type);
      writer.setColumnStore(columns);
      for (Record row : group) {
        writer.write(0, row);
        columns.endRecord();
      }
      file.startBlock(group.size());
      columns.flush();
      pages.flushToFileWriter(file);
      file.endBlock();
    }
    file.end(Map.of());
    return DataFiles.builder(table.spec())
        .withPath(path.toString())
        .withFileSizeInBytes(Files.size(path))
        .withRecordCount(rows.size())
        .build();
  }

  private ParquetProperties properties() {
    return ParquetProperties.builder()
        .withWriterVersion(pick(List.of(ParquetProperties.WriterVersion.values())))
        .withDictionaryEncoding(random.nextInt(4) > 0)
        .withDictionaryPageSize(pick(List.of(256, 4096, PAGE)))
        .withPageSize(pick(List.of(128, 4096, PAGE)))
        .withPageRowCountLimit(pick(List.of(7, 300, 20_000)))
        .withMinRowCountForPageSizeCheck(5)
        .withValuesWriterFactory(this)
        .build();
  }

  @Override
  public void initialize(ParquetProperties properties) {
    standard = new DefaultValuesWriterFactory();
    standard.initialize(properties);
  }

  @Override
  public ValuesWriter newValuesWriter(ColumnDescriptor column) {
    var type = column.getPrimitiveType();
    if (type.getPrimitiveTypeName() == BOOLEAN || random.nextInt(3) > 0) {
      return standard.newValuesWriter(column);
    }
    boolean delta = random.nextBoolean();
    return switch (type.getPrimitiveTypeName()) {
      case INT32 ->
          delta
              ? new DeltaBinaryPackingValuesWriterForInteger(SLAB, PAGE, HEAP)
              : new ByteStreamSplitValuesWriter.IntegerByteStreamSplitValuesWriter(
                  SLAB, PAGE, HEAP);
      case INT64 ->
          delta
              ? new DeltaBinaryPackingValuesWriterForLong(SLAB, PAGE, HEAP)
              : new ByteStreamSplitValuesWriter.LongByteStreamSplitValuesWriter(SLAB, PAGE, HEAP);
      case FLOAT ->
          new ByteStreamSplitValuesWriter.FloatByteStreamSplitValuesWriter(SLAB, PAGE, HEAP);
      case DOUBLE ->
          new ByteStreamSplitValuesWriter.DoubleByteStreamSplitValuesWriter(SLAB, PAGE, HEAP);
      case BINARY ->
          delta
              ? new DeltaByteArrayWriter(SLAB, PAGE, HEAP)
              : new DeltaLengthByteArrayValuesWriter(SLAB, PAGE, HEAP);
      default ->
          delta
              ? new DeltaByteArrayWriter(SLAB, PAGE, HEAP)
              : new ByteStreamSplitValuesWriter.FixedLenByteArrayByteStreamSplitValuesWriter(
                  type.getTypeLength(), SLAB, PAGE, HEAP);
    };
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
