package io.sinter.engine.publish;

import java.time.Duration;
import java.util.concurrent.CancellationException;

/** How a run reports, and how it is stopped. It is called from several threads at once. */
@FunctionalInterface
public interface Progress {
  Progress SILENT = line -> {};

  void log(String line);

  /** Throws {@link CancellationException} if the run is to stop. */
  default void checkpoint() {}

  /** More work was planned. */
  default void planned(int groups, long bytes) {}

  default void finished(int groups, long bytes) {}

  /** Waits for something outside the run. */
  default void pause(Duration time) {
    checkpoint();
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The run was interrupted.");
    }
  }
}
