package io.sinter.engine.internal.deletes;

import io.sinter.engine.internal.storage.SpillFile;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.ByteBuffer;

/**
 * A list of keys on local disk, each with its hash and a number. One thread at a time may use it.
 */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here begins where its array does.
final class SpilledKeys {
  private static final int HEADER_BYTES = 2 * Long.BYTES + Integer.BYTES;
  private static final ByteBuffer NO_PAGE = ByteBuffer.allocate(0);

  /** Is given a key as a slice of {@code bytes}. */
  interface Visitor {
    void visit(long hash, long number, byte[] bytes, int start, int length);
  }

  private final SpillFile file;
  private final int pageBytes;
  private final LongArrayList offsets = new LongArrayList();
  private final IntArrayList lengths = new IntArrayList();
  private ByteBuffer page = NO_PAGE;
  private long count;
  private long keyBytes;

  SpilledKeys(SpillFile file, int pageBytes) {
    this.file = file;
    this.pageBytes = pageBytes;
  }

  /** The key goes from the start of its buffer to the position. */
  void add(long hash, long number, ByteBuffer key) {
    int length = HEADER_BYTES + key.position();
    if (page.remaining() < length) {
      writePage();
      if (page.capacity() < length) {
        page = ByteBuffer.allocate(Math.max(length, pageBytes));
      }
    }
    page.putLong(hash).putLong(number).putInt(key.position()).put(key.array(), 0, key.position());
    count++;
    keyBytes += key.position();
    if (length > pageBytes) {
      flush();
    }
  }

  /** Writes the last keys, and lets go of their buffer. */
  void flush() {
    writePage();
    page = NO_PAGE;
  }

  long count() {
    return count;
  }

  int meanKeyBytes() {
    return (int) (keyBytes / Math.max(1, count)) + 1;
  }

  /** Goes through the keys that were flushed, in their order. */
  void forEach(Runnable checkpoint, Visitor visitor) {
    for (int index = 0; index < offsets.size(); index++) {
      checkpoint.run();
      byte[] bytes = file.read(offsets.getLong(index), lengths.getInt(index));
      ByteBuffer read = ByteBuffer.wrap(bytes);
      for (int at = 0; at < bytes.length; ) {
        int length = read.getInt(at + 2 * Long.BYTES);
        visitor.visit(
            read.getLong(at), read.getLong(at + Long.BYTES), bytes, at + HEADER_BYTES, length);
        at += HEADER_BYTES + length;
      }
    }
  }

  private void writePage() {
    if (page.position() > 0) {
      offsets.add(file.append(page.array(), page.position()));
      lengths.add(page.position());
      page.clear();
    }
  }
}
