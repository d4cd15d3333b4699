package io.sinter.engine.internal.columnar;

import java.util.Arrays;
import org.apache.parquet.format.CompressionCodec;
import org.jspecify.annotations.Nullable;

/**
 * A version 1 page of plain values, as an input file has it. It lasts until its reader moves on.
 *
 * @param body its levels and values
 */
record StoredPage(CompressionCodec codec, ByteCursor compressed, ByteCursor body, int entries) {
  /** Null for LZ4, whose pages writers frame in two ways that one chunk must not mix. */
  static @Nullable StoredPage of(
      CompressionCodec codec, ByteCursor compressed, ByteCursor body, int entries) {
    return switch (codec) {
      case ZSTD, GZIP, SNAPPY ->
          body.remaining() == 0
              ? null
              : new StoredPage(
                  codec,
                  compressed,
                  new ByteCursor(body.array, body.position, body.remaining()),
                  entries);
      default -> null;
    };
  }

  boolean hasBody(ByteArrayBuilder encoded) {
    return Arrays.equals(
        body.array,
        body.position,
        body.position + body.remaining(),
        encoded.array,
        0,
        encoded.size);
  }

  byte[] copyOfCompressed() {
    return Arrays.copyOfRange(
        compressed.array, compressed.position, compressed.position + compressed.remaining());
  }
}
