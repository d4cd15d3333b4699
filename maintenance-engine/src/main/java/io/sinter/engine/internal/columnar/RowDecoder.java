package io.sinter.engine.internal.columnar;

import java.io.IOException;
import java.util.List;
import org.apache.iceberg.io.SeekableInputStream;

/** Decodes a file whose library gives it out row by row. */
interface RowDecoder {
  /** Reads the header or footer of a file. */
  interface Opener {
    RowDecoder open(SeekableInputStream stream, long length) throws IOException;
  }

  /** The stored columns from {@code first} up to {@code end}, which are read together. */
  record FieldCost(int first, int end, long bytes) {}

  StoredField schema();

  /** The memory that each field takes while it is read. None where fields cannot be read apart. */
  default List<FieldCost> fieldCosts() throws IOException {
    return List.of();
  }

  /** Goes back to the first row, to read other fields. Only for a decoder that has field costs. */
  default void rewind() throws IOException {
    throw new UnsupportedOperationException("Cannot read this format a few fields at a time");
  }

  /** Adds the next row, and is false if there is none. */
  boolean readRow(RowShredder sink) throws IOException;

  void close() throws IOException;
}
