package io.sinter.cluster.gate;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cluster.member.SharedMap;
import io.sinter.cluster.watch.Maintained;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.Values;
import io.sinter.engine.publish.Gate;
import io.sinter.engine.publish.Progress;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Lets one run commit: at once, or behind the next commit of a row-level writer that is at work.
 */
final class MaintenanceGate implements Gate {
  /** How often a waiting run looks whether it was cancelled, or the writer has gone quiet. */
  private static final Duration GLANCE = Duration.ofMillis(250);

  private static final Duration SLOW_COMMIT = Duration.ofSeconds(10);

  private final Gates gates;
  private final Rides rides;
  private final Maintained table;
  private final Progress progress;
  private final Clock clock;

  /** It outlasts rides that came to nothing, so that they cannot put the limit off for ever. */
  private @Nullable Instant waitingSince;

  MaintenanceGate(Gates gates, Rides rides, Maintained table, Progress progress, Clock clock) {
    this.gates = gates;
    this.rides = rides;
    this.table = table;
    this.progress = progress;
    this.clock = clock;
  }

  @Override
  public synchronized void pass(Attempt attempt) {
    Optional<Boolean> sent = Optional.empty();
    while (sent.isEmpty()) {
      progress.checkpoint();
      sent = mustWait() ? ride(attempt) : alone(attempt);
    }
    if (sent.get()) {
      waitingSince = null;
    }
  }

  /** Empty if the attempt was not made. */
  private Optional<Boolean> alone(Attempt attempt) {
    // Waiters are served in order, so one who outwaits every client in the queue cannot starve.
    Duration wait = table.policy().get(Keys.MAX_HOLD).plus(SLOW_COMMIT);
    SharedMap.Held held = gates.lock(table, wait).orElse(null);
    try (held) {
      // The commit that held the gate before may have been a row-level writer's first.
      return held == null || mustWait() ? Optional.empty() : Optional.of(attempt.send(Instant.MAX));
    }
  }

  private Optional<Boolean> ride(Attempt attempt) {
    try (Rides.Rider rider = rides.waitAt(table.id())) {
      if (waitingSince == null) {
        waitingSince = clock.instant();
        progress.log(
            "A row-level writer is active. Waiting up to %s to commit right after its next commit."
                .formatted(Values.formatDuration(table.policy().get(Keys.MAX_WAIT))));
      }
      for (boolean listed = true; listed && mustWait(); ) {
        progress.checkpoint();
        listed = rider.isListed();
        Optional<Duration> time = rider.awaitCall(GLANCE);
        if (time.isPresent()) {
          boolean sent = attempt.send(clock.instant().plus(time.get()));
          rider.report(sent);
          return Optional.of(sent);
        }
      }
      return Optional.empty();
    }
  }

  private boolean mustWait() {
    Policy policy = table.policy();
    Instant now = clock.instant();
    return policy.get(Keys.PROTECT_WRITERS)
        && now.isBefore(requireNonNullElse(waitingSince, now).plus(policy.get(Keys.MAX_WAIT)))
        && gates.hasActiveWriter(table);
  }
}
