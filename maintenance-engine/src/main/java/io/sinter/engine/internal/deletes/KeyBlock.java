package io.sinter.engine.internal.deletes;

import it.unimi.dsi.fastutil.HashCommon;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * The keys of consecutive rows, a column at a time. A value is what Parquet stores for it in a file
 * of Iceberg's: null, a number (for floating point, its bits) or bytes.
 */
public final class KeyBlock {
  public static final int ROWS = 2048;

  private static final byte NULL = 0;
  private static final byte NUMBER = 1;
  private static final byte BYTES = 2;

  private final Column[] columns;
  private final long[] hashes = new long[ROWS];
  private final int[] candidates = new int[ROWS];
  private int hashedRows;
  private ByteBuffer encoded = ByteBuffer.allocate(0);

  /** The values of one key column. */
  public static final class Column {
    private final byte[] kinds = new byte[ROWS];

    /** For bytes, their hash. */
    private final long[] numbers = new long[ROWS];

    private final int[] starts = new int[ROWS];
    private final int[] lengths = new int[ROWS];
    private ByteBuffer bytes = ByteBuffer.allocate(0);
    private int rows;

    private Column() {}

    public boolean isNull(int row) {
      return kinds[row] == NULL;
    }

    public boolean isNumber(int row) {
      return kinds[row] == NUMBER;
    }

    public long number(int row) {
      return numbers[row];
    }

    public byte[] bytes(int row) {
      return Arrays.copyOfRange(bytes.array(), starts[row], starts[row] + lengths[row]);
    }

    public void addNull() {
      kinds[rows] = NULL;
      numbers[rows++] = Long.MIN_VALUE;
    }

    public void add(long number) {
      kinds[rows] = NUMBER;
      numbers[rows++] = number;
    }

    public void addAll(long[] source, int count) {
      Arrays.fill(kinds, rows, rows + count, NUMBER);
      System.arraycopy(source, 0, numbers, rows, count);
      rows += count;
    }

    /** Adds the entries of a dictionary that {@code ids} name. */
    public void addAll(long[] dictionary, int[] ids, int count) {
      Arrays.fill(kinds, rows, rows + count, NUMBER);
      int first = rows;
      for (int index = 0; index < count; index++) {
        numbers[first + index] = dictionary[ids[index]];
      }
      rows += count;
    }

    public void add(byte[] source, int start, int length) {
      bytes = ensureCapacity(bytes, length + Long.BYTES);
      int first = bytes.position();
      bytes.put(source, start, length).putLong(first + length, 0);
      long hash = length;
      for (int offset = 0; offset < length; offset += Long.BYTES) {
        hash = HashCommon.mix(hash ^ bytes.getLong(first + offset));
      }
      kinds[rows] = BYTES;
      starts[rows] = first;
      lengths[rows] = length;
      numbers[rows++] = hash;
    }
  }

  public KeyBlock(int width) {
    this.columns = Stream.generate(Column::new).limit(width).toArray(Column[]::new);
  }

  public Column column(int position) {
    return columns[position];
  }

  public void clear() {
    hashedRows = 0;
    for (Column column : columns) {
      column.rows = 0;
      column.bytes.clear();
    }
  }

  public int rows() {
    return columns[0].rows;
  }

  /** A hash of each row's key. */
  long[] hashes() {
    int rows = rows();
    if (hashedRows == rows) {
      return hashes;
    }
    hashedRows = rows;
    Arrays.fill(hashes, 0, rows, 0);
    for (Column column : columns) {
      long[] numbers = column.numbers;
      for (int row = 0; row < rows; row++) {
        hashes[row] = HashCommon.mix(hashes[row] + numbers[row]);
      }
    }
    return hashes;
  }

  /** Room for a list of rows, for whoever is given the block. */
  int[] candidates() {
    return candidates;
  }

  /** Whether a row's key is one number, which is then all that its hash depends on. */
  boolean isOneNumber(int row) {
    return columns.length == 1 && columns[0].isNumber(row);
  }

  /** One row's key, from the start of the buffer to its position. No key begins with another. */
  ByteBuffer encode(int row) {
    encoded.clear();
    for (Column column : columns) {
      byte kind = column.kinds[row];
      encoded =
          ensureCapacity(encoded, 1 + Long.BYTES + (kind == BYTES ? column.lengths[row] : 0))
              .put(kind);
      if (kind == NUMBER) {
        encoded.putLong(column.numbers[row]);
      } else if (kind == BYTES) {
        encoded
            .putInt(column.lengths[row])
            .put(column.bytes.array(), column.starts[row], column.lengths[row]);
      }
    }
    return encoded;
  }

  private static ByteBuffer ensureCapacity(ByteBuffer buffer, int bytes) {
    if (buffer.remaining() >= bytes) {
      return buffer;
    }
    return ByteBuffer.allocate(Math.multiplyExact(2, buffer.position() + bytes)).put(buffer.flip());
  }
}
