package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.internal.rewrite.RefusedFile;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the batches of one output column, row group after row group, by each file's mapping. */
final class ColumnReader {
  /** For the converted values of all columns together. */
  private static final int MAX_KEPT_BYTES = 4 << 20;

  private final int column;
  private final LeafColumn output;
  private final String name;
  private final int columns;

  /** The batch of the thread that is reading. */
  private ColumnBatch batch = ColumnBatch.ofThread();

  private ValueVector computed;
  private @Nullable EntrySource entries;
  private int[] definitions = new int[0];
  private @Nullable ValueVector storedDictionary;

  /** Null if the stored one has a value that cannot be converted. */
  private @Nullable ValueVector convertedDictionary;

  private ColumnReader(int column, LeafColumn output, String name, int columns) {
    this.name = name;
    this.column = column;
    this.output = output;
    this.columns = columns;
    this.computed = new ValueVector(output);
  }

  static List<ColumnReader> of(OutputColumns columns) {
    List<LeafColumn> leaves = columns.leaves();
    return IntStream.range(0, leaves.size())
        .mapToObj(
            column ->
                new ColumnReader(
                    column, leaves.get(column), columns.nameOf(leaves.get(column)), leaves.size()))
        .toList();
  }

  /**
   * Reads rows of a row group, beginning where the last call ended.
   *
   * @param deleted the rows to leave out, counted from {@code from}
   */
  void read(InputRowGroup group, int from, int rows, BitSet deleted, Consumer<ColumnBatch> sink) {
    batch = ColumnBatch.ofThread();
    try {
      ColumnMapping mapping = group.mapping(column);
      if (from == 0) {
        open(group, mapping);
      }
      EntrySource stored = mapping.storedColumn() == null ? null : entries;
      for (int done = 0;
          stored == null ? nextNulls(rows - done) : stored.next(batch, rows - done); ) {
        int first = done;
        done += batch.rows;
        applyMapping(mapping, group.firstRow() + from + first);
        if (batch.entries > 0) {
          batch.removeDeleted(deleted, first, output);
          convert(mapping);
          sink.accept(batch);
        }
      }
      if (stored != null && from + rows == group.rows()) {
        stored.finish();
        entries = stored.isWorthKeeping(columns) ? stored : null;
        storedDictionary = null;
        convertedDictionary = null;
      }
    } catch (RuntimeException e) {
      throw BadInputException.withFile(group.file(), e);
    } finally {
      batch.forgetValues();
      if (computed.heldBytes() * columns > MAX_KEPT_BYTES) {
        computed = new ValueVector(output);
      }
    }
  }

  private void open(InputRowGroup group, ColumnMapping mapping) {
    StoredField.Column stored = mapping.storedColumn();
    if (stored == null) {
      return;
    }
    entries = group.open(column, entries);
    int maximum = stored.leaf().maxDefinition();
    if (mapping instanceof ColumnMapping.Read read && !read.direct().levels().isIdentity()) {
      definitions = read.direct().levels().lookupTable(maximum, output.maxDefinition());
    } else if (mapping instanceof ColumnMapping.Constant fill) {
      LevelMapping levels = fill.enclosure().levels();
      definitions =
          levels.lookupTable(
              maximum, fill.value() == null ? levels.definition() : output.maxDefinition());
    }
  }

  /** A null for each row. */
  private boolean nextNulls(int rows) {
    batch.rows = Math.min(rows, ColumnBatch.CAPACITY);
    batch.entries = batch.rows;
    batch.present = 0;
    Arrays.fill(batch.definitions, 0, batch.entries, 0);
    Arrays.fill(batch.repetitions, 0, batch.entries, 0);
    return rows > 0;
  }

  private void applyMapping(ColumnMapping mapping, int position) {
    if (mapping instanceof ColumnMapping.Read read) {
      adaptLevels(read.direct().levels());
    } else if (mapping instanceof ColumnMapping.Constant fill) {
      fillConstant(fill);
    } else if (mapping instanceof ColumnMapping.RowLineage inherit && !batch.isDense()) {
      inheritLineage(inherit, position);
    }
  }

  private void adaptLevels(LevelMapping levels) {
    if (!batch.isDense() && !levels.isIdentity()) {
      for (int entry = 0; entry < batch.entries; entry++) {
        batch.definitions[entry] = outputLevel(batch.definitions[entry]);
      }
    }
  }

  /** It comes after the deleted rows are gone, so that their values cannot refuse the file. */
  private void convert(ColumnMapping mapping) {
    if (mapping instanceof ColumnMapping.Read read) {
      if (!read.direct().conversion().isIdentity()) {
        convert(read.direct());
      }
      if (read.partition() != null && !read.partition().matchesAll(batch, output)) {
        throw new BadInputException(
            RefusedFile.Cause.PARTITION,
            "the values that it stores in the column %s differ from the partition value in its manifest, so readers disagree on them"
                .formatted(name));
      }
    }
  }

  private void convert(SchemaProjection.Direct direct) {
    if (batch.indexed) {
      if (batch.values != storedDictionary) {
        storedDictionary = batch.values;
        convertedDictionary = convertDictionary(batch.values, direct.conversion());
      }
      if (convertedDictionary != null) {
        batch.values = convertedDictionary;
        return;
      }
      // The entry that would not convert may be one that no live row has.
      ValueVector used = new ValueVector(direct.column().leaf());
      used.addFrom(batch, 0, batch.present);
      batch.values = used;
      batch.indexed = false;
    }
    direct.conversion().apply(batch.values, batch.present, computed);
    batch.values = computed;
  }

  private @Nullable ValueVector convertDictionary(
      ValueVector dictionary, TypeConversion conversion) {
    ValueVector result = new ValueVector(output);
    try {
      conversion.apply(dictionary, dictionary.count, result);
      return result;
    } catch (BadInputException e) {
      return null;
    }
  }

  private void fillConstant(ColumnMapping.Constant fill) {
    StoredField.Column witness = fill.storedColumn();
    if (witness != null) {
      copyNestingOf(witness.leaf(), fill.enclosure().levels().repetition());
    } else if (fill.value() != null) {
      batch.present = batch.entries;
    }
    batch.indexed = fill.value() != null;
    batch.values = requireNonNullElse(fill.value(), computed);
    Arrays.fill(batch.ids, 0, batch.present, 0);
  }

  /** Keeps one entry of the witness for each instance of the enclosing group, or lack of one. */
  private void copyNestingOf(LeafColumn witness, int maxRepetition) {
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

  private void inheritLineage(ColumnMapping.RowLineage inherit, int position) {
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
    if (definitions[stored] == LevelMapping.FORBIDDEN) {
      throw new BadInputException(
          RefusedFile.Cause.VALUE,
          "it holds a null where the column " + name + " requires a value");
    }
    return definitions[stored];
  }
}
