package io.sinter.engine.internal.columnar;

import it.unimi.dsi.fastutil.ints.IntArrayList;

/** The entries of one stored column, gathered in memory from a format that is read by rows. */
final class BufferedEntries {
  private final LeafColumn leaf;
  private final IntArrayList repetitions = new IntArrayList();
  private final IntArrayList definitions = new IntArrayList();
  private final ValueVector values;

  BufferedEntries(LeafColumn leaf) {
    this.leaf = leaf;
    this.values = new ValueVector(leaf);
  }

  /** Adds an entry, whose value the caller then adds to what this returns. */
  ValueVector addPresent(int repetition) {
    addAbsent(repetition, leaf.maxDefinition());
    return values;
  }

  /** Adds a null or an empty collection, at or above this column. */
  void addAbsent(int repetition, int definition) {
    repetitions.add(repetition);
    definitions.add(definition);
  }

  /** Reads from the first entry on. Several may, since a column can be another's witness. */
  EntrySource open() {
    return new Reader();
  }

  private final class Reader implements EntrySource {
    private final ValueVector taken = new ValueVector(leaf);
    private int entry;
    private int value;

    @Override
    public boolean next(ColumnBatch batch, int maxRows) {
      batch.entries = 0;
      batch.rows = 0;
      for (; entry < repetitions.size() && batch.entries < ColumnBatch.CAPACITY; entry++) {
        int repetition = repetitions.getInt(entry);
        if (repetition == 0 && batch.rows == maxRows) {
          break;
        }
        batch.rows += repetition == 0 ? 1 : 0;
        batch.repetitions[batch.entries] = repetition;
        batch.definitions[batch.entries++] = definitions.getInt(entry);
      }
      batch.present = batch.countAtLevel(0, batch.entries, leaf.maxDefinition());
      taken.clear();
      taken.addRange(values, value, value + batch.present);
      value += batch.present;
      batch.values = taken;
      batch.indexed = false;
      return batch.entries > 0;
    }

    @Override
    public void finish() {}
  }
}
