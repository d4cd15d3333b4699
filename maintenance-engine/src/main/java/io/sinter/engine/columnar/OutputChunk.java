package io.sinter.engine.columnar;

import java.io.IOException;
import org.apache.parquet.hadoop.ParquetFileWriter;

/** A column of a row group that is ready to be written. */
sealed interface OutputChunk permits EncodedChunk, CopiedChunk {
  void writeTo(ParquetFileWriter file, WriteSettings settings) throws IOException;
}
