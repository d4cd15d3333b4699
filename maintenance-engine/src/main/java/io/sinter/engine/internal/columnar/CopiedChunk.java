package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.DelegatingSeekableInputStream;

/** A column chunk that goes to the output as it is, with its statistics and page indexes. */
record CopiedChunk(
    ParquetInput input,
    ColumnChunk stored,
    LeafColumn leaf,
    ColumnChunkMetaData described,
    ColumnIndex bounds,
    OffsetIndex offsets)
    implements OutputChunk {

  /** Empty unless the chunk already has all that encoding it again would give it. */
  static Optional<CopiedChunk> of(
      ParquetRowGroup group, int column, WriteSettings settings, LeafColumn leaf) {
    // A footer does not count NaN, and a bloom filter may have been made to another measure.
    if (!(group.mapping(column) instanceof ColumnMapping.Read read)
        || read.partition() != null
        || leaf.isFloatingPoint()
        || settings.wantsBloomFilter(leaf)) {
      return Optional.empty();
    }
    SchemaProjection.Direct direct = read.direct();
    ColumnChunk stored = group.footerChunk(column);
    ColumnMetaData chunk = stored.getMeta_data();
    String writer = requireNonNullElse(group.input().footer().getCreated_by(), "");
    if (!direct.conversion().isIdentity()
        || direct.column().leaf().kind() != leaf.kind()
        || !direct.levels().isIdentity()
        || chunk.getCodec() != settings.codec
        // The output will name parquet-java as its writer, and readers trust statistics by that
        // name.
        || !writer.startsWith("parquet-mr ")
        || !stored.isSetColumn_index_offset()
        || !stored.isSetOffset_index_offset()) {
      return Optional.empty();
    }
    ColumnChunkMetaData described =
        new ParquetMetadataConverter()
            .buildColumnChunkMetaData(
                chunk, ColumnPath.get(leaf.descriptor().getPath()), leaf.type(), writer);
    Statistics<?> statistics = described.getStatistics();
    boolean complete =
        statistics.isNumNullsSet()
            && (statistics.hasNonNullValue() || statistics.getNumNulls() == chunk.getNum_values());
    // Before version 1.12 a dictionary had no offset of its own, and the copy needs one.
    boolean placed =
        !described.hasDictionaryPage()
            || ChunkStream.startOffset(chunk) < chunk.getData_page_offset();
    if (!complete || !placed || !UuidStatistics.areSafe(statistics)) {
      return Optional.empty();
    }
    ParquetInput input = group.input();
    ColumnIndex bounds;
    OffsetIndex offsets;
    try {
      bounds =
          ParquetMetadataConverter.fromParquetColumnIndex(
              leaf.type(),
              Util.readColumnIndex(
                  read(input, stored.getColumn_index_offset(), stored.getColumn_index_length())));
      offsets =
          ParquetMetadataConverter.fromParquetOffsetIndex(
              Util.readOffsetIndex(
                  read(input, stored.getOffset_index_offset(), stored.getOffset_index_length())));
    } catch (IOException | BadInputException e) {
      // The pages can be decoded without an index.
      return Optional.empty();
    } catch (RuntimeException e) {
      throw BadInputException.withFile(input.file(), e);
    }
    return Optional.of(new CopiedChunk(input, stored, leaf, described, bounds, offsets))
        .filter(copy -> copy.agreesWithItsIndexes(settings));
  }

  /** A copy takes the footer's size and statistics on trust, and wrong ones would hide rows. */
  private boolean agreesWithItsIndexes(WriteSettings settings) {
    int last = offsets.getPageCount() - 1;
    List<Long> nulls = bounds.getNullCounts();
    Statistics<?> stated = described.getStatistics();
    if (last < 0
        || !PageBounds.areInOrder(stated)
        || nulls == null
        || offsets.getOffset(last) + offsets.getCompressedPageSize(last)
            != ChunkStream.startOffset(stored.getMeta_data()) + bytes()
        || nulls.stream().mapToLong(Long::longValue).sum() != stated.getNumNulls()) {
      return false;
    }
    Statistics<?> loose = PageBounds.truncate(stated, settings.indexTruncateLength);
    Statistics<?> widened = loose.copy();
    for (int page = 0; page < nulls.size(); page++) {
      if (!bounds.getNullPages().get(page)) {
        widened.mergeStatistics(
            Statistics.getBuilderForReading(stated.type())
                .withMin(ByteBuffers.toByteArray(bounds.getMinValues().get(page)))
                .withMax(ByteBuffers.toByteArray(bounds.getMaxValues().get(page)))
                .build());
      }
    }
    return PageBounds.areSame(widened, loose);
  }

  @Override
  public Statistics<?> statistics() {
    return described.getStatistics();
  }

  @Override
  public long footerBytes() {
    return OutputChunk.footerBytes(statistics(), offsets.getPageCount())
        + stored.getColumn_index_length();
  }

  long bytes() {
    return described.getTotalSize();
  }

  @Override
  public void writeTo(ParquetFileWriter file, WriteSettings settings) throws IOException {
    ChecksummedPages pages = new ChecksummedPages();
    file.appendColumnChunk(
        leaf.descriptor(),
        new DelegatingSeekableInputStream(pages) {
          @Override
          public long getPos() {
            return pages.position;
          }

          @Override
          public void seek(long position) {
            if (position != pages.position) {
              throw BadInputException.withFile(
                  input.file(),
                  new BadInputException("its footer misplaces the dictionary of " + leaf.name()));
            }
          }
        },
        described,
        null,
        bounds,
        offsets);
    pages.finish();
  }

  private static InputStream read(ParquetInput input, long start, int length) {
    if (length > input.limits().memory().bytes()) {
      throw new BadInputException("an index claims " + length + " bytes");
    }
    ByteCursor bytes = input.range(start, length);
    return new ByteArrayInputStream(bytes.array, bytes.position, length);
  }

  /** The chunk's bytes. Each page is held against its checksum on the way, but not decompressed. */
  private final class ChecksummedPages extends InputStream {
    private final Deque<ByteCursor> blocks = new ArrayDeque<>();
    private final ChunkStream chunk =
        new ChunkStream(input, stored.getMeta_data(), bytes(), input.limits().windowBytes());
    private long position = ChunkStream.startOffset(stored.getMeta_data());
    private long entries;

    ChecksummedPages() {
      chunk.copyBlocksTo(blocks::add);
    }

    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
      while (blocks.isEmpty() && chunk.remaining() > 0) {
        checkPage();
      }
      ByteCursor block = blocks.peek();
      if (block == null) {
        return -1;
      }
      int count = Math.min(length, block.remaining());
      System.arraycopy(block.array, block.take(count), target, offset, count);
      position += count;
      if (block.remaining() == 0) {
        blocks.remove();
      }
      return count;
    }

    void finish() {
      while (chunk.remaining() > 0) {
        checkPage();
      }
      if (entries != described.getValueCount()) {
        throw BadInputException.withFile(
            input.file(),
            new BadInputException(
                "the pages of %s hold %d values, and its footer says %d"
                    .formatted(leaf.name(), entries, described.getValueCount())));
      }
    }

    private void checkPage() {
      try {
        PageHeader header = chunk.takeHeader();
        header.checkSizes(chunk, leaf);
        // Its blocks wait to be written while it is joined for its checksum.
        chunk.memory().hold(2L * header.compressedBytes, "a page");
        header.takePage(chunk, leaf);
        chunk.memory().hold(-2L * header.compressedBytes, "a page");
        entries += header.type == PageType.DICTIONARY_PAGE ? 0 : header.entries;
      } catch (RuntimeException e) {
        throw BadInputException.withFile(input.file(), e);
      }
    }
  }
}
