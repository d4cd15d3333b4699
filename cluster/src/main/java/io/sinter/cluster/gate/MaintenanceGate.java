package io.sinter.cluster.gate;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.cluster.member.SharedMap;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.CommitGate;
import io.sinter.engine.internal.publish.RunProgress;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lets one run commit: at once, or right after the next commit of an active row-level writer. */
final class MaintenanceGate implements CommitGate {
  /** How often a waiting run looks whether it was cancelled, or the writer has gone quiet. */
  private static final Duration POLL = Duration.ofMillis(250);

  private static final Duration SLOW_COMMIT = Duration.ofSeconds(10);

  private final CommitGates gates;
  private final RowLevelWriters writers;
  private final PiggybackCommits piggybacks;
  private final MaintainedTable table;
  private final RunProgress progress;
  private final Clock clock;

  /** It outlasts piggyback commits that failed, so that they cannot put the limit off for ever. */
  private @Nullable Instant waitingSince;

  MaintenanceGate(
      CommitGates gates,
      RowLevelWriters writers,
      PiggybackCommits piggybacks,
      MaintainedTable table,
      RunProgress progress,
      Clock clock) {
    this.gates = gates;
    this.writers = writers;
    this.piggybacks = piggybacks;
    this.table = table;
    this.progress = progress;
    this.clock = clock;
  }

  @Override
  public synchronized void commit(Attempt attempt) {
    Optional<Boolean> sent = Optional.empty();
    while (sent.isEmpty()) {
      progress.checkpoint();
      sent = mustWait() ? commitPiggyback(attempt) : commitAlone(attempt);
    }
    if (sent.get()) {
      waitingSince = null;
      writers.recordMaintenanceCommit(table);
    }
  }

  /** Empty if the attempt was not made. */
  private Optional<Boolean> commitAlone(Attempt attempt) {
    // Waiters are served in order, so one who outwaits every client in the queue cannot starve.
    Duration wait = table.policy().get(PolicyKeys.MAX_HOLD).plus(SLOW_COMMIT);
    SharedMap.Lock held = gates.lock(table, wait).orElse(null);
    try (held) {
      // The commit that held the gate before may have been a row-level writer's first.
      return held == null || mustWait() ? Optional.empty() : Optional.of(attempt.send(Instant.MAX));
    }
  }

  private Optional<Boolean> commitPiggyback(Attempt attempt) {
    try (PiggybackCommits.WaitingRun waiting = piggybacks.register(table.id())) {
      if (waitingSince == null) {
        waitingSince = clock.instant();
        progress.log(
            "A row-level writer is active. Waiting up to %s to commit right after its next commit."
                .formatted(Units.formatDuration(table.policy().get(PolicyKeys.MAX_WAIT))));
      }
      for (boolean listed = true; listed && mustWait(); ) {
        progress.checkpoint();
        listed = waiting.isRegistered();
        Optional<Duration> time = waiting.awaitCall(POLL);
        if (time.isPresent()) {
          boolean sent = attempt.send(clock.instant().plus(time.get()));
          waiting.reportSent(sent);
          return Optional.of(sent);
        }
      }
      return Optional.empty();
    }
  }

  private boolean mustWait() {
    Policy policy = table.policy();
    Instant now = clock.instant();
    return policy.get(PolicyKeys.PROTECT_WRITERS)
        && now.isBefore(requireNonNullElse(waitingSince, now).plus(policy.get(PolicyKeys.MAX_WAIT)))
        && writers.isAnyActive(table);
  }
}
