package io.sinter.engine.internal.rewrite;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.storage.Parallel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.io.OutputFile;

/** The finished parts of a divided sort, whose row maps it joins into the map of the whole. */
public final class SortedParts {
  private static final int ROWS_PER_CHECKPOINT = 1 << 20;

  private final Table table;
  private final List<StagedWork.Rewritten> parts;
  private final List<SortedRowMap> maps;

  /** Takes the parts in the order of their keys. It fails unless all have read the same rows. */
  public SortedParts(Table table, List<StagedWork.Rewritten> parts) {
    this.table = table;
    this.parts = parts;
    this.maps =
        Parallel.map(
            parts,
            part -> SortedRowMap.open(table.io().newInputFile(requireNonNull(part.rowMap()))));
    if (!maps.stream().allMatch(maps.get(0)::hasInputsOf)) {
      throw new IllegalStateException(
          "Cannot join the parts of a sort, because their workers disagree on which files can be read or which rows are deleted.");
    }
  }

  /** An input as all parts have read it. */
  public MergeInput source(DataFile file) {
    return new MergeInput(file, maps.get(0).deletedRows(file.location()));
  }

  public List<SerializedDataFile> outputs() {
    return parts.stream().flatMap(part -> part.outputs().stream()).toList();
  }

  /** Fails unless each live row of the sources is in exactly one part. */
  public void writeRowMap(OutputFile file, List<MergeInput> sources, Runnable checkpoint) {
    List<DataFile> outputs = outputs().stream().map(output -> output.toDataFile(table)).toList();
    try (Destinations destinations =
        new Destinations(sources.stream().mapToLong(MergeInput::liveRows).sum(), checkpoint)) {
      SortedRowMap.write(file, sources, outputs, destinations);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private static UncheckedIOException unreadable(IOException cause) {
    return new UncheckedIOException("Cannot read the row map of a part of a sort", cause);
  }

  private final class Destinations implements PrimitiveIterator.OfLong, AutoCloseable {
    private final SortedRowMap.Reader[] readers =
        maps.stream().map(SortedRowMap::scan).toArray(SortedRowMap.Reader[]::new);
    private final long[] firstRows = new long[parts.size()];
    private final long rows;
    private final Runnable checkpoint;
    private long next;

    Destinations(long rows, Runnable checkpoint) {
      this.rows = rows;
      this.checkpoint = checkpoint;
      for (int part = 1; part < firstRows.length; part++) {
        firstRows[part] =
            firstRows[part - 1]
                + parts.get(part - 1).outputs().stream().mapToLong(SerializedDataFile::rows).sum();
      }
    }

    @Override
    public boolean hasNext() {
      return next < rows;
    }

    @Override
    public long nextLong() {
      if (next % ROWS_PER_CHECKPOINT == 0) {
        checkpoint.run();
      }
      long destination = 0;
      long takers = 0;
      try {
        for (int part = 0; part < readers.length; part++) {
          long inPart = readers[part].destinationOf(next);
          // All ones unless the row is elsewhere. A branch could not be foreseen.
          long taken = ~inPart >> 63;
          destination |= (firstRows[part] + inPart) & taken;
          takers -= taken;
        }
      } catch (IOException e) {
        throw unreadable(e);
      }
      if (takers != 1) {
        throw new IllegalStateException(
            "Cannot join the parts of a sort, because a row is in %d of them. Check that all workers run the same release."
                .formatted(takers));
      }
      next++;
      return destination;
    }

    @Override
    public void close() throws IOException {
      try (CloseableGroup all = new CloseableGroup()) {
        Stream.of(readers).forEach(all::addCloseable);
      }
    }
  }
}
