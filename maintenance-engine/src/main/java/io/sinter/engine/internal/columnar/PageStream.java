package io.sinter.engine.internal.columnar;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.brotli.dec.BrotliInputStream;

/** A page that is too large for memory, decompressed as it is read. */
final class PageStream {
  /** Its buffers, and the piece of the page that is being decoded. */
  static final int HELD_BYTES = 2 << 20;

  private static final int BUFFER_BYTES = 64 << 10;

  private final PageHeader header;
  private final ChunkStream chunk;
  private final LeafColumn leaf;
  private final Stored stored = new Stored();
  private InputStream content = stored;
  private CompressionCodec codec = CompressionCodec.UNCOMPRESSED;
  private Runnable close = () -> {};
  private long remaining;

  /** It gives the bytes as they are stored, until {@link #decompress} is called. */
  PageStream(PageHeader header, ChunkStream chunk, LeafColumn leaf) {
    this.header = header;
    this.chunk = chunk;
    this.leaf = leaf;
    this.remaining = header.compressedBytes;
    this.stored.unfetched = header.compressedBytes;
  }

  /**
   * Only plain values can be decoded from their start alone, and only a whole page shows which of
   * two formats the old LZ4 codec stands for.
   */
  static boolean canRead(PageHeader header, CompressionCodec codec, LeafColumn leaf) {
    if (codec == CompressionCodec.LZ4 || leaf.kind() == PrimitiveTypeName.BOOLEAN) {
      return false;
    } else if (header.type == PageType.DATA_PAGE) {
      int rle = Encoding.RLE.getValue();
      return header.encoding() == Encoding.PLAIN
          && (leaf.maxRepetition() == 0 || header.repetitionEncoding == rle)
          && (leaf.maxDefinition() == 0 || header.definitionEncoding == rle);
    }
    return header.type == PageType.DICTIONARY_PAGE
        || (header.type == PageType.DATA_PAGE_V2 && header.encoding() == Encoding.PLAIN);
  }

  /** Takes the rest of the page for {@code length} bytes in the chunk's codec. */
  void decompress(int length) {
    codec = chunk.chunk().getCodec();
    if (length < 0) {
      throw new BadInputException("a page is shorter than its levels");
    } else if (codec == CompressionCodec.UNCOMPRESSED) {
      return;
    }
    remaining = length;
    try {
      InputStream decoder = length == 0 ? InputStream.nullInputStream() : decoder(length);
      content = new BufferedInputStream(decoder, BUFFER_BYTES);
      close = chunk.memory().atClose(() -> closeDecoder(decoder));
    } catch (IOException e) {
      throw damaged(e);
    }
  }

  long remaining() {
    return remaining;
  }

  int readInt() {
    return take(Integer.BYTES).readInt();
  }

  ByteCursor take(long length) {
    checkRemaining(length);
    if (length > BUFFER_BYTES) {
      chunk.memory().require("a page of the column " + leaf.name(), length, length + length / 4);
    }
    ByteArrayBuilder bytes = new ByteArrayBuilder();
    copyTo(bytes, (int) length);
    return new ByteCursor(bytes.array, 0, bytes.size);
  }

  void copyTo(ByteArrayBuilder target, int length) {
    checkRemaining(length);
    byte[] array = target.reserve(length);
    try {
      if (content.readNBytes(array, target.size, length) < length) {
        throw new EOFException("it is shorter than its header says");
      }
    } catch (IOException e) {
      throw damaged(e);
    }
    target.size += length;
    remaining -= length;
  }

  /** Reads on to the end, and holds the page against its size and its checksum. */
  void finish() {
    try {
      content.skipNBytes(remaining);
      if (content.read() >= 0) {
        throw new IOException("it is longer than its header says");
      }
      stored.skipNBytes(stored.available());
    } catch (IOException e) {
      throw damaged(e);
    }
    close.run();
    header.checkChecksum(stored.checksum, leaf);
  }

  private InputStream decoder(int length) throws IOException {
    return switch (codec) {
      case ZSTD -> new ZstdInputStreamNoFinalizer(stored);
      case GZIP -> new GZIPInputStream(stored, BUFFER_BYTES);
      case BROTLI -> new BrotliInputStream(stored);
      case SNAPPY -> BlockCodecStream.snappy(stored, length);
      case LZ4_RAW -> BlockCodecStream.lz4(stored, length);
      case UNCOMPRESSED, LZ4, LZO -> throw new IllegalStateException("Cannot stream " + codec);
    };
  }

  private void checkRemaining(long length) {
    if (length < 0 || length > remaining) {
      throw new BadInputException("a page ends before its values do");
    }
  }

  /** A failure of the storage passes through the decoders unchecked. */
  private BadInputException damaged(IOException cause) {
    return new BadInputException("a page is not valid " + codec, cause);
  }

  private static void closeDecoder(InputStream decoder) {
    try {
      decoder.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Stored extends InputStream {
    final CRC32 checksum = new CRC32();
    int unfetched;
    private ByteCursor block = ByteCursor.empty();

    @Override
    public int read() {
      return hasBytes() ? block.readByte() : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
      if (!hasBytes()) {
        return -1;
      }
      int count = Math.min(length, block.remaining());
      System.arraycopy(block.array, block.take(count), target, offset, count);
      return count;
    }

    /** gzip looks for a further member only if this says that there is more. */
    @Override
    public int available() {
      return unfetched + block.remaining();
    }

    private boolean hasBytes() {
      if (block.remaining() == 0 && unfetched > 0) {
        block = chunk.takeUpTo(unfetched);
        unfetched -= block.remaining();
        checksum.update(block.array, block.position, block.remaining());
      }
      return block.remaining() > 0;
    }
  }
}
