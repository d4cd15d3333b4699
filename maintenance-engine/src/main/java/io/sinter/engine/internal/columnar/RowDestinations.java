package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.rewrite.SortedRowMap;
import io.sinter.engine.internal.storage.SpillFile;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PrimitiveIterator;
import org.jspecify.annotations.Nullable;

/**
 * Learns where each row came from in the order of the outputs, and tells where each went in the
 * order of the inputs. The pairs are filed by ranges of origins, each of which fits into memory. A
 * row that another part of the sort has taken goes to {@link SortedRowMap#ELSEWHERE}.
 */
final class RowDestinations implements PrimitiveIterator.OfLong, AutoCloseable {
  private static final int MAX_RANGE_BITS = 21;
  private static final int MIN_PAGE_PAIRS = 128;
  private static final int MAX_PAGE_PAIRS = 1 << 19;

  private final long rows;
  private final Path folder;

  /** A pair is one long: the destination, and then this many bits of the origin. */
  private final int rangeBits;

  private final int pageBytes;
  private final List<Range> ranges = new ArrayList<>();
  private @Nullable SpillFile file;
  private long added;
  private long told;
  private long found;
  private long[] current = new long[0];

  private static final class Range {
    final LongArrayList spilledPages = new LongArrayList();
    final ByteArrayBuilder page = new ByteArrayBuilder();
  }

  RowDestinations(long rows, SortMemory memory, Path folder) {
    this.rows = rows;
    this.folder = folder;
    long fitting = Math.max(1, memory.mergeBytes() / Long.BYTES);
    this.rangeBits = Math.min(MAX_RANGE_BITS, Long.SIZE - 1 - Long.numberOfLeadingZeros(fitting));
    for (long row = 0; row < rows; row += 1L << rangeBits) {
      ranges.add(new Range());
    }
    long pairs = memory.rowMapBytes() / 2 / Long.BYTES / Math.max(1, ranges.size());
    this.pageBytes = Long.BYTES * (int) Math.max(MIN_PAGE_PAIRS, Math.min(MAX_PAGE_PAIRS, pairs));
  }

  /** Notes the next rows of the outputs. */
  void add(RowSelection selection) {
    long[] origins = selection.scatter(block -> block.origins, new long[selection.rows() + 1]);
    for (int row = 0; row < selection.rows(); row++) {
      long origin = origins[row];
      Range range = ranges.get((int) (origin >>> rangeBits));
      ByteArrayBuilder page = range.page;
      if (page.size == pageBytes) {
        file = file == null ? new SpillFile(folder) : file;
        range.spilledPages.add(file.append(page.array, page.size));
        page.size = 0;
      }
      ByteArrayBuilder.setLong(
          page.reserve(Long.BYTES), page.size, added++ << rangeBits | offsetInRange(origin));
      page.size += Long.BYTES;
    }
  }

  @Override
  public boolean hasNext() {
    return told < rows;
  }

  @Override
  public long nextLong() {
    if (offsetInRange(told) == 0) {
      load(ranges.get((int) (told >>> rangeBits)));
    }
    long destination = current[offsetInRange(told++)];
    found += ~destination >>> 63;
    if (told == rows && found != added) {
      throw new IllegalStateException(
          "Cannot publish a sort that did not write each row exactly once");
    }
    return destination;
  }

  @Override
  public void close() {
    if (file != null) {
      file.close();
    }
  }

  private int offsetInRange(long row) {
    return (int) row & ((1 << rangeBits) - 1);
  }

  private void load(Range range) {
    current = told == 0 ? new long[(int) Math.min(rows, 1L << rangeBits)] : current;
    Arrays.fill(current, SortedRowMap.ELSEWHERE);
    for (int page = 0; page < range.spilledPages.size(); page++) {
      scatter(requireNonNull(file).read(range.spilledPages.getLong(page), pageBytes), pageBytes);
    }
    scatter(range.page.array, range.page.size);
  }

  private void scatter(byte[] page, int length) {
    for (int offset = 0; offset < length; offset += Long.BYTES) {
      long pair = ByteArrayBuilder.longAt(page, offset);
      current[offsetInRange(pair)] = pair >>> rangeBits;
    }
  }
}
