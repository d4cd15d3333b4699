package io.sinter.engine.internal.columnar;

import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import org.apache.parquet.format.CompressionCodec;

/**
 * Compresses the pages of one output column. Unless the table names a level, it has shortcuts: a
 * page that is the same as an input's keeps that page's compressed bytes, and zstd may use its
 * fastest level. Each method gives work that any thread may do.
 */
final class PageCompressor {
  private static final OptionalInt FAST_ZSTD = OptionalInt.of(1);

  private final CompressionCodec codec;
  private final OptionalInt level;
  private final boolean pagesV2;
  private final CompressionShortcut reuse = new CompressionShortcut();
  private final CompressionShortcut fastForIds = new CompressionShortcut();
  private final CompressionShortcut fastForValues = new CompressionShortcut();

  PageCompressor(WriteSettings settings) {
    this.codec = settings.codec;
    this.level = settings.level;
    this.pagesV2 = settings.pagesV2;
  }

  List<CompressionShortcut> shortcuts() {
    return List.of(reuse, fastForIds, fastForValues);
  }

  boolean mayReuse(StoredPage stored) {
    return level.isEmpty() && !pagesV2 && stored.codec() == codec;
  }

  Callable<byte[]> ofIds(byte[] page, int from, int to) {
    return withFastLevel(fastForIds, page, from, to);
  }

  Callable<byte[]> ofValues(byte[] page, int from, int to) {
    return withFastLevel(fastForValues, page, from, to);
  }

  /** For a page that has the same body as the stored one. */
  Callable<byte[]> ofStored(StoredPage stored, byte[] page, int from, int to) {
    byte[] compressed = stored.copyOfCompressed();
    return reuse.choose(at(level, page, from, to), () -> compressed);
  }

  private Callable<byte[]> withFastLevel(CompressionShortcut fast, byte[] page, int from, int to) {
    Callable<byte[]> usual = at(level, page, from, to);
    return codec == CompressionCodec.ZSTD && level.isEmpty()
        ? fast.choose(usual, at(FAST_ZSTD, page, from, to))
        : usual;
  }

  private Callable<byte[]> at(OptionalInt chosen, byte[] page, int from, int to) {
    return () -> Compression.compress(codec, chosen, page, from, to);
  }
}
