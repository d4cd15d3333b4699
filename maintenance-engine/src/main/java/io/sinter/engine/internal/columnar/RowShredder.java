package io.sinter.engine.internal.columnar;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes rows apart into the entries of their stored columns, with levels as Parquet has them. */
final class RowShredder {
  /** Two levels, and a number or the place of a slice, in arrays that grow by doubling. */
  private static final int ENTRY_BYTES = 24;

  private final List<@Nullable BufferedEntries> columns = new ArrayList<>();
  private final ReadLimits limits;
  private long bytes;
  private long longest;

  /** Up to this size, the rows are known to have room. */
  private long allowedBytes;

  /** It keeps only the columns that the mappings read. */
  RowShredder(int storedColumns, List<ColumnMapping> mappings, ReadLimits limits) {
    this.limits = limits;
    this.allowedBytes = 2L * limits.windowBytes();
    columns.addAll(Collections.nCopies(storedColumns, null));
    for (ColumnMapping mapping : mappings) {
      StoredField.Column stored = mapping.storedColumn();
      if (stored != null) {
        columns.set(stored.index(), new BufferedEntries(stored.leaf()));
      }
    }
  }

  List<@Nullable BufferedEntries> columns() {
    return columns;
  }

  /** About how much memory the rows take, or would if all their columns were kept. */
  long bytes() {
    return bytes;
  }

  /** About how much is decoded at a time. */
  int windowBytes() {
    return limits.windowBytes();
  }

  boolean keepsAny(int from, int to) {
    return columns.subList(from, to).stream().anyMatch(Objects::nonNull);
  }

  /** Throws unless a value of this length may be taken into memory. */
  void checkLength(long length) {
    if (length < 0) {
      throw new BadInputException("a value has a negative length");
    } else if (length > allowedBytes - bytes) {
      longest = Math.max(longest, Math.min(length, Integer.MAX_VALUE));
      long size = bytes + Math.min(length, longest);
      allowedBytes = size + size / 16;
      limits.memory().require("a row", size, 2 * allowedBytes + ReadMemory.VALUE_COPIES * longest);
      if (length >= Integer.MAX_VALUE) {
        throw new BadInputException("a value claims " + length + " bytes");
      }
    }
  }

  void add(int column, int repetition, long number) {
    count(0);
    BufferedEntries entries = columns.get(column);
    if (entries != null) {
      entries.addPresent(repetition).add(number);
    }
  }

  void add(int column, int repetition, byte[] array, int start, int length) {
    count(length);
    BufferedEntries entries = columns.get(column);
    if (entries != null) {
      entries.addPresent(repetition).add(array, start, length);
    }
  }

  /** Notes a null or an empty collection in each column from {@code from} up to {@code to}. */
  void addAbsent(int from, int to, int repetition, int definition) {
    for (int column = from; column < to; column++) {
      count(0);
      BufferedEntries entries = columns.get(column);
      if (entries != null) {
        entries.addAbsent(repetition, definition);
      }
    }
  }

  private void count(int length) {
    checkLength((long) ENTRY_BYTES + length);
    bytes += ENTRY_BYTES + length;
  }
}
