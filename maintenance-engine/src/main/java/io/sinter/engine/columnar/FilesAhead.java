package io.sinter.engine.columnar;

import io.sinter.engine.rewrite.MergeTask;
import io.sinter.engine.rewrite.Source;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.FutureTask;
import org.apache.iceberg.FileFormat;

/** Opens the sources of a merge in their order, a bounded number of bytes ahead of their use. */
final class FilesAhead implements AutoCloseable {
  /** A parsed footer takes about this much for each column of each row group. */
  private static final int FOOTER_BYTES_PER_COLUMN = 1024;

  record Opened(Source source, ProjectedFile file) {}

  private final MergeTask task;
  private final Columns columns;
  private final ReadLimits limits;
  private final Iterator<Source> sources;
  private final Deque<FutureTask<Opened>> opening = new ArrayDeque<>();
  private long bytesAhead;

  FilesAhead(MergeTask task, Columns columns, ReadLimits limits) {
    this.task = task;
    this.columns = columns;
    this.limits = limits;
    this.sources = task.sources().iterator();
    fill();
  }

  boolean hasNext() {
    return !opening.isEmpty();
  }

  /** The caller closes the file. */
  Opened next() {
    FutureTask<Opened> first = opening.remove();
    first.run();
    Opened opened = Workers.result(first);
    bytesAhead -= heldBytes(opened.source());
    fill();
    return opened;
  }

  /** About how much memory a source takes once it is open. */
  long heldBytes(Source source) {
    return Math.min(source.file().fileSizeInBytes(), limits.windowBytes())
        + (long) FOOTER_BYTES_PER_COLUMN * columns.leaves().size();
  }

  @Override
  public void close() {
    opening.forEach(future -> future.cancel(false));
  }

  private void fill() {
    while (sources.hasNext() && bytesAhead <= limits.windowBytes()) {
      Source source = sources.next();
      FutureTask<Opened> open = new FutureTask<>(() -> open(source));
      bytesAhead += heldBytes(source);
      opening.add(open);
      // A file of another format would hold a connection to the storage while it waits.
      if (source.file().format() == FileFormat.PARQUET) {
        limits.storage().execute(open);
      }
    }
  }

  private Opened open(Source source) {
    ProjectedFile file = columns.open(source.file(), limits);
    if (file instanceof ProjectedParquet parquet) {
      task.footers().accept(source, parquet.footer());
    }
    return new Opened(source, file);
  }
}
