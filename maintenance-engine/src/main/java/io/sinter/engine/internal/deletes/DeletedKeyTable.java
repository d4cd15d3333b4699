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

  /** The rank of a key that is not here. */
  static final int ABSENT = -1;

  private static final int PAGE_BITS = 16;
  private static final int MAX_PAGES = (1 << (Integer.SIZE - 1 - PAGE_BITS)) - 1;
  private static final int MAX_KEYS = 1 << 28;
  private static final int KEYS_PER_FILTER_WORD = 4;

  private final int maxKeys;
  private final long maxPageBytes;

  /** Open addressing. A slot holds half of a key's hash and its address in the pages, plus one. */
  private final long[] slots;

  /** Most rows are not deleted, and this Bloom filter says so without leaving the cache. */
  private final KeyFilter filter;

  /** For each key its rank, then its bytes. */
  private final List<ByteBuffer> pages = new ArrayList<>();

  private long pageBytes;
  private int keys;

  @SuppressWarnings(
      "UnusedVariable") // Without it the compiler would drop reads that fill the cache.
  private long fetched;

  /**
   * @param keyBytes the expected size of a key; larger ones fill the table sooner
   */
  DeletedKeyTable(long expectedKeys, int keyBytes, long bytes) {
    this.maxKeys =
        (int)
            Math.max(
                1, Math.min(Math.min(expectedKeys, MAX_KEYS), bytes / (OVERHEAD_BYTES + keyBytes)));
    this.slots = new long[maxKeys / 4 * 7 + 8];
    this.filter = new KeyFilter(maxKeys / KEYS_PER_FILTER_WORD + 1);
    this.maxPageBytes = bytes - (long) Long.BYTES * slots.length - filter.bytes();
  }

  /** False if the key is new and the table is full. The key is a slice of {@code bytes}. */
  boolean add(long hash, byte[] bytes, int start, int length, int rank) {
    int slot = find(hash, bytes, start, length);
    if (slots[slot] != 0) {
      int address = (int) slots[slot] - 1;
      page(address).putInt(offset(address), Math.max(rank, rankAt(address)));
      return true;
    } else if (keys == maxKeys || !hasRoomFor(Integer.BYTES + length)) {
      return false;
    }
    ByteBuffer page = pages.get(pages.size() - 1);
    int address = (pages.size() - 1) << PAGE_BITS | page.position();
    page.putInt(rank).put(bytes, start, length);
    slots[slot] = hash << Integer.SIZE | (address + 1);
    filter.add(hash);
    keys++;
    return true;
  }

  void clear() {
    Arrays.fill(slots, 0);
    filter.clear();
    pages.clear();
    pageBytes = 0;
    keys = 0;
  }

  int size() {
    return keys;
  }

  int rankOf(long hash, byte[] bytes, int start, int length) {
    long slot = slots[find(hash, bytes, start, length)];
    return slot == 0 ? ABSENT : rankAt((int) slot - 1);
  }

  /** Adds the position of each row whose key is deleted at {@code minRank} or later. */
  void match(KeyBlock block, int firstPosition, int minRank, RoaringBitmap matched) {
    long[] hashes = block.hashes();
    int[] candidates = block.candidates();
    int count = 0;
    for (int row = 0, rows = block.rows(); row < rows; row++) {
      candidates[count] = row;
      count += filter.mayContain(hashes[row]) ? 1 : 0;
    }
    fetch(hashes, candidates, count);
    for (int index = 0; index < count; index++) {
      int row = candidates[index];
      ByteBuffer key = block.encode(row);
      if (rankOf(hashes[row], key.array(), 0, key.position()) >= minRank) {
        matched.add(firstPosition + row);
      }
    }
  }

  /** Reads into the cache the slots at which the search for each of the block's keys begins. */
  void fetchSlots(KeyBlock block) {
    long[] hashes = block.hashes();
    long sum = 0;
    for (int row = 0, rows = block.rows(); row < rows; row++) {
      sum += slots[KeyFilter.slotOf(hashes[row], slots.length)];
    }
    fetched = sum;
  }

  /** Reads many slots and then many keys at once, where a search would wait for each in turn. */
  private void fetch(long[] hashes, int[] rows, int count) {
    long sum = 0;
    for (int index = 0; index < count; index++) {
      sum += slots[KeyFilter.slotOf(hashes[rows[index]], slots.length)];
    }
    for (int index = 0; index < count; index++) {
      long entry = slots[KeyFilter.slotOf(hashes[rows[index]], slots.length)];
      sum += entry == 0 ? 0 : rankAt((int) entry - 1);
    }
    fetched = sum;
  }

  /** The slot that holds the key, or else the empty one where it belongs. */
  private int find(long hash, byte[] bytes, int start, int length) {
    int slot = KeyFilter.slotOf(hash, slots.length);
    for (long entry; (entry = slots[slot]) != 0; slot = slot + 1 == slots.length ? 0 : slot + 1) {
      if ((int) (entry >>> Integer.SIZE) == (int) hash
          && keyEquals((int) entry - 1, bytes, start, length)) {
        break;
      }
    }
    return slot;
  }

  private boolean keyEquals(int address, byte[] bytes, int start, int length) {
    byte[] page = page(address).array();
    int own = offset(address) + Integer.BYTES;
    return Arrays.equals(
        page, own, Math.min(page.length, own + length), bytes, start, start + length);
  }

  /** An empty table takes any key, so that whoever fills one after another gets further. */
  private boolean hasRoomFor(int length) {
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

  private int rankAt(int address) {
    return page(address).getInt(offset(address));
  }

  private ByteBuffer page(int address) {
    return pages.get(address >>> PAGE_BITS);
  }

  private static int offset(int address) {
    return address & ((1 << PAGE_BITS) - 1);
  }
}
