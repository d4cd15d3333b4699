package io.sinter.cluster.insight;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cluster.store.Run;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.policy.RunType;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Enough of a run for a badge or a mark.
 *
 * @param time when it ended, or else started, or else was queued
 */
public record BriefRun(
    String id,
    RunType type,
    Run.Status status,
    @Nullable ReasonCode code,
    @Nullable String reason,
    Instant time) {
  public static BriefRun of(Run run) {
    return new BriefRun(
        run.id(),
        run.type(),
        run.status(),
        run.code(),
        run.reason(),
        requireNonNullElse(run.endedAt(), requireNonNullElse(run.startedAt(), run.createdAt())));
  }
}
