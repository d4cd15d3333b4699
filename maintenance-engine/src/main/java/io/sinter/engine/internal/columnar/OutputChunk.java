package io.sinter.engine.internal.columnar;

import java.io.IOException;
import org.apache.parquet.column.statistics.BinaryStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileWriter;

/** A column of a row group that is ready to be written. */
sealed interface OutputChunk permits EncodedChunk, CopiedChunk {
  /** A chunk's entry, as parquet-java keeps it and once more as it writes the footer. */
  int FOOTER_BYTES = 2 << 10;

  /** A page's place in the indexes, without its bounds. */
  int PAGE_INDEX_BYTES = 160;

  LeafColumn leaf();

  /** About what its file holds of it in memory until the footer is written. */
  long footerBytes();

  static long footerBytes(Statistics<?> statistics, int pages) {
    long bounds =
        statistics instanceof BinaryStatistics binary && binary.hasNonNullValue()
            ? (long) binary.genericGetMin().length() + binary.genericGetMax().length()
            : 0;
    return FOOTER_BYTES + 2 * bounds + (long) PAGE_INDEX_BYTES * pages;
  }

  /** Its bounds are those of its values, whatever the footer comes to say. */
  Statistics<?> statistics();

  void writeTo(ParquetFileWriter file, WriteSettings settings) throws IOException;
}
