package io.sinter.engine.internal.deletes;

import io.sinter.engine.internal.storage.SpillFile;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Sorted {@link KeyEntries} on local disk. Only the first hash of each block stays in memory. */
final class KeyRun implements AutoCloseable {
  private static final int ENTRY_BYTES = 3 * Long.BYTES;
  private static final int BLOCK_ENTRIES = 128;

  /** How many blocks are moved at once when all are wanted. */
  private static final int STREAM_BLOCKS = 16;

  private final SpillFile file;
  private final LongArrayList firstHashes = new LongArrayList();
  private long size;

  /** Takes entries in order. */
  @FunctionalInterface
  interface Sink {
    void add(long hash, long check, long value);
  }

  /** Writes what {@code fill} gives. */
  KeyRun(Path folder, Consumer<Sink> fill) {
    this.file = new SpillFile(folder);
    ByteBuffer buffer = ByteBuffer.allocate(STREAM_BLOCKS * BLOCK_ENTRIES * ENTRY_BYTES);
    try {
      fill.accept(
          (hash, check, value) -> {
            if (size++ % BLOCK_ENTRIES == 0) {
              firstHashes.add(hash);
            }
            if (!buffer.putLong(hash).putLong(check).putLong(value).hasRemaining()) {
              write(buffer);
            }
          });
      write(buffer);
    } catch (RuntimeException | Error e) {
      file.close();
      throw e;
    }
    firstHashes.trim();
  }

  long size() {
    return size;
  }

  long heapBytes() {
    return (long) Long.BYTES * firstHashes.size();
  }

  /** At the first entry, for reading all of them. */
  Cursor stream() {
    Cursor cursor = new Cursor(STREAM_BLOCKS);
    cursor.moveTo(0);
    return cursor;
  }

  /** Before the first entry, for {@link Cursor#seek}. */
  Cursor searcher() {
    return new Cursor(1);
  }

  @Override
  public void close() {
    file.close();
  }

  @SuppressWarnings("ByteBufferBackingArray") // The buffer begins where its array does.
  private void write(ByteBuffer buffer) {
    file.append(buffer.array(), buffer.position());
    buffer.clear();
  }

  /** A place in the run, which only moves forward. */
  final class Cursor implements Comparable<Cursor> {
    private final int blocks;
    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private long bufferStart;
    private long entry = -1;

    long hash;
    long check;
    long value;

    private Cursor(int blocks) {
      this.blocks = blocks;
    }

    boolean hasEntry() {
      return entry < size;
    }

    boolean isAt(long keyHash, long keyCheck) {
      return hasEntry() && hash == keyHash && check == keyCheck;
    }

    void next() {
      moveTo(entry + 1);
    }

    /** Moves to the first entry that is not below this key. */
    void seek(long keyHash, long keyCheck) {
      // The key's first entry may be at the end of the block before the one that begins with it.
      int low = 0;
      for (int high = firstHashes.size() - 1; low < high; ) {
        int middle = (low + high + 1) >>> 1;
        if (firstHashes.getLong(middle) < keyHash) {
          low = middle;
        } else {
          high = middle - 1;
        }
      }
      if ((long) low * BLOCK_ENTRIES > entry) {
        moveTo((long) low * BLOCK_ENTRIES);
      }
      while (hasEntry() && (hash < keyHash || (hash == keyHash && check < keyCheck))) {
        next();
      }
    }

    @Override
    public int compareTo(Cursor other) {
      if (hash != other.hash) {
        return Long.compare(hash, other.hash);
      }
      return check != other.check
          ? Long.compare(check, other.check)
          : Long.compare(value, other.value);
    }

    private void moveTo(long target) {
      entry = target;
      if (!hasEntry()) {
        return;
      }
      if ((entry - bufferStart) * ENTRY_BYTES >= buffer.capacity()) {
        int entries = (int) Math.min(size - entry, (long) blocks * BLOCK_ENTRIES);
        buffer = ByteBuffer.wrap(file.read(entry * ENTRY_BYTES, entries * ENTRY_BYTES));
        bufferStart = entry;
      }
      int offset = (int) (entry - bufferStart) * ENTRY_BYTES;
      hash = buffer.getLong(offset);
      check = buffer.getLong(offset + Long.BYTES);
      value = buffer.getLong(offset + 2 * Long.BYTES);
    }
  }
}
