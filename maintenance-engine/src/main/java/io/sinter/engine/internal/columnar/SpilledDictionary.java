package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.storage.SpillFile;
import org.apache.parquet.format.Encoding;

/** An input's dictionary that is too large for memory. Its entries are read from local disk. */
final class SpilledDictionary {
  private final LeafColumn leaf;
  private final ReadMemory memory;
  private final SpillFile file;
  private final Runnable close;

  /** Where each entry begins in the plain encoding, and the last one ends. */
  private final int[] offsets;

  private int longest = 1;

  SpilledDictionary(PageStream page, int entries, LeafColumn leaf, ReadMemory memory) {
    if (entries < 0 || entries > page.remaining()) {
      throw new BadInputException(
          "a dictionary of " + page.remaining() + " bytes claims " + entries + " values");
    }
    memory.require(
        "the dictionary of the column " + leaf.name(),
        page.remaining(),
        2L * Integer.BYTES * entries);
    this.leaf = leaf;
    this.memory = memory;
    this.offsets = new int[entries + 1];
    this.file = memory.newSpillFile();
    this.close = memory.atClose(file::close);
    copyFrom(page);
  }

  long heldBytes() {
    return (long) Integer.BYTES * offsets.length;
  }

  /** The entries that the ids of a data page name. */
  ValueSource valuesOf(RleDecoder ids) {
    ValueDecoder decoder = new ValueDecoder(leaf);
    int[] wanted =
        new int[Math.max(1, Math.min(ColumnBatch.CAPACITY, 4 * ValueSource.PIECE_BYTES / longest))];
    return new ValueSource() {
      @Override
      public int maxCount() {
        return wanted.length;
      }

      @Override
      public ValueVector read(int count) {
        ids.read(wanted, 0, count);
        ByteArrayBuilder plain = new ByteArrayBuilder();
        for (int index = 0; index < count; index++) {
          byte[] entry = entry(wanted[index]);
          if (count == 1) {
            plain.array = entry;
            plain.size = entry.length;
          } else {
            plain.add(entry, 0, entry.length);
          }
        }
        decoder.open(Encoding.PLAIN, new ByteCursor(plain.array, 0, plain.size), count);
        return decoder.read(count);
      }
    };
  }

  void close() {
    close.run();
  }

  private byte[] entry(int id) {
    if (id < 0 || id >= offsets.length - 1) {
      throw new BadInputException(
          "a page of " + leaf.name() + " holds a dictionary id out of range");
    }
    int length = offsets[id + 1] - offsets[id];
    if (length > ValueSource.PIECE_BYTES) {
      memory.requireValue(leaf, length - prefixBytes());
    }
    return file.read(offsets[id], length);
  }

  private int prefixBytes() {
    return leaf.width() == 0 ? Integer.BYTES : 0;
  }

  private void copyFrom(PageStream page) {
    ByteArrayBuilder piece = new ByteArrayBuilder();
    for (int entry = 1; entry < offsets.length; entry++) {
      int length = leaf.width() == 0 ? page.readInt() : leaf.width();
      if (leaf.width() == 0) {
        piece.addInt(length);
      }
      int left = length;
      do {
        int count = Math.min(left, ValueSource.PIECE_BYTES);
        page.copyTo(piece, count);
        left -= count;
        if (piece.size >= ValueSource.PIECE_BYTES) {
          file.append(piece.array, piece.size);
          piece.size = 0;
        }
      } while (left > 0);
      offsets[entry] = offsets[entry - 1] + prefixBytes() + length;
      longest = Math.max(longest, length);
    }
    file.append(piece.array, piece.size);
  }
}
