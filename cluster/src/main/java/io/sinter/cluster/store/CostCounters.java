package io.sinter.cluster.store;

import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.internal.plan.FileGroup;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.CpuTimer;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The counters of what maintenance has cost. Each node adds what it has done itself. */
public record CostCounters(CounterStore counters, TableId table) {
  public static final String CPU_MICROS = "cpu-micros";
  public static final String GROUPS_THROWN_AWAY = "groups-thrown-away";
  public static final String BYTES_THROWN_AWAY = "bytes-thrown-away";

  public void add(CpuTimer measured) {
    long micros = measured.drain().toNanos() / 1000;
    if (micros > 0) {
      counters.add(table, CPU_MICROS, micros);
    }
  }

  /** Does a group, and counts it as thrown away if that gives nothing to publish. */
  public Optional<StagedWork> measure(
      FileGroup group, Runnable checkpoint, Supplier<Optional<StagedWork>> work) {
    // One that is stopped before it begins has cost nothing.
    checkpoint.run();
    Optional<StagedWork> staged = Optional.empty();
    try {
      staged = work.get();
      return staged;
    } finally {
      if (staged.isEmpty() && group.rewrites()) {
        counters.add(table, GROUPS_THROWN_AWAY, 1);
        counters.add(table, BYTES_THROWN_AWAY, group.bytes());
      }
    }
  }

  /** Counts a finished group that will never be published. */
  static void countDiscarded(Sql tx, TableId table, StagedWork work) {
    if (work instanceof StagedWork.Rewritten group && !group.inputs().isEmpty()) {
      CounterStore.add(
          tx,
          Map.of(
              new CounterStore.Name(table, GROUPS_THROWN_AWAY),
              1L,
              new CounterStore.Name(table, BYTES_THROWN_AWAY),
              group.inputBytesByPath().values().stream().reduce(0L, Long::sum)));
    }
  }
}
