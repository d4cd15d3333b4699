package io.sinter.engine.internal.deletes;

import io.sinter.engine.internal.storage.Parallel;
import it.unimi.dsi.fastutil.longs.LongList;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/**
 * Where each key is in a table's data files, which the caller numbers. It lies on local disk in
 * sorted runs, each less than half as long as the one before. Adding a row and finding a key
 * therefore cost the logarithm of the table's size.
 */
public final class KeyIndex implements AutoCloseable {
  private static final int MAX_RUNS = 64;
  private static final int CHECKPOINT_ENTRIES = 1 << 20;

  /** Hears of the rows that have a deleted key. */
  @FunctionalInterface
  public interface Matches {
    /** {@code deletes} are the places of the delete files with that key, in ascending order. */
    void accept(int file, int position, LongList deletes);
  }

  private final Path folder;
  private final IntPredicate isLive;
  private final List<KeyRun> runs = new ArrayList<>();

  /** {@code isLive} says which files still count. The rows of others go when runs are merged. */
  public KeyIndex(Path folder, IntPredicate isLive) {
    this.folder = folder;
    this.isLive = isLive;
  }

  /** Adds all rows of these files. After a failure the same files can be added again. */
  public void add(Map<Integer, DataFile> files, KeyReader reader, Runnable checkpoint) {
    KeyEntries rows =
        new KeyEntries(
            sorted -> {
              runs.add(new KeyRun(folder, sink -> copy(sorted, sink)));
              if (runs.size() >= MAX_RUNS) {
                mergeShortRuns(checkpoint);
              }
            });
    Parallel.forEach(
        List.copyOf(files.entrySet()),
        file -> {
          AtomicLong next = new AtomicLong((long) file.getKey() << Integer.SIZE);
          reader.read(
              file.getValue(),
              block -> {
                checkpoint.run();
                long first = next.getAndAdd(block.rows());
                rows.add(block, row -> first + row);
              });
        });
    rows.flush();
    mergeShortRuns(checkpoint);
  }

  /** Finds the rows of live files that have a key of these delete files, whatever their age. */
  public void find(
      List<DeleteFile> deletes, KeyReader reader, Runnable checkpoint, Matches matches) {
    KeyEntries keys =
        new KeyEntries(sorted -> runs.forEach(run -> find(sorted, run.searcher(), matches)));
    Parallel.forEach(
        IntStream.range(0, deletes.size()).boxed().toList(),
        place ->
            reader.read(
                deletes.get(place),
                block -> {
                  checkpoint.run();
                  keys.add(block, row -> place);
                }));
    keys.flush();
  }

  public long heapBytes() {
    return runs.stream().mapToLong(KeyRun::heapBytes).sum();
  }

  @Override
  public void close() {
    runs.forEach(KeyRun::close);
    runs.clear();
  }

  private void find(KeyEntries keys, KeyRun.Cursor rows, Matches matches) {
    for (int start = 0, end; start < keys.size(); start = end) {
      end = keys.endOfKey(start);
      long hash = keys.hashes.getLong(start);
      long check = keys.checks.getLong(start);
      for (rows.seek(hash, check); rows.isAt(hash, check); rows.next()) {
        if (isLive.test(fileOf(rows))) {
          matches.accept(fileOf(rows), (int) rows.value, keys.values.subList(start, end));
        }
      }
    }
  }

  private void mergeShortRuns(Runnable checkpoint) {
    int first = runs.size();
    for (long later = 0;
        first > 0 && (first == runs.size() || runs.get(first - 1).size() <= 2 * later); ) {
      later += runs.get(--first).size();
    }
    List<KeyRun> inputs = runs.subList(first, runs.size());
    if (inputs.size() > 1) {
      KeyRun merged = new KeyRun(folder, sink -> merge(inputs, sink, checkpoint));
      inputs.forEach(KeyRun::close);
      inputs.clear();
      runs.add(merged);
    }
  }

  private void merge(List<KeyRun> inputs, KeyRun.Sink sink, Runnable checkpoint) {
    PriorityQueue<KeyRun.Cursor> heads = new PriorityQueue<>();
    inputs.stream().map(KeyRun::stream).filter(KeyRun.Cursor::hasEntry).forEach(heads::add);
    long lastRow = -1;
    for (long read = 0; !heads.isEmpty(); read++) {
      if (read % CHECKPOINT_ENTRIES == 0) {
        checkpoint.run();
      }
      KeyRun.Cursor least = heads.remove();
      // A file that was added again after a failure has some rows twice.
      if (least.value != lastRow && isLive.test(fileOf(least))) {
        sink.add(least.hash, least.check, least.value);
      }
      lastRow = least.value;
      least.next();
      if (least.hasEntry()) {
        heads.add(least);
      }
    }
  }

  private static void copy(KeyEntries entries, KeyRun.Sink sink) {
    for (int entry = 0; entry < entries.size(); entry++) {
      sink.add(
          entries.hashes.getLong(entry),
          entries.checks.getLong(entry),
          entries.values.getLong(entry));
    }
  }

  private static int fileOf(KeyRun.Cursor row) {
    return (int) (row.value >>> Integer.SIZE);
  }
}
