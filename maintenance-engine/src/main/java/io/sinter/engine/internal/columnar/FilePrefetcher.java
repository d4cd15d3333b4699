package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeTask;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.FutureTask;
import org.apache.iceberg.FileFormat;

/** Opens the sources of a merge in their order, a bounded number of bytes ahead of their use. */
final class FilePrefetcher implements AutoCloseable {
  /** A parsed footer takes about this much for each column of each row group. */
  private static final int FOOTER_BYTES_PER_COLUMN = 1024;

  record Opened(MergeInput source, ProjectedFile file) {}

  private final MergeTask task;
  private final OutputColumns columns;
  private final ReadLimits limits;
  private final Iterator<MergeInput> sources;
  private final Deque<FutureTask<Opened>> opening = new ArrayDeque<>();
  private long bytesAhead;

  FilePrefetcher(MergeTask task, OutputColumns columns, ReadLimits limits) {
    this.task = task;
    this.columns = columns;
    this.limits = limits;
    this.sources = task.sources().iterator();
    prefetch();
  }

  boolean hasNext() {
    return !opening.isEmpty();
  }

  /** The caller closes the file. */
  Opened next() {
    FutureTask<Opened> first = opening.remove();
    first.run();
    Opened opened = MergeThreads.join(first);
    bytesAhead -= heldBytes(opened.source());
    prefetch();
    return opened;
  }

  /** About how much memory a source takes once it is open. */
  long heldBytes(MergeInput source) {
    return Math.min(source.file().fileSizeInBytes(), limits.windowBytes())
        + (long) FOOTER_BYTES_PER_COLUMN * columns.leaves().size();
  }

  @Override
  public void close() {
    opening.forEach(future -> future.cancel(false));
  }

  private void prefetch() {
    while (sources.hasNext() && bytesAhead <= limits.windowBytes()) {
      MergeInput source = sources.next();
      FutureTask<Opened> open = new FutureTask<>(() -> open(source));
      bytesAhead += heldBytes(source);
      opening.add(open);
      // A file of another format would hold a connection to the storage while it waits.
      if (source.file().format() == FileFormat.PARQUET) {
        limits.storage().execute(open);
      }
    }
  }

  private Opened open(MergeInput source) {
    ProjectedFile file = columns.open(source.file(), limits);
    if (file instanceof ProjectedParquetFile parquet) {
      task.footers().accept(source, parquet.footer());
    }
    return new Opened(source, file);
  }
}
