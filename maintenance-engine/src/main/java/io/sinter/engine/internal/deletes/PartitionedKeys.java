package io.sinter.engine.internal.deletes;

import io.sinter.engine.internal.storage.Parallel;
import io.sinter.engine.internal.storage.SpillFile;
import it.unimi.dsi.fastutil.HashCommon;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The deleted keys that did not fit into memory, and the keys of the rows that they may delete.
 * Both are spilled into partitions by their hash, and then matched one partition at a time. Any
 * number of threads may add deletes, and after {@link #endDeletes} rows.
 */
final class PartitionedKeys implements AutoCloseable {
  private static final int MIN_PAGE_BYTES = 4 << 10;
  private static final int MAX_PAGE_BYTES = 128 << 10;

  /** A table of this many keys stays in the processor's cache. */
  private static final long CACHED_KEYS = 1 << 18;

  private static final int LANES = Math.min(8, Runtime.getRuntime().availableProcessors());

  /** The filter keeps most rows that are not deleted off the disk. */
  private record Partition(SpilledKeys deletes, SpilledKeys rows, KeyFilter filter) {}

  private final SpillFile file;
  private final Runnable checkpoint;
  private final List<Partition> partitions = new ArrayList<>();

  /**
   * @param keys about how many deleted keys are to come
   * @param fittingKeys how many of them fit into the memory that {@link #match} will have
   * @param bytes the memory for buffers and filters
   */
  PartitionedKeys(long keys, long fittingKeys, long bytes, Path folder, Runnable checkpoint) {
    long each = Math.max(1, Math.min(CACHED_KEYS, fittingKeys / LANES * 3 / 4));
    long count = Math.max(1, Math.min(keys / each + 1, bytes / 4 / MIN_PAGE_BYTES));
    int pageBytes = (int) Math.min(MAX_PAGE_BYTES, bytes / 4 / count);
    int words = (int) (Math.min(keys / 4, bytes / 4 * 3 / Long.BYTES) / count + 1);
    this.checkpoint = checkpoint;
    this.file = new SpillFile(folder);
    for (long index = 0; index < count; index++) {
      partitions.add(
          new Partition(
              new SpilledKeys(file, pageBytes),
              new SpilledKeys(file, pageBytes),
              new KeyFilter(words)));
    }
  }

  /** Adds a block's keys from a row on. */
  void addDeletes(KeyBlock block, int from, int rank) {
    long[] hashes = block.hashes();
    for (int row = from; row < block.rows(); row++) {
      Partition partition = partitionOf(hashes[row]);
      ByteBuffer key = block.encode(row);
      synchronized (partition.deletes()) {
        partition.deletes().add(hashes[row], rank, key);
        partition.filter().add(hashes[row]);
      }
    }
  }

  void endDeletes() {
    partitions.forEach(partition -> partition.deletes().flush());
  }

  /** {@code target} is the number of the rows' file. */
  void addRows(KeyBlock block, int target, int firstPosition) {
    long[] hashes = block.hashes();
    for (int row = 0; row < block.rows(); row++) {
      Partition partition = partitionOf(hashes[row]);
      if (partition.filter().mayContain(hashes[row])) {
        ByteBuffer key = block.encode(row);
        synchronized (partition.rows()) {
          partition
              .rows()
              .add(hashes[row], (long) target << Integer.SIZE | (firstPosition + row), key);
        }
      }
    }
  }

  /** Adds to each target the rows that are deleted, with tables of {@code bytes} in all. */
  void match(List<MatchedFile> targets, long bytes) {
    partitions.forEach(partition -> partition.rows().flush());
    List<Partition> useful = partitions.stream().filter(each -> each.rows().count() > 0).toList();
    Parallel.map(useful, LANES, partition -> new Join(partition, targets, bytes / LANES).run());
  }

  @Override
  public void close() {
    file.close();
  }

  /** By other bits than those that choose a slot in a table or a filter. */
  private Partition partitionOf(long hash) {
    return partitions.get(KeyFilter.slotOf(HashCommon.mix(hash), partitions.size()));
  }

  /** If even a partition's keys do not fit, its spilled rows are read once for each table. */
  private final class Join {
    private final Partition partition;
    private final List<MatchedFile> targets;
    private final DeletedKeyTable table;

    Join(Partition partition, List<MatchedFile> targets, long bytes) {
      this.partition = partition;
      this.targets = targets;
      this.table =
          new DeletedKeyTable(
              partition.deletes().count(), partition.deletes().meanKeyBytes(), bytes);
    }

    Partition run() {
      partition.deletes().forEach(checkpoint, this::add);
      probe();
      return partition;
    }

    private void add(long hash, long rank, byte[] key, int start, int length) {
      while (!table.add(hash, key, start, length, (int) rank)) {
        probe();
        table.clear();
      }
    }

    private void probe() {
      partition
          .rows()
          .forEach(
              checkpoint,
              (hash, row, key, start, length) -> {
                MatchedFile target = targets.get((int) (row >>> Integer.SIZE));
                if (table.rankOf(hash, key, start, length) >= target.minRank()) {
                  synchronized (target.matched()) {
                    target.matched().add((int) row);
                  }
                }
              });
    }
  }
}
