package io.sinter.engine.columnar;

import io.sinter.engine.rewrite.Source;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Opens the sources of a merge in their order, a bounded number of bytes ahead of their use. */
final class FilesAhead implements AutoCloseable {
  /** A parsed footer takes about this much for each column of each row group. */
  private static final int FOOTER_BYTES_PER_COLUMN = 1024;

  /** A source with either its open file or the reason why it must be read as records. */
  record Opened(Source source, @Nullable ProjectedFile file, String whyRecords) {}

  private final Columns columns;
  private final ReadLimits limits;
  private final Iterator<Source> sources;
  private final Deque<Future<Opened>> opening = new ArrayDeque<>();
  private long bytesAhead;

  FilesAhead(List<Source> sources, Columns columns, ReadLimits limits) {
    this.columns = columns;
    this.limits = limits;
    this.sources = sources.iterator();
    fill();
  }

  boolean hasNext() {
    return !opening.isEmpty();
  }

  Opened next() {
    Opened opened = Workers.result(opening.remove());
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
      bytesAhead += heldBytes(source);
      opening.add(CompletableFuture.supplyAsync(() -> open(source), limits.storage()));
    }
  }

  private Opened open(Source source) {
    try {
      return new Opened(source, columns.open(source.file(), limits), "");
    } catch (NeedsRecords e) {
      return new Opened(source, null, e.reason());
    }
  }
}
