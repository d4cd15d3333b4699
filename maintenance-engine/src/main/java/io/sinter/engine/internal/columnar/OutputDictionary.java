package io.sinter.engine.internal.columnar;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The dictionary of a column chunk that is being written. */
final class OutputDictionary {
  private static final int FIRST_SLOTS = 256;

  private final LeafColumn leaf;
  private final boolean isBytes;
  private final ValueVector entries;

  /** Open addressing. A slot holds an entry's id plus one, or zero. */
  private int[] slots = new int[FIRST_SLOTS];

  private @Nullable ValueVector translated;

  /** For each entry of {@link #translated}, its id here, or -1 if that is not yet known. */
  private int[] translation = new int[0];

  OutputDictionary(LeafColumn leaf) {
    this.leaf = leaf;
    this.isBytes = leaf.isBytes();
    this.entries = new ValueVector(leaf);
  }

  ValueVector entries() {
    return entries;
  }

  long plainBytes() {
    return leaf.isBytes() ? entries.data.size : (long) entries.count * leaf.width();
  }

  long heldBytes() {
    return entries.heldBytes() + (long) Integer.BYTES * (slots.length + translation.length);
  }

  /** Writes the ids of a range of a batch's values to {@code ids}, from {@code offset} on. */
  void encode(ColumnBatch batch, int from, int to, int[] ids, int offset) {
    ValueVector source = batch.values;
    int shift = offset - from;
    if (!batch.indexed) {
      for (int value = from; value < to; value++) {
        ids[value + shift] = idOf(source, value);
      }
      return;
    }
    if (source != translated) {
      translated = source;
      translation = translation.length < source.count ? new int[source.count] : translation;
      translateKnown(source);
    }
    int[] table = translation;
    int[] stored = batch.ids;
    int signs = 0;
    // Apart from the look-ups, so that the compiler can unroll it.
    for (int value = from; value < to; value++) {
      int id = table[stored[value]];
      ids[value + shift] = id;
      signs |= id;
    }
    for (int value = from; signs < 0 && value < to; value++) {
      if (ids[value + shift] < 0) {
        int entry = stored[value];
        table[entry] = table[entry] < 0 ? idOf(source, entry) : table[entry];
        ids[value + shift] = table[entry];
      }
    }
  }

  /** Keeps the first entries, and takes no more. */
  void seal(int kept) {
    entries.truncate(kept);
    entries.trim();
    slots = new int[0];
    translation = new int[0];
    translated = null;
  }

  private int idOf(ValueVector source, int index) {
    return isBytes
        ? idOf(source.data.array, source.starts[index], source.lengths[index])
        : idOf(source.numbers[index]);
  }

  /**
   * In a small file most rows have a value of their own, so that looking each up at its first use
   * would mispredict a branch for every other row. No entry is added, since no row may have it.
   */
  private void translateKnown(ValueVector source) {
    if (isBytes || source.count > entries.count) {
      Arrays.fill(translation, 0, source.count, -1);
      return;
    }
    for (int entry = 0; entry < source.count; entry++) {
      translation[entry] = slots[slotOf(source.numbers[entry])] - 1;
    }
  }

  private int idOf(long number) {
    int slot = slotOf(number);
    if (slots[slot] != 0) {
      return slots[slot] - 1;
    }
    entries.add(number);
    return register(slot);
  }

  /**
   * The slot that has this number, or else the free one where it belongs. The first try is the
   * number itself, so that keys and dates from one range never collide.
   */
  private int slotOf(long number) {
    int mask = slots.length - 1;
    int slot = (int) number & mask;
    while (slots[slot] != 0 && entries.numbers[slots[slot] - 1] != number) {
      slot = (slot + ((int) ByteArrayBuilder.mix(number) | 1)) & mask;
    }
    return slot;
  }

  private int idOf(byte[] bytes, int start, int length) {
    int slot = slotOf(bytes, start, length);
    if (slots[slot] != 0) {
      return slots[slot] - 1;
    }
    entries.add(bytes, start, length);
    return register(slot);
  }

  private int slotOf(byte[] bytes, int start, int length) {
    int mask = slots.length - 1;
    int slot = (int) ByteArrayBuilder.hash(bytes, start, length) & mask;
    while (slots[slot] != 0 && !entries.matches(slots[slot] - 1, bytes, start, length)) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private int register(int slot) {
    slots[slot] = entries.count;
    // Sparse while it is small, since a collision costs a mispredicted branch.
    if (entries.count * (slots.length <= 1 << 15 ? 8 : 2) > slots.length) {
      grow();
    }
    return entries.count - 1;
  }

  private void grow() {
    slots = new int[slots.length * 2];
    for (int id = 0; id < entries.count; id++) {
      int slot =
          isBytes
              ? slotOf(entries.data.array, entries.starts[id], entries.lengths[id])
              : slotOf(entries.numbers[id]);
      slots[slot] = id + 1;
    }
  }
}
