package io.sinter.cluster.execute;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.search.Search;
import io.sinter.cluster.store.Run;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.policy.JobRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The metrics of runs. Counters start at zero, or their first increase would not show. */
public final class RunMeters {
  private final MeterRegistry registry;
  private final Set<String> catalogs = ConcurrentHashMap.newKeySet();

  public RunMeters(MeterRegistry registry) {
    this.registry = registry;
    for (RunType type : JobRegistry.types()) {
      for (Run.Status status : Run.Status.values()) {
        if (status.hasEnded()) {
          outcomes(type, status);
        }
      }
    }
  }

  public void recordEnd(Run run) {
    if (run.startedAt() == null || run.endedAt() == null) {
      return;
    }
    outcomes(run.type(), run.status()).increment();
    Tags catalog = Tags.of("catalog", run.name().catalog());
    Tags tags = catalog.and("type", run.type().toString());
    registry
        .timer("sinter.runs", tags.and("status", run.status().toString()))
        .record(Duration.between(run.startedAt(), run.endedAt()));
    for (Map.Entry<String, Long> count : run.result().counts().entrySet()) {
      registry
          .counter("sinter.runs.cleanup", tags.and("unit", count.getKey()))
          .increment(count.getValue().doubleValue());
    }
    for (RunType type : JobRegistry.types()) {
      Run.Result result = type == run.type() ? run.result() : Run.Result.NONE;
      countFiles(catalog.and("type", type.toString(), "change", "removed"), result.removed());
      countFiles(catalog.and("type", type.toString(), "change", "added"), result.added());
    }
    catalogs.add(run.name().catalog());
  }

  /** Removes the series of all others. */
  public void retainCatalogs(Set<String> current) {
    for (String catalog : List.copyOf(catalogs)) {
      if (!current.contains(catalog) && catalogs.remove(catalog)) {
        Search.in(registry)
            .name(name -> name.startsWith("sinter.runs"))
            .tag("catalog", catalog)
            .meters()
            .forEach(registry::remove);
      }
    }
  }

  private Counter outcomes(RunType type, Run.Status status) {
    return Counter.builder("sinter.runs.ended")
        .description("Runs that ended on this node, in all catalogs")
        .tags("type", type.toString(), "status", status.toString())
        .register(registry);
  }

  private void countFiles(Tags tags, Totals totals) {
    registry
        .counter("sinter.runs.files", tags)
        .increment((double) (totals.dataFiles() + totals.deleteFiles()));
    registry.counter("sinter.runs.bytes", tags).increment((double) totals.bytes());
  }
}
