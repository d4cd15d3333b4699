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
  private final ShortPages shortPages = new ShortPages();
  private final CompressionShortcut fastForIds = new CompressionShortcut();
  private final CompressionShortcut fastForValues = new CompressionShortcut();

  PageCompressor(WriteSettings settings) {
    this.codec = settings.codec;
    this.level = settings.level;
    this.pagesV2 = settings.pagesV2;
  }

  List<CompressionShortcut> shortcuts() {
    return level.isPresent()
        ? List.of()
        : List.of(reuse, shortPages.shortcut(), fastForIds, fastForValues);
  }

  /** Of the pages that could take a shortcut. A page merged from short ones is among the values. */
  long writtenBytes() {
    return reuse.writtenBytes()
        + fastForIds.writtenBytes()
        + fastForValues.writtenBytes()
        + shortPages.keptBytes();
  }

  /** Whether the output should have a page that begins and ends where this one does. */
  boolean follows(StoredPage stored, PageLimits.Fill fill) {
    return mayReuse(stored)
        && switch (fill) {
          case UNFIT -> false;
          case SHORT -> shortPages.keepsNext();
          case NEARLY_FULL -> true;
        };
  }

  /** Notes that entries of a stored page, which is not followed, go into the open page. */
  void merge(StoredPage stored, PageLimits.Fill fill, int entries) {
    if (fill == PageLimits.Fill.SHORT && mayReuse(stored)) {
      shortPages.merge(stored, entries);
    }
  }

  Callable<byte[]> ofIds(byte[] page, int from, int to) {
    shortPages.forgetPage();
    return withFastLevel(fastForIds, page, from, to);
  }

  Callable<byte[]> ofValues(byte[] page, int from, int to, int entries) {
    return shortPages.endPage(
        entries, at(level, page, from, to), withFastLevel(fastForValues, page, from, to));
  }

  /** For a page that has the same body as the stored one. */
  Callable<byte[]> ofStored(StoredPage stored, PageLimits.Fill fill, byte[] page, int to) {
    shortPages.forgetPage();
    if (fill == PageLimits.Fill.SHORT) {
      return shortPages.keep(stored);
    }
    byte[] compressed = stored.copyOfCompressed();
    return reuse.choose(at(level, page, 0, to), () -> compressed);
  }

  private boolean mayReuse(StoredPage stored) {
    return level.isEmpty() && !pagesV2 && stored.codec() == codec;
  }

  private Callable<byte[]> withFastLevel(CompressionShortcut fast, byte[] page, int from, int to) {
    Callable<byte[]> usual = at(level, page, from, to);
    return codec == CompressionCodec.ZSTD && level.isEmpty()
        ? fast.choose(usual, at(FAST_ZSTD, page, from, to))
        : fast.counting(usual);
  }

  private Callable<byte[]> at(OptionalInt chosen, byte[] page, int from, int to) {
    return () -> Compression.compress(codec, chosen, page, from, to);
  }
}
