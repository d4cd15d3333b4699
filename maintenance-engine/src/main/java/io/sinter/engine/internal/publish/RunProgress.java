package io.sinter.engine.internal.publish;

import java.time.Duration;
import java.util.concurrent.CancellationException;

/** How a run reports, and how it is stopped. It is called from several threads at once. */
@FunctionalInterface
public interface RunProgress {
  RunProgress SILENT = line -> {};

  void log(String line);

  /** Throws {@link CancellationException} if the run is to stop. */
  default void checkpoint() {}

  /** More work was planned. */
  default void addPlanned(int groups, long bytes) {}

  /** The bytes of a large group are added bit by bit, before the group itself. */
  default void addFinished(int groups, long bytes) {}

  /** Waits for something outside the run. */
  default void sleep(Duration time) {
    checkpoint();
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The run was interrupted.");
    }
  }
}
