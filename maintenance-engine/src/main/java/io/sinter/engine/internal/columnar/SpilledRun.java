package io.sinter.engine.internal.columnar;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/** Blocks of sorted rows on disk, which are written and then read once, from first to last. */
final class SpilledRun implements AutoCloseable {
  private static final int PLACE_BYTES = Long.BYTES + Integer.BYTES;

  /** How many merges its rows have been through. */
  final int level;

  private final SortColumns columns;
  private final SpillFile file;

  /** Where each block's header lies, which gives its rows and the place of each column. */
  private final LongArrayList headers = new LongArrayList();

  private final int headerBytes;
  private int next;

  SpilledRun(Path folder, SortColumns columns, int level) {
    this.file = new SpillFile(folder);
    this.columns = columns;
    this.headerBytes = Integer.BYTES + columns.size() * PLACE_BYTES;
    this.level = level;
  }

  /** Writes a block for each of the picks, and gives the size of the largest. */
  long add(List<SortedRows.Selection> blocks, Runnable checkpoint) {
    byte[][] added = new byte[blocks.size()][headerBytes];
    AtomicLongArray sizes = new AtomicLongArray(blocks.size());
    // All blocks of one column before the next, whose rows are then gathered from the cache.
    columns.forEach(
        column -> {
          for (int block = 0; block < blocks.size(); block++) {
            checkpoint.run();
            BlockColumn cells = columns.get(column).copy(blocks.get(block));
            ByteArrayBuilder.setLong(added[block], columnSlot(column), file.append(cells.bytes));
            ByteArrayBuilder.setInt(
                added[block], columnSlot(column) + Long.BYTES, cells.bytes.length);
            sizes.addAndGet(block, cells.heldBytes());
          }
        });
    long largest = 0;
    for (int block = 0; block < blocks.size(); block++) {
      ByteArrayBuilder.setInt(added[block], 0, blocks.get(block).rows());
      headers.add(file.append(added[block]));
      largest = Math.max(largest, sizes.get(block));
    }
    return largest;
  }

  /** Null after the last. */
  @Nullable SortBlock next() {
    if (next == headers.size()) {
      return null;
    }
    byte[] header = file.read(headers.getLong(next++), headerBytes);
    BlockColumn[] cells = new BlockColumn[columns.size()];
    for (int column = 0; column < cells.length; column++) {
      int place = columnSlot(column);
      cells[column] =
          new BlockColumn(
              file.read(
                  ByteArrayBuilder.longAt(header, place),
                  ByteArrayBuilder.intAt(header, place + Long.BYTES)));
    }
    return new SortBlock(ByteArrayBuilder.intAt(header, 0), cells);
  }

  @Override
  public void close() {
    file.close();
  }

  private static int columnSlot(int column) {
    return Integer.BYTES + column * PLACE_BYTES;
  }
}
