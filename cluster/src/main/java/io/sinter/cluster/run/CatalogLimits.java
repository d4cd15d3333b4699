package io.sinter.cluster.run;

import static java.util.Objects.requireNonNull;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.store.Runs;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.publish.CatalogRefusal;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What catalogs have lately refused Sinter. It is read from the runs, so it outlasts a restart, and
 * a person's run that succeeds ends it.
 */
public final class CatalogLimits {
  private static final Duration REST = Duration.ofDays(1);

  /** The types whose commits look alike to a catalog. Orphan removal commits nothing. */
  private static final List<Set<RunType>> KINDS =
      List.of(
          EnumSet.complementOf(EnumSet.of(RunType.EXPIRE, RunType.ORPHANS)),
          EnumSet.of(RunType.EXPIRE));

  /** Until the given time, neither a schedule nor a commit starts a run of these types. */
  public record Limit(Set<RunType> types, String reason, Instant until) {}

  private final Runs runs;
  private final Clock clock;

  public CatalogLimits(Runs runs, Clock clock) {
    this.runs = runs;
    this.clock = clock;
  }

  public List<Limit> of(TableId table) {
    return KINDS.stream().flatMap(kind -> standing(table, kind).stream()).toList();
  }

  boolean forbid(TableId table, RunType type) {
    return KINDS.stream()
        .anyMatch(kind -> kind.contains(type) && standing(table, kind).isPresent());
  }

  private Optional<Limit> standing(TableId table, Set<RunType> kind) {
    return runs.latestWithWork(table, kind)
        .filter(run -> CatalogRefusal.isStatedIn(run.reason()))
        .map(
            run ->
                new Limit(
                    kind, requireNonNull(run.reason()), requireNonNull(run.endedAt()).plus(REST)))
        .filter(limit -> clock.instant().isBefore(limit.until()));
  }
}
