package io.sinter.engine.internal.foreign;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.bitpacking.ByteBitPackingValuesWriter;
import org.apache.parquet.column.values.bitpacking.Packer;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;

/** Stores levels as Parquet's first writers did, which no present writer can be told to do. */
@SuppressWarnings("deprecation")
final class BitPackedLevels {
  private BitPackedLevels() {}

  /** Copies a file that has version 1 pages and no dictionaries. */
  static String copy(String from, String to) throws IOException {
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(Path.of(from)))) {
      MessageType schema = reader.getFileMetaData().getSchema();
      ParquetFileWriter writer =
          new ParquetFileWriter(
              new LocalOutputFile(Path.of(to)),
              schema,
              ParquetFileWriter.Mode.CREATE,
              Integer.MAX_VALUE,
              0,
              null,
              ParquetProperties.builder().withPageWriteChecksumEnabled(false).build());
      writer.start();
      for (int index = 0; index < reader.getRowGroups().size(); index++) {
        PageReadStore group = reader.readRowGroup(index);
        writer.startBlock(group.getRowCount());
        for (ColumnDescriptor column : schema.getColumns()) {
          copy(group.getPageReader(column), column, writer);
        }
        writer.endBlock();
      }
      writer.end(Map.of());
    }
    return to;
  }

  private static void copy(PageReader pages, ColumnDescriptor column, ParquetFileWriter writer)
      throws IOException {
    writer.startColumn(column, pages.getTotalValueCount(), CompressionCodecName.UNCOMPRESSED);
    DataPageV1 page;
    while ((page = (DataPageV1) pages.readPage()) != null) {
      ByteBufferInputStream in = page.getBytes().toInputStream();
      int count = page.getValueCount();
      BytesInput bytes =
          BytesInput.concat(
              repack(
                  page.getRlEncoding().getValuesReader(column, ValuesType.REPETITION_LEVEL),
                  in,
                  count,
                  column.getMaxRepetitionLevel()),
              repack(
                  page.getDlEncoding().getValuesReader(column, ValuesType.DEFINITION_LEVEL),
                  in,
                  count,
                  column.getMaxDefinitionLevel()),
              BytesInput.from(in.readAllBytes()));
      writer.writeDataPage(
          count,
          (int) bytes.size(),
          bytes,
          Statistics.getBuilderForReading(column.getPrimitiveType()).build(),
          Encoding.BIT_PACKED,
          Encoding.BIT_PACKED,
          page.getValueEncoding());
    }
    writer.endColumn();
  }

  private static BytesInput repack(
      ValuesReader levels, ByteBufferInputStream in, int count, int maxLevel) throws IOException {
    levels.initFromPage(count, in);
    ByteBitPackingValuesWriter packed = new ByteBitPackingValuesWriter(maxLevel, Packer.BIG_ENDIAN);
    for (int i = 0; i < count; i++) {
      packed.writeInteger(levels.readInteger());
    }
    return packed.getBytes();
  }
}
