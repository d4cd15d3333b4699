package io.sinter.cluster.api;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cluster.store.Run;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Enough of a run for a badge or a mark.
 *
 * @param time when it ended, or else started, or else was queued
 */
public record RunSummary(
    String id,
    RunType type,
    Run.Status status,
    @Nullable ReasonCode code,
    @Nullable String reason,
    Instant time) {
  public static RunSummary of(Run run) {
    return new RunSummary(
        run.id(),
        run.type(),
        run.status(),
        run.code(),
        run.reason(),
        requireNonNullElse(run.endedAt(), requireNonNullElse(run.startedAt(), run.createdAt())));
  }
}
