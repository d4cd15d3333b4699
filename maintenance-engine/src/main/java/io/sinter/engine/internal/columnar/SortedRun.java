package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.storage.SpillFile;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Blocks of sorted rows, which are added and then read once, from first to last. They are in memory
 * until they are spilled.
 */
final class SortedRun implements AutoCloseable {
  /** Small columns share a write, and a huge value is not copied once more for that. */
  private static final int MAX_GATHERED_BYTES = 1 << 20;

  /** How many merges its rows have been through. */
  final int level;

  private final int columns;
  private final Deque<SortBlock> held = new ArrayDeque<>();

  /** Where each spilled block begins and ends. It is its rows, each column's length, and those. */
  private final LongArrayList offsets = LongArrayList.of(0);

  private @Nullable SpillFile file;
  private int next;
  private long rows;

  SortedRun(int columns, int level) {
    this.columns = columns;
    this.level = level;
  }

  void add(List<SortBlock> blocks) {
    held.addAll(blocks);
    blocks.forEach(block -> rows += block.rows);
  }

  long rows() {
    return rows;
  }

  /** Moves the blocks that are in memory to a file in the folder. */
  void spill(Path folder) {
    ByteArrayBuilder bytes = new ByteArrayBuilder();
    for (SortBlock block; (block = held.poll()) != null; ) {
      file = file == null ? new SpillFile(folder) : file;
      bytes.size = 0;
      bytes.addInt(block.rows);
      for (BlockColumn column : block.columns) {
        bytes.addInt(column.bytes.length);
      }
      for (BlockColumn column : block.columns) {
        if (bytes.size + column.bytes.length <= MAX_GATHERED_BYTES) {
          bytes.add(column.bytes, 0, column.bytes.length);
        } else {
          file.append(bytes.array, bytes.size);
          file.append(column.bytes, column.bytes.length);
          bytes.size = 0;
        }
      }
      offsets.add(file.append(bytes.array, bytes.size) + bytes.size);
    }
  }

  /** Null after the last, when the file is closed. */
  @Nullable SortBlock next() {
    if (next + 1 == offsets.size()) {
      close();
      return held.poll();
    }
    long start = offsets.getLong(next++);
    byte[] bytes = requireNonNull(file).read(start, (int) (offsets.getLong(next) - start));
    BlockColumn[] cells = new BlockColumn[columns];
    for (int column = 0, at = Integer.BYTES * (1 + columns); column < columns; column++) {
      int length = ByteArrayBuilder.intAt(bytes, Integer.BYTES * (1 + column));
      cells[column] = new BlockColumn(bytes, at, length);
      at += length;
    }
    return new SortBlock(ByteArrayBuilder.intAt(bytes, 0), cells);
  }

  @Override
  public void close() {
    if (file != null) {
      file.close();
    }
  }
}
