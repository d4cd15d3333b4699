package io.sinter.engine.internal.columnar;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Collects the batches of one column of a block. */
final class BlockColumnBuilder {
  private final LeafColumn leaf;
  private final int rows;
  private final LongArrayList firstEntries = new LongArrayList();
  private final LongArrayList repetitions = new LongArrayList();

  /** Empty while every entry has a value. */
  private final LongArrayList definitions = new LongArrayList();

  /** Until {@link #build}, only for the entries that have a value. */
  private final LongArrayList numbers;

  /** Null unless the values are plain slices. */
  private @Nullable ByteArrayBuilder data;

  private int entries;

  BlockColumnBuilder(LeafColumn leaf, int rows, boolean plain) {
    this.leaf = leaf;
    this.rows = rows;
    this.numbers = new LongArrayList(rows + 1);
    this.data = plain ? new ByteArrayBuilder() : null;
  }

  void addValues(ColumnBatch batch) {
    int first = addLevels(batch);
    long[] target = numbers.elements();
    ValueVector values = batch.values;
    ByteArrayBuilder slices = data;
    if (slices != null) {
      for (int value = 0; value < batch.present; value++) {
        int index = batch.indexOf(value);
        target[first + value] = slices.size;
        slices.add(values.data.array, values.starts[index], values.lengths[index]);
      }
    } else if (batch.indexed) {
      for (int value = 0; value < batch.present; value++) {
        target[first + value] = values.numbers[batch.ids[value]];
      }
    } else {
      System.arraycopy(values.numbers, 0, target, first, batch.present);
    }
  }

  /** Takes the batch's levels, with {@code ids} in the place of its values. */
  void addIds(ColumnBatch batch, int[] ids) {
    int first = addLevels(batch);
    long[] target = numbers.elements();
    for (int value = 0; value < batch.present; value++) {
      target[first + value] = ids[value];
    }
  }

  /** Turns the ids so far into plain values. */
  void decodeIds(ValueVector dictionary) {
    ByteArrayBuilder slices = new ByteArrayBuilder();
    for (int value = 0; value < numbers.size(); value++) {
      int id = (int) numbers.set(value, slices.size);
      slices.add(dictionary.data.array, dictionary.starts[id], dictionary.lengths[id]);
    }
    data = slices;
  }

  BlockColumn build() {
    int found = leaf.maxRepetition() > 0 ? firstEntries.size() : entries;
    if (found != rows) {
      throw new IllegalStateException(
          "Cannot sort: the column %s has %d rows in a block of %d"
              .formatted(leaf.name(), found, rows));
    }
    firstEntries.add(entries);
    if (data != null) {
      numbers.add(data.size);
    }
    if (definitions.isEmpty()) {
      definitions.add(leaf.maxDefinition());
    } else {
      fillNullSlots();
    }
    return BlockColumn.of(firstEntries, repetitions, definitions, numbers, data);
  }

  /** Makes room for the batch's numbers, and gives the index of the first. */
  private int addLevels(ColumnBatch batch) {
    for (int entry = 0; leaf.maxRepetition() > 0 && entry < batch.entries; entry++) {
      repetitions.add(batch.repetitions[entry]);
      if (batch.repetitions[entry] == 0) {
        firstEntries.add(entries + entry);
      }
    }
    if (!batch.isDense() || !definitions.isEmpty()) {
      int known = definitions.size();
      grow(definitions, entries + batch.entries);
      long[] levels = definitions.elements();
      Arrays.fill(levels, known, definitions.size(), leaf.maxDefinition());
      for (int entry = 0; !batch.isDense() && entry < batch.entries; entry++) {
        levels[entries + entry] = batch.definitions[entry];
      }
    }
    entries += batch.entries;
    int first = numbers.size();
    grow(numbers, first + batch.present);
    return first;
  }

  /** Gives each null the number after it: an empty slice, or a value that widens no range. */
  private void fillNullSlots() {
    int next = data == null ? numbers.size() : numbers.size() - 1;
    long following = numbers.isEmpty() ? 0 : numbers.getLong(numbers.size() - 1);
    grow(numbers, data == null ? entries : entries + 1);
    long[] all = numbers.elements();
    long[] levels = definitions.elements();
    for (int entry = numbers.size() - 1; entry >= 0; entry--) {
      if (entry < entries && levels[entry] == leaf.maxDefinition()) {
        following = all[--next];
      }
      all[entry] = following;
    }
  }

  /** A list's own {@code size} grows it by no more than it must, which would copy it each time. */
  private static void grow(LongArrayList list, int size) {
    if (size > list.elements().length) {
      list.ensureCapacity(Math.max(size, list.size() + list.size() / 2));
    }
    list.size(size);
  }
}
