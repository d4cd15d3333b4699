package io.sinter.engine.internal.deletes;

import io.sinter.engine.internal.storage.Digests;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;

/**
 * Keys in memory, each as a fingerprint of 128 bits with a value. One half is the key's hash. The
 * other is its check: the key itself if that is one number, and else a salted SHA-256, so that
 * nobody can choose two keys with one fingerprint.
 */
final class KeyEntries {
  private static final int MAX_ENTRIES = 1 << 17;
  private static final byte[] SALT = UUID.randomUUID().toString().getBytes(StandardCharsets.UTF_8);

  final LongArrayList hashes = new LongArrayList();
  final LongArrayList checks = new LongArrayList();
  final LongArrayList values = new LongArrayList();

  private final Consumer<KeyEntries> sink;

  /** {@code sink} gets the entries in order, whenever there are many and at {@link #flush}. */
  KeyEntries(Consumer<KeyEntries> sink) {
    this.sink = sink;
  }

  /** Any thread may call it. */
  void add(KeyBlock block, IntToLongFunction valueOfRow) {
    long[] blockHashes = block.hashes();
    long[] blockChecks = checksOf(block);
    synchronized (this) {
      if (size() + block.rows() > MAX_ENTRIES) {
        flush();
      }
      hashes.addElements(size(), blockHashes, 0, block.rows());
      checks.addElements(size(), blockChecks);
      for (int row = 0; row < block.rows(); row++) {
        values.add(valueOfRow.applyAsLong(row));
      }
    }
  }

  int size() {
    return values.size();
  }

  synchronized void flush() {
    if (size() > 0) {
      // The sort takes only arrays of one length.
      List.of(hashes, checks, values).forEach(LongArrayList::trim);
      LongArrays.radixSort(
          new long[][] {hashes.elements(), checks.elements(), values.elements()}, 0, size());
      sink.accept(this);
      hashes.clear();
      checks.clear();
      values.clear();
    }
  }

  /** The first entry after this one that has another key, or else the size. */
  int endOfKey(int entry) {
    int end = entry + 1;
    while (end < size()
        && hashes.getLong(end) == hashes.getLong(entry)
        && checks.getLong(end) == checks.getLong(entry)) {
      end++;
    }
    return end;
  }

  private static long[] checksOf(KeyBlock block) {
    MessageDigest digest = Digests.sha256();
    long[] checks = new long[block.rows()];
    for (int row = 0; row < checks.length; row++) {
      if (block.isOneNumber(row)) {
        checks[row] = block.column(0).number(row);
      } else {
        digest.update(SALT, 0, 16);
        digest.update(block.encode(row).flip());
        checks[row] = ByteBuffer.wrap(digest.digest()).getLong();
      }
    }
    return checks;
  }
}
