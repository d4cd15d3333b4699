package io.sinter.engine.internal.deletes;

import io.sinter.engine.internal.rewrite.RefusedFileException;
import io.sinter.engine.internal.storage.MemoryBudget;
import io.sinter.engine.internal.storage.Parallel;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows of data files that equality deletes remove, reading only the key columns. Each
 * file is read once. The deleted keys that do not fit into memory go to {@link PartitionedKeys}.
 */
public final class EqualityDeleteMatcher {
  /** For the buffers of the files that are being read. */
  private static final long READER_BYTES = 16 << 20;

  /** For keys that turn out larger than was guessed. It comes out of what the readers have. */
  private static final long MIN_SPILL_BYTES = 4 << 20;

  private final Table table;
  private final Function<KeyColumns, KeyReader> readers;
  private final MemoryBudget memory;
  private final Path spillFolder;
  private final Runnable checkpoint;

  private record Target(DataFile file, RoaringBitmap matched) {}

  /**
   * @param targets the indexes of the data files that it can apply to
   */
  private record Deletes(DeleteFile file, RoaringBitmap targets) {
    /** One path may be listed twice, and then its later sequence number counts. */
    Deletes newerOf(DeleteFile other) {
      return other.dataSequenceNumber() > file.dataSequenceNumber()
          ? new Deletes(other, targets)
          : this;
    }
  }

  public EqualityDeleteMatcher(
      Table table,
      Function<KeyColumns, KeyReader> readers,
      MemoryBudget memory,
      Path spillFolder,
      Runnable checkpoint) {
    this.table = table;
    this.readers = readers;
    this.memory = memory;
    this.spillFolder = spillFolder;
    this.checkpoint = checkpoint;
  }

  /**
   * The matched positions of each of {@code files}, which must all be in one partition.
   *
   * @param deletesOf the equality deletes that apply to a file
   * @param refused told of each data or delete file whose keys cannot be read. The positions of the
   *     data files that this concerns are then incomplete
   */
  public Map<String, RoaringBitmap> match(
      Collection<DataFile> files,
      Function<DataFile, List<DeleteFile>> deletesOf,
      Consumer<RefusedFileException> refused) {
    List<Target> targets =
        files.stream().map(file -> new Target(file, new RoaringBitmap())).toList();
    Map<Set<Integer>, Map<String, Deletes>> deletesByKey = new HashMap<>();
    for (int index = 0; index < targets.size(); index++) {
      for (DeleteFile file : deletesOf.apply(targets.get(index).file())) {
        deletesByKey
            .computeIfAbsent(Set.copyOf(file.equalityFieldIds()), ids -> new LinkedHashMap<>())
            .compute(
                file.location(),
                (location, known) ->
                    known == null ? new Deletes(file, new RoaringBitmap()) : known.newerOf(file))
            .targets()
            .add(index);
      }
    }
    deletesByKey.forEach(
        (ids, deletes) ->
            match(new KeyColumns(table, ids), List.copyOf(deletes.values()), targets, refused));
    return targets.stream()
        .collect(
            Collectors.toMap(
                target -> target.file().location(),
                Target::matched,
                (left, right) -> RoaringBitmap.or(left, right)));
  }

  /** It begins again if its reader needs more memory. What it had matched by then stays right. */
  private void match(
      KeyColumns key,
      List<Deletes> deletes,
      List<Target> targets,
      Consumer<RefusedFileException> refused) {
    readers.apply(key).withEnoughMemory(reader -> search(key, reader, deletes, targets, refused));
  }

