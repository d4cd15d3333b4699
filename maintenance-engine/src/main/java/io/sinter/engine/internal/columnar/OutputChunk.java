package io.sinter.engine.internal.columnar;

import java.io.IOException;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileWriter;

/** A column of a row group that is ready to be written. */
sealed interface OutputChunk permits EncodedChunk, CopiedChunk {
  LeafColumn leaf();

  /** Its bounds are those of its values, whatever the footer comes to say. */
  Statistics<?> statistics();

  void writeTo(ParquetFileWriter file, WriteSettings settings) throws IOException;
}
