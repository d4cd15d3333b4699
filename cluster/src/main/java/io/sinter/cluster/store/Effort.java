package io.sinter.cluster.store;

import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.plan.Group;
import io.sinter.engine.rewrite.Staged;
import io.sinter.engine.storage.CpuTime;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The counters of what maintenance has cost. Each node adds what it has done itself. */
public final class Effort {
  public static final String CPU_MICROS = "cpu-micros";
  public static final String GROUPS_THROWN_AWAY = "groups-thrown-away";
  public static final String BYTES_THROWN_AWAY = "bytes-thrown-away";

  private final Counters counters;
  private final TableId table;

  public Effort(Counters counters, TableId table) {
    this.counters = counters;
    this.table = table;
  }

  public void add(CpuTime measured) {
    long micros = measured.drain().toNanos() / 1000;
    if (micros > 0) {
      counters.add(table, CPU_MICROS, micros);
    }
  }

  /** Does a group, and counts it as thrown away if that gives nothing to publish. */
  public Optional<Staged> stage(Group group, Runnable checkpoint, Supplier<Optional<Staged>> work) {
    // One that is stopped before it begins has cost nothing.
    checkpoint.run();
    Optional<Staged> staged = Optional.empty();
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
  static void dropped(Sql tx, TableId table, Staged work) {
    if (work instanceof Staged.Rewritten group && !group.inputs().isEmpty()) {
      Counters.add(
          tx,
          Map.of(
              new Counters.Name(table, GROUPS_THROWN_AWAY),
              1L,
              new Counters.Name(table, BYTES_THROWN_AWAY),
              group.inputBytesByPath().values().stream().reduce(0L, Long::sum)));
    }
  }
}
