package io.sinter.cluster.store;

import io.sinter.engine.storage.Causes;
import java.util.concurrent.CancellationException;

/** Stops an attempt at a run through no fault of the run's, which is then resumed. */
public final class Interruption extends CancellationException {
  public Interruption(String reason) {
    super(reason);
  }

  public static Interruption byStore(RuntimeException failure) {
    return new Interruption("The store failed: " + Causes.describe(failure));
  }
}
