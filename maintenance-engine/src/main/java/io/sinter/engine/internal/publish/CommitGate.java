package io.sinter.engine.internal.publish;

import java.time.Instant;

/** Chooses the moment at which maintenance commits, so that it disturbs no writer. */
@FunctionalInterface
public interface CommitGate {
  /** Commits at once. Writers then have Iceberg's ordinary guarantees. */
  CommitGate NONE = attempt -> attempt.send(Instant.MAX);

  /** Blocks until it has called the attempt once, on any thread, and that call has returned. */
  void commit(Attempt attempt);

  /** One try at a commit. It never throws. */
  @FunctionalInterface
  interface Attempt {
    /**
     * Validates against the newest head and commits, unless that takes past {@code deadline}.
     *
     * @return whether a commit was sent, which may then have landed
     */
    boolean send(Instant deadline);
  }
}