  private void search(
      KeyColumns key,
      KeyReader strict,
      List<Deletes> deletes,
      List<Target> targets,
      Consumer<RefusedFileException> refused) {
    KeyReader reader =
        (file, sink) -> {
          try {
            strict.read(file, sink);
          } catch (RefusedFileException e) {
            refused.accept(e);
          }
        };
    long keys = deletes.stream().mapToLong(each -> each.file().recordCount()).sum();
    long storedBytes = deletes.stream().mapToLong(each -> each.file().fileSizeInBytes()).sum();
    long wanted =
        keys * (DeletedKeyTable.OVERHEAD_BYTES + key.expectedBytes())
            + 2 * storedBytes
            + READER_BYTES;
    try (MemoryBudget.Lease lease = memory.reserve(wanted + strict.reservedBytes(), checkpoint)) {
      long bytes = Math.max(lease.bytes() - strict.reservedBytes(), lease.bytes() / 8);
      long spillBytes = bytes < wanted ? bytes / 4 : MIN_SPILL_BYTES;
      long tableBytes = Math.max(bytes / 2, bytes - READER_BYTES + MIN_SPILL_BYTES - spillBytes);
      try (Search search = new Search(reader, deletes, targets, keys, spillBytes)) {
        search.matchInMemory(new DeletedKeyTable(keys, key.expectedBytes(), tableBytes));
        search.matchSpilled(tableBytes);
      }
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // A key's buffer begins where its array does.
  private final class Search implements AutoCloseable {
    private final KeyReader reader;
    private final List<Deletes> deletes;
    private final List<MatchedFile> targets;
    private final long allKeys;
    private final long spillBytes;

    /** A sequence number's place in here is its rank, which takes half the room. */
    private final long[] sequenceNumbers;

    /** The targets of the keys that were spilled. */
    private final RoaringBitmap ofSpilled = new RoaringBitmap();

    private @Nullable PartitionedKeys spilled;

    Search(
        KeyReader reader,
        List<Deletes> deletes,
        List<Target> files,
        long allKeys,
        long spillBytes) {
      this.reader = reader;
      this.deletes = deletes;
      this.allKeys = allKeys;
      this.spillBytes = spillBytes;
      this.sequenceNumbers =
          deletes.stream()
              .mapToLong(each -> each.file().dataSequenceNumber())
              .distinct()
              .sorted()
              .toArray();
      this.targets =
          files.stream()
              .map(
                  each ->
                      new MatchedFile(
                          each.file(),
                          rankFrom(each.file().dataSequenceNumber() + 1),
                          each.matched()))
              .toList();
    }

    /** Reads all files. It matches the keys that fit into the table, and spills the others. */
    void matchInMemory(DeletedKeyTable keys) {
      Parallel.forEach(deletes, each -> reader.read(each.file(), block -> load(block, each, keys)));
      if (spilled != null) {
        spilled.endDeletes();
      }
      RoaringBitmap due = RoaringBitmap.or(deletes.stream().map(Deletes::targets).iterator());
      Parallel.forEach(due.stream().boxed().toList(), target -> probe(target, keys));
    }

    /** The first table must be gone by now, since this takes its memory. */
    void matchSpilled(long tableBytes) {
      if (spilled != null) {
        spilled.match(targets, tableBytes);
      }
    }

    @Override
    public void close() {
      if (spilled != null) {
        spilled.close();
      }
    }

    private void load(KeyBlock block, Deletes source, DeletedKeyTable keys) {
      checkpoint.run();
      int rank = rankFrom(source.file().dataSequenceNumber());
      long[] hashes = block.hashes();
      int row = 0;
      PartitionedKeys overflow;
      synchronized (this) {
        if (spilled == null) {
          keys.fetchSlots(block);
        }
        while (spilled == null && row < block.rows()) {
          ByteBuffer key = block.encode(row);
          if (keys.add(hashes[row], key.array(), 0, key.position(), rank)) {
            row++;
          } else {
            spilled =
                new PartitionedKeys(
                    Math.max(1, allKeys - keys.size()),
                    keys.size(),
                    spillBytes,
                    spillFolder,
                    checkpoint);
          }
        }
        overflow = spilled;
        if (overflow == null) {
          return;
        }
        ofSpilled.or(source.targets());
      }
      overflow.addDeletes(block, row, rank);
    }

    private void probe(int index, DeletedKeyTable keys) {
      MatchedFile target = targets.get(index);
      PartitionedKeys overflow = ofSpilled.contains(index) ? spilled : null;
      AtomicInteger rows = new AtomicInteger();
      reader.read(
          target.file(),
          block -> {
            checkpoint.run();
            int first = rows.getAndAdd(block.rows());
            keys.match(block, first, target.minRank(), target.matched());
            if (overflow != null) {
              overflow.addRows(block, index, first);
            }
          });
    }

    /** The rank of the first sequence number that is at least this one. */
    private int rankFrom(long sequenceNumber) {
      int found = Arrays.binarySearch(sequenceNumbers, sequenceNumber);
      return found >= 0 ? found : -found - 1;
    }
  }
}
