package io.sinter.cluster.service;

import io.sinter.cluster.store.Run;

/** A run cannot be cancelled, because it has already ended. */
public final class RunEndedException extends RuntimeException {
  RunEndedException(Run run) {
    super("Cannot cancel run %s: it has ended as %s.".formatted(run.id(), run.status()));
  }
}
