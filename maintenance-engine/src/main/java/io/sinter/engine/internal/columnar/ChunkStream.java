package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.parquet.format.ColumnMetaData;
import org.jspecify.annotations.Nullable;

/** The bytes of one column chunk, a block at a time, with the next block on its way. */
final class ChunkStream {
  private static final int MAGIC_BYTES = 4;

  private final ParquetInput input;
  private final ColumnMetaData chunk;
  private final long end;
  private final int blockBytes;
  private @Nullable Supplier<ByteCursor> coming;
  private long requested;
  private long remaining;
  private @Nullable PageHeader peeked;
  private ByteCursor block = ByteCursor.empty();
  private Consumer<ByteCursor> tap = passing -> {};

  /** Fetches the chunk by itself. */
  ChunkStream(ParquetInput input, ColumnMetaData chunk, long length, int blockBytes) {
    this.input = input;
    this.chunk = chunk;
    this.remaining = length;
    this.requested = startOffset(chunk);
    this.end = requested + remaining;
    this.blockBytes = blockBytes;
    fetchNext();
  }

  /**
   * Takes the chunk from a range, beginning at {@code rangeStart}, that holds its neighbours too.
   */
  ChunkStream(
      ParquetInput input,
      ColumnMetaData chunk,
      long length,
      Future<ByteCursor> range,
      long rangeStart) {
    this.input = input;
    this.chunk = chunk;
    this.remaining = length;
    this.end = startOffset(chunk) + remaining;
    this.requested = end;
    this.blockBytes = (int) remaining;
    int offset = (int) (startOffset(chunk) - rangeStart);
    this.coming =
        () -> {
          ByteCursor shared = MergeThreads.join(range);
          return new ByteCursor(shared.array, shared.position + offset, blockBytes);
        };
  }

  /** Writers have put zero, the first data page or worse into the offset of a dictionary. */
  static long startOffset(ColumnMetaData chunk) {
    long dictionary = chunk.getDictionary_page_offset();
    long data = chunk.getData_page_offset();
    return dictionary >= MAGIC_BYTES && (dictionary < data || data < MAGIC_BYTES)
        ? dictionary
        : data;
  }

  ColumnMetaData chunk() {
    return chunk;
  }

  ReadMemory memory() {
    return input.limits().memory();
  }

  long remaining() {
    return remaining;
  }

  /** Also gives each block to {@code consumer}, as reading reaches it. */
  void copyBlocksTo(Consumer<ByteCursor> consumer) {
    tap = consumer;
  }

  /** The next page's header, which {@link #takeHeader} then gives again. */
  PageHeader peekHeader() {
    if (peeked == null) {
      peeked = new PageHeader(this);
    }
    return peeked;
  }

  PageHeader takeHeader() {
    PageHeader header = peekHeader();
    peeked = null;
    return header;
  }

  int readByte() {
    require(1);
    remaining--;
    return current().readByte();
  }

  /** The next bytes, in an array that never changes. */
  ByteCursor take(long length) {
    require(length);
    remaining -= length;
    if (length == 0) {
      return ByteCursor.empty();
    } else if (current().remaining() >= length) {
      return block.slice((int) length);
    }
    if (length > ValueSource.PIECE_BYTES) {
      memory().require("a page", length, length);
    }
    byte[] joined = new byte[(int) length];
    for (int filled = 0; filled < length; ) {
      int count = Math.min(current().remaining(), joined.length - filled);
      System.arraycopy(block.array, block.take(count), joined, filled, count);
      filled += count;
    }
    return new ByteCursor(joined, 0, joined.length);
  }

  /** The next bytes, as far as the block goes in which they begin. */
  ByteCursor takeUpTo(int length) {
    require(1);
    return take(Math.min(length, current().remaining()));
  }

  void require(long length) {
    if (length < 0 || length > remaining) {
      throw new BadInputException("a page runs past the end of its column");
    }
  }

  private ByteCursor current() {
    if (block.remaining() == 0) {
      block = requireNonNull(coming).get();
      tap.accept(new ByteCursor(block.array, block.position, block.remaining()));
      fetchNext();
    }
    return block;
  }

  private void fetchNext() {
    coming = null;
    if (requested < end) {
      int length = (int) Math.min(blockBytes, end - requested);
      Future<ByteCursor> next = input.fetch(requested, length);
      coming = () -> MergeThreads.join(next);
      requested += length;
    }
  }
}
