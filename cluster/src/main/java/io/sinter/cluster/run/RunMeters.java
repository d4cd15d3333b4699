package io.sinter.cluster.run;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.sinter.cluster.store.Run;
import java.time.Duration;
import java.util.Map;

/** The metrics of runs. */
public final class RunMeters {
  private final MeterRegistry registry;

  public RunMeters(MeterRegistry registry) {
    this.registry = registry;
  }

  public void ended(Run run) {
    if (run.startedAt() == null || run.endedAt() == null) {
      return;
    }
    Tags tags = Tags.of("catalog", run.name().catalog(), "type", run.type().toString());
    registry
        .timer("sinter.runs", tags.and("status", run.status().toString()))
        .record(Duration.between(run.startedAt(), run.endedAt()));
    run.result()
        .counts()
        .forEach(
            (unit, count) ->
                registry
                    .counter("sinter.runs.cleanup", tags.and("unit", unit))
                    .increment((double) count));
    Map.of("removed", run.result().removed(), "added", run.result().added())
        .forEach(
            (change, totals) -> {
              registry
                  .counter("sinter.runs.files", tags.and("change", change))
                  .increment((double) (totals.dataFiles() + totals.deleteFiles()));
              registry
                  .counter("sinter.runs.bytes", tags.and("change", change))
                  .increment((double) totals.bytes());
            });
  }
}
