package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.columnar.PackedNumbers.Packing;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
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
  private long[] numbers;

  private int count;

  /** Null unless the values are plain slices. */
  private @Nullable ByteArrayBuilder data;

  private int entries;

  BlockColumnBuilder(LeafColumn leaf, int rows, boolean plain, SortBuffers buffers) {
    this.leaf = leaf;
    this.rows = rows;
    this.numbers = buffers.numbers(rows + 1);
    this.data = plain ? buffers.emptyData() : null;
  }

  void addValues(ColumnBatch batch) {
    int first = addLevels(batch);
    long[] target = numbers;
    ValueVector values = batch.values;
    ByteArrayBuilder slices = data;
    if (slices != null) {
      for (int value = 0; value < batch.present; value++) {
        int index = batch.indexOf(value);
        int length = values.lengths[index];
        byte[] array = slices.reserve(length + BlockColumn.SLACK_BYTES);
        BlockColumn.copySlice(values.data.array, values.starts[index], length, array, slices.size);
        target[first + value] = slices.size;
        slices.size += length;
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
    long[] target = numbers;
    for (int value = 0; value < batch.present; value++) {
      target[first + value] = ids[value];
    }
  }

  /** Turns the ids so far into plain values. */
  void decodeIds(ValueVector dictionary) {
    ByteArrayBuilder slices = new ByteArrayBuilder();
    for (int value = 0; value < count; value++) {
      int id = (int) numbers[value];
      numbers[value] = slices.size;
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
      numbers = LongArrays.grow(numbers, count + 1);
      numbers[count++] = data.size;
    }
    if (definitions.isEmpty()) {
      definitions.add(leaf.maxDefinition());
    } else {
      fillNullSlots();
    }
    return BlockColumn.of(
        pack(firstEntries),
        pack(repetitions),
        pack(definitions),
        new Packing(numbers, 0, count),
        data);
  }

  private static Packing pack(LongArrayList list) {
    return new Packing(list.elements(), 0, list.size());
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
    int first = count;
    count += batch.present;
    numbers = LongArrays.grow(numbers, count);
    return first;
  }

  /** Gives each null the number after it: an empty slice, or a value that widens no range. */
  private void fillNullSlots() {
    int next = data == null ? count : count - 1;
    long following = count == 0 ? 0 : numbers[count - 1];
    count = data == null ? entries : entries + 1;
    numbers = LongArrays.grow(numbers, count);
    long[] all = numbers;
    long[] levels = definitions.elements();
    for (int entry = count - 1; entry >= 0; entry--) {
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
