package io.sinter.engine.internal.columnar;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes a column's values to a set, and each entry of a dictionary only once. */
final class ValueSetFeeder implements Consumer<ColumnBatch> {
  private final LeafColumn leaf;
  private final boolean isBytes;
  private final boolean isFloatingPoint;
  private final ValueSet set;
  private @Nullable ValueVector dictionary;

  /** An entry may be unused, or used only by deleted rows, so it counts once a row names it. */
  private boolean[] passed = new boolean[0];

  private int unpassed;

  ValueSetFeeder(LeafColumn leaf, ValueSet set) {
    this.leaf = leaf;
    this.isBytes = leaf.isBytes();
    this.isFloatingPoint = leaf.isFloatingPoint();
    this.set = set;
  }

  @Override
  public void accept(ColumnBatch batch) {
    ValueVector values = batch.values;
    if (batch.indexed) {
      passEntries(values, batch.ids, batch.present);
    } else {
      for (int index = 0; index < batch.present; index++) {
        if (isBytes || index == 0 || values.numbers[index] != values.numbers[index - 1]) {
          pass(values, index);
        }
      }
    }
  }

  private void passEntries(ValueVector entries, int[] ids, int count) {
    if (entries != dictionary) {
      dictionary = entries;
      passed = new boolean[entries.count];
      unpassed = entries.count;
    }
    for (int index = 0; index < count && unpassed > 0; index++) {
      int id = ids[index];
      if (!passed[id]) {
        passed[id] = true;
        unpassed--;
        pass(entries, id);
      }
    }
  }

  private void pass(ValueVector values, int index) {
    if (isBytes) {
      set.add(values.data.array, values.starts[index], values.lengths[index]);
    } else if (isFloatingPoint) {
      set.add(IcebergValues.canonicalizeNaN(values.numbers[index], leaf));
    } else {
      set.add(values.numbers[index]);
    }
  }
}
