package io.sinter.cluster.store;

import io.sinter.engine.internal.storage.Causes;
import java.util.concurrent.CancellationException;

/** Stops an attempt at a run through no fault of the run's, which is then resumed. */
public final class RunInterruptedException extends CancellationException {
  public RunInterruptedException(String reason) {
    super(reason);
  }

  public static RunInterruptedException storeUnavailable(RuntimeException failure) {
    return new RunInterruptedException("The store failed: " + Causes.describe(failure));
  }
}
