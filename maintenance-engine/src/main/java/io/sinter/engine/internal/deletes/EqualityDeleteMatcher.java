package io.sinter.engine.internal.deletes;

import io.sinter.engine.internal.rewrite.RefusedFileException;
import io.sinter.engine.internal.storage.MemoryBudget;
import io.sinter.engine.internal.storage.Parallel;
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
 * delete file is read once. Whenever its memory is full of keys, it makes a pass over the data
 * files that those keys can apply to, and begins again.
 */
public final class EqualityDeleteMatcher {
  /** For the buffers of the files that are being read. */
  private static final long READER_BYTES = 16 << 20;

  private final Table table;
  private final Function<KeyColumns, KeyReader> readers;
  private final MemoryBudget memory;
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
      Runnable checkpoint) {
    this.table = table;
    this.readers = readers;
    this.memory = memory;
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

  private void match(
      KeyColumns key,
      List<Deletes> deletes,
      List<Target> targets,
      Consumer<RefusedFileException> refused) {
    KeyReader strict = readers.apply(key);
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
    try (MemoryBudget.Lease lease = memory.reserve(wanted, checkpoint)) {
      long tableBytes = Math.max(lease.bytes() / 2, lease.bytes() - READER_BYTES);
      new Passes(
              reader, new DeletedKeyTable(keys, key.expectedBytes(), tableBytes), deletes, targets)
          .run();
    }
  }

  private final class Passes {
    private final KeyReader reader;
    private final DeletedKeyTable keys;
    private final List<Deletes> deletes;
    private final List<Target> targets;

    /** A sequence number's place in here is its rank, which takes half the room. */
    private final long[] sequenceNumbers;

    /** The targets of the keys in memory. */
    private final RoaringBitmap due = new RoaringBitmap();

    private @Nullable RuntimeException failure;

    Passes(KeyReader reader, DeletedKeyTable keys, List<Deletes> deletes, List<Target> targets) {
      this.reader = reader;
      this.keys = keys;
      this.deletes = deletes;
      this.targets = targets;
      this.sequenceNumbers =
          deletes.stream()
              .mapToLong(each -> each.file().dataSequenceNumber())
              .distinct()
              .sorted()
              .toArray();
    }

    void run() {
      Parallel.forEach(deletes, each -> reader.read(each.file(), block -> load(block, each)));
      probeAll();
    }

    private synchronized void load(KeyBlock block, Deletes source) {
      if (failure != null) {
        throw failure;
      }
      checkpoint.run();
      int rank = rankFrom(source.file().dataSequenceNumber());
      due.or(source.targets());
      for (int row = keys.add(block, 0, rank);
          row < block.rows();
          row = keys.add(block, row, rank)) {
        try {
          probeAll();
        } catch (RuntimeException e) {
          failure = e;
          throw e;
        }
        keys.clear();
        due.clear();
        due.or(source.targets());
      }
    }

    private void probeAll() {
      Parallel.forEach(due.stream().mapToObj(targets::get).toList(), this::probe);
    }

    private void probe(Target target) {
      DataFile file = target.file();
      int minRank = rankFrom(file.dataSequenceNumber() + 1);
      AtomicInteger rows = new AtomicInteger();
      reader.read(
          file,
          block -> {
            checkpoint.run();
            keys.match(block, rows.getAndAdd(block.rows()), minRank, target.matched());
          });
    }

    /** The rank of the first sequence number that is at least this one. */
    private int rankFrom(long sequenceNumber) {
      int found = Arrays.binarySearch(sequenceNumbers, sequenceNumber);
      return found >= 0 ? found : -found - 1;
    }
  }
}
