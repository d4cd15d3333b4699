package io.sinter.engine.internal.columnar;

import io.airlift.compress.Compressor;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyCompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.OptionalInt;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.format.CompressionCodec;
import org.brotli.dec.BrotliInputStream;

/** Parquet's codecs over plain arrays, without Hadoop's streams and configuration. */
final class Compression {
  /** Hadoop's reader holds a block in a buffer of 256 KB. */
  private static final int LZ4_BLOCK_BYTES = 128 * 1024;

  private Compression() {}

  static boolean canRead(CompressionCodec codec) {
    return codec != CompressionCodec.LZO;
  }

  static byte[] compress(CompressionCodec codec, OptionalInt level, byte[] page, int from, int to) {
    return switch (codec) {
      case UNCOMPRESSED -> Arrays.copyOfRange(page, from, to);
      case ZSTD -> ZstdContexts.compress(level, page, from, to - from);
      case SNAPPY -> compressBlock(new SnappyCompressor(), page, from, to);
      case LZ4_RAW -> compressBlock(new Lz4Compressor(), page, from, to);
      case LZ4 -> compressFramedLz4(page, from, to);
      case GZIP -> gzip(level.orElse(Deflater.DEFAULT_COMPRESSION), page, from, to);
      case LZO, BROTLI -> throw new IllegalArgumentException("Cannot compress with " + codec);
    };
  }

  /** Fills the first {@code length} bytes of {@code target}, or fails. */
  static void decompress(CompressionCodec codec, ByteCursor page, byte[] target, int length) {
    byte[] source = page.array;
    int start = page.position;
    int size = page.remaining();
    int produced;
    try {
      produced =
          switch (codec) {
            case ZSTD -> ZstdContexts.decompress(page, target, length);
            case SNAPPY ->
                new SnappyDecompressor().decompress(source, start, size, target, 0, length);
            case LZ4_RAW ->
                new Lz4Decompressor().decompress(source, start, size, target, 0, length);
            case LZ4 -> decompressAnyLz4(page, target, length);
            case GZIP -> readFully(new GZIPInputStream(stream(page), 8192), target, length);
            case BROTLI -> readFully(new BrotliInputStream(stream(page)), target, length);
            case UNCOMPRESSED, LZO -> throw new IOException("no such codec");
          };
    } catch (IOException | RuntimeException e) {
      throw new BadInputException("a page is not valid " + codec, e);
    }
    if (produced != length) {
      throw new BadInputException(
          "a page holds " + produced + " bytes, and its header says " + length);
    }
  }

  private static byte[] compressBlock(Compressor compressor, byte[] page, int from, int to) {
    byte[] target = new byte[compressor.maxCompressedLength(to - from)];
    return Arrays.copyOf(
        target, compressor.compress(page, from, to - from, target, 0, target.length));
  }

  private static byte[] compressFramedLz4(byte[] page, int from, int to) {
    ByteArrayBuilder frames = new ByteArrayBuilder();
    for (int start = from; start < to; start += LZ4_BLOCK_BYTES) {
      int end = Math.min(to, start + LZ4_BLOCK_BYTES);
      byte[] block = compressBlock(new Lz4Compressor(), page, start, end);
      frames.addInt(Integer.reverseBytes(end - start));
      frames.addInt(Integer.reverseBytes(block.length));
      frames.add(block, 0, block.length);
    }
    return frames.copy();
  }

  /** Early versions of Arrow wrote bare blocks under this codec's name, and nothing marks them. */
  private static int decompressAnyLz4(ByteCursor page, byte[] target, int length) {
    try {
      return decompressFramedLz4(
          new ByteCursor(page.array, page.position, page.remaining()), target, length);
    } catch (BadInputException | MalformedInputException e) {
      return new Lz4Decompressor()
          .decompress(page.array, page.position, page.remaining(), target, 0, length);
    }
  }

  private static int decompressFramedLz4(ByteCursor page, byte[] target, int length) {
    Lz4Decompressor lz4 = new Lz4Decompressor();
    int produced = 0;
    while (produced < length) {
      int end = produced + Integer.reverseBytes(page.readInt());
      if (end <= produced || end > length) {
        throw new BadInputException("a frame does not fit its page");
      }
      while (produced < end) {
        int size = Integer.reverseBytes(page.readInt());
        produced +=
            lz4.decompress(page.array, page.take(size), size, target, produced, length - produced);
      }
    }
    return produced;
  }

  private static byte[] gzip(int level, byte[] page, int from, int to) {
    ByteArrayOutputStream target = new ByteArrayOutputStream();
    try (GZIPOutputStream stream = new LevelledGzip(target, level)) {
      stream.write(page, from, to - from);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return target.toByteArray();
  }

  private static InputStream stream(ByteCursor page) {
    return new ByteArrayInputStream(page.array, page.position, page.remaining());
  }

  private static int readFully(InputStream stream, byte[] target, int length) throws IOException {
    try (stream) {
      // Reading on to the end makes the stream check its trailer.
      return stream.readNBytes(target, 0, length) + (stream.read() < 0 ? 0 : 1);
    }
  }

  private static final class LevelledGzip extends GZIPOutputStream {
    LevelledGzip(OutputStream target, int level) throws IOException {
      super(target, 8192);
      def.setLevel(level);
    }
  }
}
