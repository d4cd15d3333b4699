package io.sinter.engine.internal.columnar;

import java.util.OptionalInt;
import java.util.zip.CRC32;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/**
 * The header of a page. Thrift's own reader is slow to set up for so few bytes, and allocates
 * whatever length a damaged header names.
 */
final class PageHeader {
  private static final int TRUE = 1;
  private static final int FALSE = 2;
  private static final int BYTE = 3;
  private static final int I16 = 4;
  private static final int I32 = 5;
  private static final int I64 = 6;
  private static final int DOUBLE = 7;
  private static final int BINARY = 8;
  private static final int LIST = 9;
  private static final int STRUCT = 12;
  private static final int MAX_DEPTH = 8;

  /** Some writers get a column's size wrong, so a page up to this size is always accepted. */
  private static final int TRUSTED_BYTES = 16 << 20;

  /** Field ids as parquet.thrift gives them, with that of the enclosing field in front. */
  private static final int NESTED = 100;

  /** Null for a kind of page that is newer than this code. */
  @Nullable PageType type;

  int uncompressedBytes = -1;
  int compressedBytes = -1;
  OptionalInt checksum = OptionalInt.empty();
  int entries = -1;
  int repetitionBytes;
  int definitionBytes;
  boolean compressed = true;
  int definitionEncoding = -1;
  int repetitionEncoding = -1;
  private int encoding = -1;

  PageHeader(ChunkStream input) {
    readStruct(input, 0, 0);
    if (uncompressedBytes < 0 || compressedBytes < 0) {
      throw new BadInputException("a page header has no valid size");
    }
  }

  Encoding encoding() {
    Encoding known = Encoding.findByValue(encoding);
    if (known == null) {
      throw new BadInputException("a page has the unknown encoding " + encoding);
    }
    return known;
  }

  /** Holds the sizes against what is possible. It comes before the page is taken. */
  void checkSizes(ChunkStream chunk, LeafColumn leaf) {
    chunk.require(compressedBytes);
    if (uncompressedBytes > Math.max(TRUSTED_BYTES, chunk.chunk().getTotal_uncompressed_size())) {
      throw new BadInputException(
          "a page of %s claims %d bytes, more than its whole column"
              .formatted(leaf.name(), uncompressedBytes));
    }
  }

  /** Takes the page whole, and holds it against its checksum. */
  ByteCursor takePage(ChunkStream chunk, LeafColumn leaf) {
    ByteCursor page = chunk.take(compressedBytes);
    if (checksum.isPresent()) {
      CRC32 actual = new CRC32();
      actual.update(page.array, page.position, page.remaining());
      checkChecksum(actual, leaf);
    }
    return page;
  }

  void checkChecksum(CRC32 actual, LeafColumn leaf) {
    if (checksum.isPresent() && (int) actual.getValue() != checksum.getAsInt()) {
      throw new BadInputException("a page of " + leaf.name() + " fails its checksum");
    }
  }

  private void readStruct(ChunkStream input, int parent, int depth) {
    int id = 0;
    for (int head = input.readByte(); head != 0; head = input.readByte()) {
      id = head >>> 4 == 0 ? readInt(input) : id + (head >>> 4);
      int path = depth <= 1 && id > 0 && id < NESTED && parent >= 0 ? parent * NESTED + id : -1;
      int kind = head & 0x0f;
      if (kind == TRUE || kind == FALSE) {
        set(path, kind == TRUE ? 1 : 0);
      } else {
        readValue(input, kind, path, depth);
      }
    }
  }

  private void readValue(ChunkStream input, int kind, int path, int depth) {
    switch (depth > MAX_DEPTH ? 0 : kind) {
      case TRUE, FALSE, BYTE -> input.readByte();
      case I16, I64 -> readVarint(input);
      case I32 -> set(path, readInt(input));
      case DOUBLE -> input.take(Double.BYTES);
      case BINARY -> input.take(readVarint(input));
      case STRUCT -> readStruct(input, path, depth + 1);
      case LIST -> {
        int head = input.readByte();
        for (long left = head >>> 4 == 0x0f ? readVarint(input) : head >>> 4; left > 0; left--) {
          readValue(input, head & 0x0f, -1, depth + 1);
        }
      }
      default -> throw new BadInputException("a page header is not valid");
    }
  }

  private void set(int path, int value) {
    switch (path) {
      case 1 -> type = PageType.findByValue(value);
      case 2 -> uncompressedBytes = value;
      case 3 -> compressedBytes = value;
      case 4 -> checksum = OptionalInt.of(value);
      case 501, 701, 801 -> entries = value;
      case 502, 702, 804 -> encoding = value;
      case 503 -> definitionEncoding = value;
      case 504 -> repetitionEncoding = value;
      case 805 -> definitionBytes = value;
      case 806 -> repetitionBytes = value;
      case 807 -> compressed = value != 0;
      default -> {}
    }
  }

  private static int readInt(ChunkStream input) {
    int zigZag = (int) readVarint(input);
    return (zigZag >>> 1) ^ -(zigZag & 1);
  }

  private static long readVarint(ChunkStream input) {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = input.readByte();
      value |= (long) (next & 0x7f) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw new BadInputException("a page header is not valid");
  }
}
