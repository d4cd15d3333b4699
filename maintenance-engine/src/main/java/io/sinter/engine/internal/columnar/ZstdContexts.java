package io.sinter.engine.internal.columnar;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import it.unimi.dsi.fastutil.HashCommon;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Deque;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Native zstd contexts, as many as were ever in use at once. Pages of ordinary size go through
 * direct buffers, since native work on an array holds up garbage collection for every thread.
 */
final class ZstdContexts {
  private static final int MAX_DIRECT_BYTES = 2 << 20;
  private static final Deque<ZstdContexts> IDLE = new ConcurrentLinkedDeque<>();

  private final ZstdCompressCtx compressor = new ZstdCompressCtx();
  private final ZstdDecompressCtx decompressor = new ZstdDecompressCtx();
  private ByteBuffer input = ByteBuffer.allocateDirect(0);
  private ByteBuffer output = ByteBuffer.allocateDirect(0);

  private ZstdContexts() {}

  static byte[] compress(OptionalInt level, byte[] page, int start, int length) {
    ZstdContexts zstd = acquire();
    try {
      zstd.compressor.setLevel(level.orElse(Zstd.defaultCompressionLevel()));
      int bound = Math.toIntExact(Zstd.compressBound(length));
      if (bound > MAX_DIRECT_BYTES) {
        byte[] target = new byte[bound];
        return Arrays.copyOf(
            target, zstd.compressor.compressByteArray(target, 0, bound, page, start, length));
      }
      zstd.copyIn(page, start, length, bound);
      int size =
          zstd.compressor.compressDirectByteBuffer(zstd.output, 0, bound, zstd.input, 0, length);
      byte[] compressed = new byte[size];
      zstd.output.get(0, compressed);
      return compressed;
    } finally {
      IDLE.push(zstd);
    }
  }

  static int decompress(ByteCursor page, byte[] target, int length) {
    ZstdContexts zstd = acquire();
    try {
      int size = page.remaining();
      if (Math.max(size, length) > MAX_DIRECT_BYTES) {
        return zstd.decompressor.decompressByteArray(
            target, 0, length, page.array, page.position, size);
      }
      zstd.copyIn(page.array, page.position, size, length);
      int produced =
          zstd.decompressor.decompressDirectByteBuffer(zstd.output, 0, length, zstd.input, 0, size);
      zstd.output.get(0, target, 0, produced);
      return produced;
    } finally {
      IDLE.push(zstd);
    }
  }

  private static ZstdContexts acquire() {
    return Objects.requireNonNullElseGet(IDLE.poll(), ZstdContexts::new);
  }

  private void copyIn(byte[] source, int start, int length, int outputLength) {
    input = ensureCapacity(input, length).put(0, source, start, length);
    output = ensureCapacity(output, outputLength);
  }

  private static ByteBuffer ensureCapacity(ByteBuffer buffer, int length) {
    return buffer.capacity() >= length
        ? buffer
        : ByteBuffer.allocateDirect(HashCommon.nextPowerOfTwo(length));
  }
}
