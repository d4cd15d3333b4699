package io.sinter.engine.internal.deletes;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * Deleted keys, each with the rank of the newest commit that deletes it, in a fixed amount of
 * memory. One thread at a time may add; while none does, any number may look keys up.
 */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here begins where its array does.
final class DeletedKeyTable {
  /** A key's share of the slots and of the filter, and its rank. */
  static final int OVERHEAD_BYTES = 20;

  private static final int PAGE_BITS = 16;
  private static final int MAX_PAGES = (1 << (Integer.SIZE - 1 - PAGE_BITS)) - 1;
  private static final int MAX_KEYS = 1 << 28;
  private static final int KEYS_PER_FILTER_WORD = 4;

  private final int maxKeys;
  private final long maxPageBytes;

  /** Open addressing. A slot holds half of a key's hash and its address in the pages, plus one. */
  private final long[] slots;

  /** Most rows are not deleted, and this Bloom filter says so without leaving the cache. */
  private final long[] filter;

  /** For each key its rank, then its bytes. */
  private final List<ByteBuffer> pages = new ArrayList<>();

  private long pageBytes;
  private int keys;

  /**
   * @param keyBytes the expected size of a key; larger ones fill the table sooner
   */
  DeletedKeyTable(long expectedKeys, int keyBytes, long bytes) {
    this.maxKeys =
        (int)
            Math.max(
                1, Math.min(Math.min(expectedKeys, MAX_KEYS), bytes / (OVERHEAD_BYTES + keyBytes)));
    this.slots = new long[maxKeys / 4 * 7 + 8];
    this.filter = new long[maxKeys / KEYS_PER_FILTER_WORD + 1];
    this.maxPageBytes = bytes - (long) Long.BYTES * (slots.length + filter.length);
  }

  /** Adds rows from {@code from} on until it is full, and gives the first that is left. */
  int add(KeyBlock block, int from, int rank) {
    long[] hashes = block.hashes();
    for (int row = from; row < block.rows(); row++) {
      long hash = hashes[row];
      ByteBuffer key = block.encode(row);
      int slot = find(hash, key);
      if (slots[slot] != 0) {
        int address = (int) slots[slot] - 1;
        page(address).putInt(offset(address), Math.max(rank, rankAt(address)));
      } else if (keys == maxKeys || !hasRoomFor(key)) {
        return row;
      } else {
        slots[slot] = hash << Integer.SIZE | (append(key, rank) + 1);
        filter[slotOf(hash, filter.length)] |= filterBits(hash);
        keys++;
      }
    }
    return block.rows();
  }

  /** Adds the position of each row whose key is deleted at {@code minRank} or later. */
  void match(KeyBlock block, int firstPosition, int minRank, RoaringBitmap matched) {
    long[] hashes = block.hashes();
    int rows = block.rows();
    for (int row = 0; row < rows; row++) {
      long hash = hashes[row];
      long bits = filterBits(hash);
      if ((filter[slotOf(hash, filter.length)] & bits) == bits) {
        long slot = slots[find(hash, block.encode(row))];
        if (slot != 0 && rankAt((int) slot - 1) >= minRank) {
          matched.add(firstPosition + row);
        }
      }
    }
  }

  void clear() {
    Arrays.fill(slots, 0);
    Arrays.fill(filter, 0);
    pages.clear();
    pageBytes = 0;
    keys = 0;
  }

  /** The slot that holds the key, or else the empty one where it belongs. */
  private int find(long hash, ByteBuffer key) {
    int slot = slotOf(hash, slots.length);
    for (long entry; (entry = slots[slot]) != 0; slot = slot + 1 == slots.length ? 0 : slot + 1) {
      if ((int) (entry >>> Integer.SIZE) == (int) hash && keyEquals((int) entry - 1, key)) {
        break;
      }
    }
    return slot;
  }

  private boolean keyEquals(int address, ByteBuffer key) {
    byte[] page = page(address).array();
    int start = offset(address) + Integer.BYTES;
    return Arrays.equals(
        page, start, Math.min(page.length, start + key.position()), key.array(), 0, key.position());
  }

  /** An empty table takes any key, so that each pass gets further. */
  private boolean hasRoomFor(ByteBuffer key) {
    int length = Integer.BYTES + key.position();
    if (!pages.isEmpty() && pages.get(pages.size() - 1).remaining() >= length) {
      return true;
    }
    int size = Math.max(length, 1 << PAGE_BITS);
    if (keys > 0 && (pageBytes + size > maxPageBytes || pages.size() == MAX_PAGES)) {
      return false;
    }
    pages.add(ByteBuffer.allocate(size));
    pageBytes += size;
    return true;
  }

  private int append(ByteBuffer key, int rank) {
    ByteBuffer page = pages.get(pages.size() - 1);
    int address = (pages.size() - 1) << PAGE_BITS | page.position();
    page.putInt(rank).put(key.array(), 0, key.position());
    return address;
  }

  private int rankAt(int address) {
    return page(address).getInt(offset(address));
  }

  private ByteBuffer page(int address) {
    return pages.get(address >>> PAGE_BITS);
  }

  private static int offset(int address) {
    return address & ((1 << PAGE_BITS) - 1);
  }

  private static int slotOf(long hash, int length) {
    return (int) (((hash >>> Integer.SIZE) * length) >>> Integer.SIZE);
  }

  /** A shift takes only the six lowest bits of its distance. */
  private static long filterBits(long hash) {
    return 1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12);
  }
}
