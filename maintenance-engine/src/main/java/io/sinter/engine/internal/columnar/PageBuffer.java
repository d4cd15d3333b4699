package io.sinter.engine.internal.columnar;

import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** The levels and counts of the page that a column is filling. */
final class PageBuffer {
  private final LeafColumn leaf;
  private int[] repetitions = new int[0];

  /** Unused while every entry has a value. */
  private int[] definitions = new int[0];

  int entries;
  int present;
  int rows;

  /** The size of the values in the plain encoding. */
  long plainBytes;

  PageBuffer(LeafColumn leaf) {
    this.leaf = leaf;
  }

  /** Adds a range of a batch's entries, of which {@code values} have a value. */
  void add(ColumnBatch batch, int from, int to, int values) {
    int count = to - from;
    if (leaf.maxRepetition() == 0) {
      rows += count;
    } else {
      repetitions = IntArrays.grow(repetitions, entries + count);
      System.arraycopy(batch.repetitions, from, repetitions, entries, count);
      for (int entry = from; entry < to; entry++) {
        rows += batch.repetitions[entry] == 0 ? 1 : 0;
      }
    }
    if (present < entries || values < count) {
      definitions = IntArrays.grow(definitions, entries + count);
      if (present == entries) {
        Arrays.fill(definitions, 0, entries, leaf.maxDefinition());
      }
      if (values == count) {
        Arrays.fill(definitions, entries, entries + count, leaf.maxDefinition());
      } else {
        System.arraycopy(batch.definitions, from, definitions, entries, count);
      }
    }
    entries += count;
    present += values;
  }

  void writeRepetitions(ByteArrayBuilder output, boolean withLength) {
    writeLevels(repetitions, leaf.maxRepetition(), false, output, withLength);
  }

  void writeDefinitions(ByteArrayBuilder output, boolean withLength) {
    writeLevels(definitions, leaf.maxDefinition(), present == entries, output, withLength);
  }

  SizeStatistics sizes() {
    long unencoded =
        leaf.kind() == PrimitiveTypeName.BINARY ? plainBytes - (long) Integer.BYTES * present : 0;
    return new SizeStatistics(
        leaf.type(),
        unencoded,
        histogram(repetitions, leaf.maxRepetition(), false),
        // With one level, the count of nulls says as much.
        histogram(
            definitions, leaf.maxDefinition() > 1 ? leaf.maxDefinition() : 0, present == entries));
  }

  /** Values, and a bound on the levels, which an endless run of nulls would otherwise escape. */
  long bytes() {
    return plainBytes + (leaf.maxRepetition() > 0 || present < entries ? entries / 4 : 0);
  }

  long heldBytes() {
    return (long) Integer.BYTES * (repetitions.length + definitions.length);
  }

  void clear() {
    entries = 0;
    present = 0;
    rows = 0;
    plainBytes = 0;
  }

  private void writeLevels(
      int[] levels, int maximum, boolean allMaximum, ByteArrayBuilder output, boolean withLength) {
    if (maximum == 0) {
      return;
    }
    int start = output.size;
    if (withLength) {
      output.addInt(0);
    }
    if (allMaximum) {
      RleEncoder.run(maximum, entries, RleDecoder.widthOf(maximum), output);
    } else {
      RleEncoder.encode(levels, entries, RleDecoder.widthOf(maximum), output);
    }
    if (withLength) {
      ByteArrayBuilder.setInt(output.array, start, output.size - start - Integer.BYTES);
    }
  }

  private List<Long> histogram(int[] levels, int maximum, boolean allMaximum) {
    if (maximum == 0) {
      return new ArrayList<>();
    }
    long[] counts = new long[maximum + 1];
    if (allMaximum) {
      counts[maximum] = entries;
    } else {
      for (int entry = 0; entry < entries; entry++) {
        counts[levels[entry]]++;
      }
    }
    return new LongArrayList(counts);
  }
}
