package io.sinter.engine.internal.rewrite;

import java.util.concurrent.CancellationException;
import java.util.function.DoubleConsumer;

/**
 * What long work passes often. Running it throws {@link CancellationException} if the work is to
 * stop.
 */
@FunctionalInterface
public interface Checkpoint extends Runnable {
  /** Says what share of the work is done, from 0 to 1. Work that begins again says less. */
  default void reached(double share) {}

  /** For a stage that takes the whole work from one share to another. */
  default Checkpoint between(double from, double to) {
    return of(this, share -> reached(from + share * (to - from)));
  }

  static Checkpoint of(Runnable stop, DoubleConsumer shares) {
    return new Checkpoint() {
      @Override
      public void run() {
        stop.run();
      }

      @Override
      public void reached(double share) {
        shares.accept(share);
      }
    };
  }
}
