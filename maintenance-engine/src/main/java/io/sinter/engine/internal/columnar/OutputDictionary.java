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

  private long least = Long.MAX_VALUE;
  private long greatest = Long.MIN_VALUE;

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

  /**
   * Writes the ids of a range of a batch's values to {@code ids}, from {@code offset} on. The
   * values that it knows at a glance come first, in a loop that waits for no branch and no cache
   * miss.
   */
  void encode(ColumnBatch batch, int from, int to, int[] ids, int offset) {
    ValueVector source = batch.values;
    int shift = offset - from;
    if (batch.indexed) {
      if (source != translated) {
        translated = source;
        translation = translation.length < source.count ? new int[source.count] : translation;
        translateKnown(source);
      }
      if (!translate(batch.ids, from, to, ids, shift)) {
        translateRest(source, batch.ids, from, to, ids, shift);
      }
    } else if (!findKnown(source, from, to, ids, shift)) {
      findRest(source, from, to, ids, shift);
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
    int slot = slotOf(source, index);
    if (slots[slot] != 0) {
      return slots[slot] - 1;
    }
    entries.add(source, index);
    if (!isBytes) {
      least = Math.min(least, source.numbers[index]);
      greatest = Math.max(greatest, source.numbers[index]);
    }
    return register(slot);
  }

  /**
   * In a small file most rows have a value of their own, so that looking each up at its first use
   * would mispredict a branch for every other row. No entry is added, since no row may have it.
   */
  private void translateKnown(ValueVector source) {
    if (findKnown(source, 0, source.count, translation, 0) || source.count > entries.count) {
      return;
    }
    for (int entry = 0; entry < source.count; entry++) {
      if (translation[entry] < 0) {
        translation[entry] = slots[slotOf(source, entry)] - 1;
      }
    }
  }

  /** Gives -1 to each value that it would have to search for, and says whether there is none. */
  private boolean findKnown(ValueVector source, int from, int to, int[] ids, int shift) {
    // Numbers that are this close together each have the first slot that is tried for them.
    if (isBytes || least > greatest || Long.compareUnsigned(greatest - least, slots.length) >= 0) {
      Arrays.fill(ids, from + shift, to + shift, -1);
      return false;
    }
    long[] numbers = source.numbers;
    int[] table = slots;
    int signs = 0;
    for (int value = from; value < to; value++) {
      long number = numbers[value];
      int id =
          number < least || number > greatest ? -1 : table[(int) number & (table.length - 1)] - 1;
      ids[value + shift] = id;
      signs |= id;
    }
    return signs >= 0;
  }

  private void findRest(ValueVector source, int from, int to, int[] ids, int shift) {
    for (int value = from; value < to; value++) {
      if (ids[value + shift] < 0) {
        ids[value + shift] = idOf(source, value);
      }
    }
  }

  /** Says whether every id has been translated. */
  private boolean translate(int[] stored, int from, int to, int[] ids, int shift) {
    int[] table = translation;
    int signs = 0;
    for (int value = from; value < to; value++) {
      int id = table[stored[value]];
      ids[value + shift] = id;
      signs |= id;
    }
    return signs >= 0;
  }

  private void translateRest(
      ValueVector source, int[] stored, int from, int to, int[] ids, int shift) {
    int[] table = translation;
    for (int value = from; value < to; value++) {
      int entry = stored[value];
      if (table[entry] < 0) {
        table[entry] = idOf(source, entry);
      }
      ids[value + shift] = table[entry];
    }
  }

  /** The slot that has this value, or else the free one where it belongs. */
  private int slotOf(ValueVector source, int index) {
    return isBytes
        ? slotOf(source.data.array, source.starts[index], source.lengths[index])
        : slotOf(source.numbers[index]);
  }

  /** The first try is the number itself, so that keys and dates from one range never collide. */
  private int slotOf(long number) {
    int mask = slots.length - 1;
    int slot = (int) number & mask;
    while (slots[slot] != 0 && entries.numbers[slots[slot] - 1] != number) {
      slot = (slot + ((int) ByteArrayBuilder.mix(number) | 1)) & mask;
    }
    return slot;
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
      slots[slotOf(entries, id)] = id + 1;
    }
  }
}
