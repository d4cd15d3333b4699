package io.sinter.engine.internal.columnar;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Reads a file value by value with parquet-java, and holds it against all that lets a reader skip
 * data: split offsets, statistics, page indexes and bloom filters. Checksums are verified too.
 */
final class OutputAudit {
  private OutputAudit() {}

  static ParquetMetadata footer(DataFile file) throws IOException {
    try (ParquetFileReader reader = open(file)) {
      return reader.getFooter();
    }
  }

  static void assertSound(DataFile file) throws IOException {
    assertThat(Files.size(path(file))).isEqualTo(file.fileSizeInBytes());
    try (ParquetFileReader reader = open(file)) {
      MessageType schema = reader.getFileMetaData().getSchema();
      assertThat(file.splitOffsets())
          .isEqualTo(reader.getRowGroups().stream().map(BlockMetaData::getStartingPos).toList());
      for (BlockMetaData group : reader.getRowGroups()) {
        var columns =
            new ColumnReadStoreImpl(
                reader.readNextRowGroup(),
                new DummyRecordConverter(schema).getRootConverter(),
                schema,
                reader.getFileMetaData().getCreatedBy());
        for (ColumnChunkMetaData chunk : group.getColumns()) {
          auditChunk(
              reader,
              chunk,
              group.getRowCount(),
              columns.getColumnReader(schema.getColumnDescription(chunk.getPath().toArray())));
        }
      }
    }
  }

  private static void auditChunk(
      ParquetFileReader reader,
      ColumnChunkMetaData chunk,
      long rows,
      org.apache.parquet.column.ColumnReader values)
      throws IOException {
    ColumnDescriptor column = values.getDescriptor();
    OffsetIndex pages = reader.readOffsetIndex(chunk);
    BloomFilter bloomFilter = reader.readBloomFilter(chunk);
    List<Statistics<?>> seen = new ArrayList<>();
    Statistics<?> whole = Statistics.createStats(column.getPrimitiveType());
    long row = -1;
    for (long entry = 0; entry < chunk.getValueCount(); entry++, values.consume()) {
      row += values.getCurrentRepetitionLevel() == 0 ? 1 : 0;
      if (seen.size() < pages.getPageCount() && pages.getFirstRowIndex(seen.size()) == row) {
        seen.add(Statistics.createStats(column.getPrimitiveType()));
      }
      Statistics<?> page = seen.get(seen.size() - 1);
      if (values.getCurrentDefinitionLevel() < column.getMaxDefinitionLevel()) {
        page.incrementNumNulls();
      } else {
        Object value = take(values, page);
        if (bloomFilter != null) {
          assertThat(bloomFilter.findHash(bloomFilter.hash(value)))
              .as("%s in the bloom filter of %s", value, column)
              .isTrue();
        }
      }
    }
    assertThat(row + 1).as("rows of %s", column).isEqualTo(rows);
    assertThat(seen).hasSize(pages.getPageCount());
    seen.forEach(whole::mergeStatistics);
    Statistics<?> stored = chunk.getStatistics();
    if (!stored.isEmpty()) {
      assertThat(stored.getNumNulls()).as("nulls of %s", column).isEqualTo(whole.getNumNulls());
    }
    if (stored.hasNonNullValue()) {
      assertEncloses(
          ByteBuffer.wrap(stored.getMinBytes()), ByteBuffer.wrap(stored.getMaxBytes()), whole);
    }
    ColumnIndex index = reader.readColumnIndex(chunk);
    // A reader drops the bounds of a column that holds NaN, and such a column gets no index.
    assertThat(index != null || !stored.hasNonNullValue())
        .as("a page index for %s", column)
        .isTrue();
    for (int page = 0; index != null && page < seen.size(); page++) {
      assertThat(index.getNullCounts().get(page)).isEqualTo(seen.get(page).getNumNulls());
      assertThat(index.getNullPages().get(page)).isEqualTo(!seen.get(page).hasNonNullValue());
      if (seen.get(page).hasNonNullValue()) {
        assertEncloses(
            index.getMinValues().get(page), index.getMaxValues().get(page), seen.get(page));
      }
    }
  }

  private static void assertEncloses(ByteBuffer lower, ByteBuffer upper, Statistics<?> actual) {
    PrimitiveType type = actual.type();
    Statistics<?> claimed =
        Statistics.getBuilderForReading(type)
            .withMin(ByteBuffers.toByteArray(lower))
            .withMax(ByteBuffers.toByteArray(upper))
            .build();
    assertThat(type.comparator().compare(claimed.genericGetMin(), actual.genericGetMin()))
        .as("%s: %s around %s", type, claimed, actual)
        .isNotPositive();
    assertThat(type.comparator().compare(claimed.genericGetMax(), actual.genericGetMax()))
        .as("%s: %s around %s", type, claimed, actual)
        .isNotNegative();
  }

  private static Object take(org.apache.parquet.column.ColumnReader values, Statistics<?> page) {
    switch (page.type().getPrimitiveTypeName()) {
      case BOOLEAN -> {
        page.updateStats(values.getBoolean());
        return values.getBoolean();
      }
      case INT32 -> {
        page.updateStats(values.getInteger());
        return values.getInteger();
      }
      case INT64 -> {
        page.updateStats(values.getLong());
        return values.getLong();
      }
      case FLOAT -> {
        page.updateStats(values.getFloat());
        return values.getFloat();
      }
      case DOUBLE -> {
        page.updateStats(values.getDouble());
        return values.getDouble();
      }
      default -> {
        Binary value = values.getBinary().copy();
        page.updateStats(value);
        return value;
      }
    }
  }

  private static ParquetFileReader open(DataFile file) throws IOException {
    return ParquetFileReader.open(
        new LocalInputFile(path(file)),
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .usePageChecksumVerification()
            .build());
  }

  private static Path path(DataFile file) {
    return Path.of(file.location());
  }
}
