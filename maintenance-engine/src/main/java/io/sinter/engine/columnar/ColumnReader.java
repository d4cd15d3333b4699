package io.sinter.engine.columnar;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.storage.Records;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives the batches of one output column, from row group after row group, by each file's recipe.
 */
final class ColumnReader {
  private final int column;
  private final Leaf output;
  private final Batch batch;
  private final Values computed;
  private @Nullable ChunkReader chunks;
  private int[] definitions = new int[0];
  private @Nullable Values storedDictionary;
  private Values convertedDictionary;

  ColumnReader(int column, Leaf output) {
    this.column = column;
    this.output = output;
    this.batch = new Batch(output);
    this.computed = new Values(output);
    this.convertedDictionary = computed;
  }

  static List<ColumnReader> of(Columns columns) {
    List<Leaf> leaves = columns.leaves();
    return IntStream.range(0, leaves.size())
        .mapToObj(column -> new ColumnReader(column, leaves.get(column)))
        .toList();
  }

  /**
   * Reads rows of a row group, beginning where the last call ended.
   *
   * @param deleted the rows to leave out, counted from {@code from}
   */
  void read(InputRowGroup group, int from, int rows, BitSet deleted, Consumer<Batch> sink) {
    try {
      Recipe recipe = group.recipe(column);
      if (from == 0) {
        open(group, recipe);
      }
      ChunkReader stored = recipe.stored() == null ? null : chunks;
      for (int done = 0;
          stored == null ? nextUnstored(rows - done) : stored.next(batch, rows - done); ) {
        int first = done;
        done += batch.rows;
        follow(recipe, group.firstRow() + from + first);
        if (batch.entries > 0) {
          batch.remove(deleted, first, output);
          sink.accept(batch);
        }
      }
      if (stored != null && from + rows == group.rows()) {
        stored.finish();
      }
    } catch (RuntimeException e) {
      throw Records.unreadable(group.input().file(), e);
    }
  }

  private void open(InputRowGroup group, Recipe recipe) {
    Projection.Stored stored = recipe.stored();
    if (stored == null) {
      return;
    }
    if (chunks == null || !chunks.leaf().isSameAs(stored.leaf())) {
      chunks = new ChunkReader(stored.leaf());
    }
    chunks.open(group.takeStream(column));
    int maximum = stored.leaf().maxDefinition();
    if (recipe instanceof Recipe.Read read && !read.direct().levels().isIdentity()) {
      definitions = read.direct().levels().table(maximum, output.maxDefinition());
    } else if (recipe instanceof Recipe.Fill fill) {
      Levels levels = fill.enclosure().levels();
      definitions =
          levels.table(
              maximum, fill.value() == null ? levels.definition() : output.maxDefinition());
    }
  }

  /** A null for each row. */
  private boolean nextUnstored(int rows) {
    batch.rows = Math.min(rows, Batch.CAPACITY);
    batch.entries = batch.rows;
    batch.present = 0;
    Arrays.fill(batch.definitions, 0, batch.entries, 0);
    Arrays.fill(batch.repetitions, 0, batch.entries, 0);
    return rows > 0;
  }

  private void follow(Recipe recipe, int position) {
    if (recipe instanceof Recipe.Read read) {
      adapt(read.direct());
    } else if (recipe instanceof Recipe.Fill fill) {
      fill(fill);
    } else if (recipe instanceof Recipe.Inherit inherit && !batch.isDense()) {
      inherit(inherit, position);
    }
  }

  private void adapt(Projection.Direct direct) {
    if (!batch.isDense() && !direct.levels().isIdentity()) {
      for (int entry = 0; entry < batch.entries; entry++) {
        batch.definitions[entry] = outputLevel(batch.definitions[entry]);
      }
    }
    Conversion conversion = direct.conversion();
    Leaf stored = direct.column().leaf();
    if (conversion == Conversion.NONE) {
      return;
    } else if (!batch.indexed) {
      conversion.apply(batch.values, batch.present, stored, output, computed);
      batch.values = computed;
      return;
    }
    if (batch.values != storedDictionary) {
      storedDictionary = batch.values;
      convertedDictionary = new Values(output);
      conversion.apply(batch.values, batch.values.count, stored, output, convertedDictionary);
    }
    batch.values = convertedDictionary;
  }

  private void fill(Recipe.Fill fill) {
    Projection.Stored witness = fill.stored();
    if (witness != null) {
      keepShapeOf(witness.leaf(), fill.enclosure().levels().repetition());
    } else if (fill.value() != null) {
      batch.present = batch.entries;
    }
    batch.indexed = fill.value() != null;
    batch.values = requireNonNullElse(fill.value(), computed);
    Arrays.fill(batch.ids, 0, batch.present, 0);
  }

  /** Keeps one entry of the witness for each instance of the enclosing group, or lack of one. */
  private void keepShapeOf(Leaf witness, int maxRepetition) {
    boolean dense = batch.isDense();
    int kept = 0;
    for (int entry = 0; entry < batch.entries; entry++) {
      int repetition = witness.maxRepetition() == 0 ? 0 : batch.repetitions[entry];
      if (repetition <= maxRepetition) {
        batch.repetitions[kept] = repetition;
        batch.definitions[kept++] =
            outputLevel(dense ? witness.maxDefinition() : batch.definitions[entry]);
      }
    }
    batch.entries = kept;
    batch.present = batch.countAtLevel(0, kept, output.maxDefinition());
  }

  private void inherit(Recipe.Inherit inherit, int position) {
    computed.clear();
    int value = 0;
    for (int row = 0; row < batch.entries; row++) {
      computed.add(
          batch.definitions[row] > 0
              ? batch.values.numbers[batch.indexOf(value++)]
              : inherit.first() + (long) inherit.step() * (position + row));
    }
    batch.values = computed;
    batch.indexed = false;
    batch.present = batch.entries;
  }

  private int outputLevel(int stored) {
    if (definitions[stored] == Levels.FORBIDDEN) {
      throw new CorruptInput(
          "it holds a null where the column " + output.name() + " requires a value");
    }
    return definitions[stored];
  }
}
