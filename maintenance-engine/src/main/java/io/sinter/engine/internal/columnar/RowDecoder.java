package io.sinter.engine.internal.columnar;

import java.io.IOException;
import org.apache.iceberg.io.SeekableInputStream;

/** Decodes a file whose library gives it out row by row. */
interface RowDecoder {
  /** Reads the header or footer of a file. */
  interface Opener {
    RowDecoder open(SeekableInputStream stream, long length) throws IOException;
  }

  StoredField schema();

  /** Adds the next row, and is false if there is none. */
  boolean readRow(RowShredder sink) throws IOException;

  void close() throws IOException;
}
