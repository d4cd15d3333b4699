package io.sinter.engine.columnar;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.refusal.RefusedFile;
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
  private final String name;
  private final Batch batch;
  private final Values computed;
  private @Nullable EntrySource entries;
  private int[] definitions = new int[0];
  private @Nullable Values storedDictionary;

  /** Null if the stored one has a value that cannot be converted. */
  private @Nullable Values convertedDictionary;

  private ColumnReader(int column, Leaf output, String name) {
    this.name = name;
    this.column = column;
    this.output = output;
    this.batch = new Batch(output);
    this.computed = new Values(output);
  }

  static List<ColumnReader> of(Columns columns) {
    List<Leaf> leaves = columns.leaves();
    return IntStream.range(0, leaves.size())
        .mapToObj(
            column ->
                new ColumnReader(column, leaves.get(column), columns.nameOf(leaves.get(column))))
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
      EntrySource stored = recipe.stored() == null ? null : entries;
      for (int done = 0;
          stored == null ? nextUnstored(rows - done) : stored.next(batch, rows - done); ) {
        int first = done;
        done += batch.rows;
        follow(recipe, group.firstRow() + from + first);
        if (batch.entries > 0) {
          batch.remove(deleted, first, output);
          convert(recipe);
          sink.accept(batch);
        }
      }
      if (stored != null && from + rows == group.rows()) {
        stored.finish();
      }
    } catch (RuntimeException e) {
      throw BadInputException.naming(group.file(), e);
    }
  }

  private void open(InputRowGroup group, Recipe recipe) {
    StoredField.Column stored = recipe.stored();
    if (stored == null) {
      return;
    }
    entries = group.open(column, entries);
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
      adaptLevels(read.direct().levels());
    } else if (recipe instanceof Recipe.Fill fill) {
      fill(fill);
    } else if (recipe instanceof Recipe.Inherit inherit && !batch.isDense()) {
      inherit(inherit, position);
    }
  }

  private void adaptLevels(Levels levels) {
    if (!batch.isDense() && !levels.isIdentity()) {
      for (int entry = 0; entry < batch.entries; entry++) {
        batch.definitions[entry] = outputLevel(batch.definitions[entry]);
      }
    }
  }

  /** It comes after the deleted rows are gone, so that their values cannot refuse the file. */
  private void convert(Recipe recipe) {
    if (recipe instanceof Recipe.Read read) {
      if (!read.direct().conversion().isNone()) {
        convert(read.direct());
      }
      if (read.partition() != null && !read.partition().isAllOf(batch, output)) {
        throw new BadInputException(
            RefusedFile.Cause.PARTITION,
            "the values that it stores in the column %s differ from the partition value in its manifest, so readers disagree on them"
                .formatted(name));
      }
    }
  }

  private void convert(Projection.Direct direct) {
    if (batch.indexed) {
      if (batch.values != storedDictionary) {
        storedDictionary = batch.values;
        convertedDictionary = converted(batch.values, direct.conversion());
      }
      if (convertedDictionary != null) {
        batch.values = convertedDictionary;
        return;
      }
      // The entry that would not convert may be one that no live row has.
      Values used = new Values(direct.column().leaf());
      used.addFrom(batch, 0, batch.present);
      batch.values = used;
      batch.indexed = false;
    }
    direct.conversion().apply(batch.values, batch.present, computed);
    batch.values = computed;
  }

  private @Nullable Values converted(Values dictionary, Conversion conversion) {
    Values result = new Values(output);
    try {
      conversion.apply(dictionary, dictionary.count, result);
      return result;
    } catch (BadInputException e) {
      return null;
    }
  }

  private void fill(Recipe.Fill fill) {
    StoredField.Column witness = fill.stored();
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
      throw new BadInputException(
          RefusedFile.Cause.VALUE,
          "it holds a null where the column " + name + " requires a value");
    }
    return definitions[stored];
  }
}
