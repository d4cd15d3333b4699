package io.sinter.cluster.store;

import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.internal.plan.GroupBatch;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.CpuTimer;
import java.util.List;
import java.util.Map;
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

  /** Does a batch, and counts those of its groups as thrown away that give nothing to publish. */
  public List<StagedWork> measure(
      GroupBatch batch, Runnable checkpoint, Supplier<List<StagedWork>> work) {
    // One that is stopped before it begins has cost nothing.
    checkpoint.run();
    List<StagedWork> staged = List.of();
    try {
      staged = work.get();
      return staged;
    } finally {
      GroupBatch wasted = batch.without(staged).rewrites();
      if (!wasted.groups().isEmpty()) {
        counters.add(table, GROUPS_THROWN_AWAY, wasted.groups().size());
        counters.add(table, BYTES_THROWN_AWAY, wasted.bytes());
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
