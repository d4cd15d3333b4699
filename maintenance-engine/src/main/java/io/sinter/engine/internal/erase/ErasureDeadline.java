package io.sinter.engine.internal.erase;

import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * How the time of {@code erase.within} is spent. A run starts after each eighth of it, and rewrites
 * what has deleted rows. The snapshots stay for the first half, so that a mistaken delete can be
 * undone, and the rest is left for the deletion queue and for a run that has to be repeated.
 */
public record ErasureDeadline(Duration within) {

  private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(2);

  public static Optional<ErasureDeadline> of(Policy policy) {
    return policy.find(PolicyKeys.ERASE_WITHIN).map(ErasureDeadline::new);
  }

  /** The time from one automatic run to the next. */
  public Duration interval() {
    return Collections.max(List.of(eighths(1), SHORTEST_INTERVAL));
  }

  /** How long those who use a replaced snapshot, its files or a row map have to finish. */
  Duration grace(Policy policy) {
    return Collections.min(List.of(policy.get(PolicyKeys.DELETE_DELAY), eighths(1)));
  }

  /** Whether an automatic run removes what holds a row that was deleted at this time. */
  boolean isDue(Instant since, Instant now) {
    return !since.plus(eighths(4)).isAfter(now);
  }

  /** Whether it should have gone by now. */
  boolean isLate(Instant since, Instant now) {
    return !since.plus(eighths(6)).isAfter(now);
  }

  Duration eighths(int count) {
    return within.multipliedBy(count).dividedBy(8);
  }
}
