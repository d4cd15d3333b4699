package io.sinter.engine.internal.columnar;

import java.io.IOException;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/** A finished column chunk, in memory until the columns before it have been written. */
record EncodedChunk(
    LeafColumn leaf,
    @Nullable DictionaryPage dictionary,
    Deque<Page> pages,
    Statistics<?> statistics,
    @Nullable BloomFilter bloomFilter,
    @Nullable FloatMetrics floats)
    implements OutputChunk {

  /**
   * A data page.
   *
   * @param wholeRows whether it begins and ends with a row, as indexes and version 2 pages require
   * @param levels of a version 2 page, which keeps them outside its compressed body
   */
  record Page(
      int entries,
      int rows,
      boolean wholeRows,
      int nulls,
      Encoding encoding,
      Statistics<?> statistics,
      SizeStatistics sizes,
      List<BytesInput> levels,
      int uncompressedBytes,
      FutureTask<byte[]> body) {
    /** What it takes in memory beside its body. */
    static final int HELD_BYTES = 512;

    /** A header, and an entry in each of the two indexes. */
    static final int OVERHEAD_BYTES = 56;

    /** Waits for the page to be compressed, or does that itself. */
    long awaitCompression() {
      body.run();
      return OVERHEAD_BYTES
          + MergeThreads.join(body).length
          + levels.stream().mapToLong(BytesInput::size).sum();
    }
  }

  @Override
  public long footerBytes() {
    return OutputChunk.footerBytes(statistics, pages.size())
        + (bloomFilter == null ? 0 : bloomFilter.getBitsetSize());
  }

  /** Frees each page as it goes. */
  @Override
  @SuppressWarnings("deprecation") // No other method writes a page that no index can describe.
  public void writeTo(ParquetFileWriter file, WriteSettings settings) throws IOException {
    file.startColumn(
        leaf.descriptor(),
        pages.stream().mapToLong(Page::entries).sum(),
        CompressionCodecName.fromParquet(settings.codec));
    if (dictionary != null) {
      file.writeDictionaryPage(dictionary);
    }
    boolean uuids = UuidStatistics.hasUuids(statistics);
    Statistics<?> wider = uuids ? UuidStatistics.safeBounds(statistics).orElse(null) : null;
    boolean unbounded = uuids && wider == null;
    for (Page page; (page = pages.poll()) != null; ) {
      BytesInput body = BytesInput.from(MergeThreads.join(page.body()));
      Statistics<?> bounds = PageBounds.narrowTo(page.statistics(), statistics);
      // The footer's bounds are those of the pages together, so one page widens them.
      if (wider != null && bounds.hasNonNullValue()) {
        bounds = bounds.copy();
        bounds.mergeStatistics(wider);
        wider = null;
      }
      if (!page.wholeRows()) {
        file.writeDataPage(
            page.entries(),
            page.uncompressedBytes(),
            body,
            bounds,
            Encoding.RLE,
            Encoding.RLE,
            page.encoding());
      } else if (settings.pagesV2) {
        file.writeDataPageV2(
            page.rows(),
            page.nulls(),
            page.entries(),
            page.levels().get(0),
            page.levels().get(1),
            page.encoding(),
            body,
            true,
            page.uncompressedBytes(),
            bounds,
            null,
            null,
            page.sizes());
      } else {
        file.writeDataPage(
            page.entries(),
            page.uncompressedBytes(),
            body,
            bounds,
            page.rows(),
            Encoding.RLE,
            Encoding.RLE,
            page.encoding(),
            null,
            null,
            page.sizes());
      }
    }
    if (unbounded) {
      file.invalidateStatistics(
          Statistics.getBuilderForReading(leaf.type())
              .withNumNulls(statistics.getNumNulls())
              .build());
    }
    if (bloomFilter != null) {
      file.addBloomFilter(leaf.name(), bloomFilter);
    }
    file.endColumn();
  }
}
