package io.sinter.engine.internal.columnar;

import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** Merges the next rows of a sort, and notes where they go, while the last ones are written. */
final class StepsAhead implements AutoCloseable {
  private final Callable<Optional<RowSelection>> step;
  private final MergeThreads threads;
  private FutureTask<Optional<RowSelection>> coming;

  StepsAhead(RunMerger merger, RowDestinations destinations, MergeThreads threads) {
    this.threads = threads;
    this.step =
        () -> {
          Optional<RowSelection> rows = Optional.ofNullable(merger.next());
          rows.ifPresent(destinations::add);
          return rows;
        };
    this.coming = threads.start(step);
  }

  /** Null after the last. */
  @Nullable RowSelection next() {
    coming.run();
    RowSelection rows = MergeThreads.join(coming).orElse(null);
    if (rows != null) {
      coming = threads.start(step);
    }
    return rows;
  }

  @Override
  public void close() {
    MergeThreads.awaitEnd(coming);
  }
}
