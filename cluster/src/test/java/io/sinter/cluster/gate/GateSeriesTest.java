package io.sinter.cluster.gate;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sinter.cluster.catalog.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class GateSeriesTest {
  private static final String CONFLICTS = "sinter.conflicts.from.maintenance";

  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final GateSeries series = new GateSeries(registry);

  @Test
  void twentyThousandTablesShareBoundedSeriesAndNoCountIsLost() {
    for (int i = 0; i < 20_000; i++) {
      series.recordDelay(table(i), Duration.ofMillis(1));
      series.recordRebase(table(i), Duration.ofMillis(1));
      series.count(table(i), CommitCounter.CONFLICTS, 1);
    }

    assertThat(registry.getMeters()).hasSize(251 * 9 + CommitCounter.values().length);
    assertThat(registry.get(CONFLICTS).counters().stream().mapToDouble(Counter::count).sum())
        .isEqualTo(20_000);
    assertThat(conflicts("(other)")).isEqualTo(19_750);
    assertThat(
            registry
                .get("sinter.gate.events")
                .tag("event", CommitCounter.CONFLICTS.key)
                .counter()
                .count())
        .isEqualTo(20_000);
  }

  @Test
  void lateTableGetsItsNameOnceItIsInTrouble() {
    for (int i = 0; i < 1000; i++) {
      series.count(table(i), CommitCounter.REBASED, 1);
    }
    assertThat(registry.find(CONFLICTS).tag("table", "ns.t999").counter()).isNull();

    series.count(table(999), CommitCounter.CONFLICTS, 1);
    series.recordDelay(table(999), Duration.ofMillis(1));

    assertThat(conflicts("ns.t999")).isOne();
    assertThat(conflicts("ns.t0")).isZero();
    assertThat(registry.get("sinter.commits.held").tag("table", "ns.t999").timer().count()).isOne();
  }

  @Test
  void tableThatIsGoneLosesItsSeriesAndFreesItsPlace() {
    for (int i = 0; i < 201; i++) {
      series.count(table(i), CommitCounter.REBASED, 1);
    }
    series.retain(name -> !name.equals(table(7)), Set.of("lake"));
    series.count(table(300), CommitCounter.REBASED, 1);

    assertThat(registry.getMeters())
        .extracting(meter -> meter.getId().getTag("table"))
        .contains("ns.t6", "ns.t300", "(other)")
        .doesNotContain("ns.t7");
    series.retain(name -> true, Set.of("another"));
    assertThat(registry.getMeters())
        .extracting(meter -> meter.getId().getName())
        .containsOnly("sinter.gate.events");
    assertThat(registry.get("sinter.gate.events").tag("event", "commits-rebased").counter().count())
        .isEqualTo(202);
  }

  private double conflicts(String table) {
    return registry.get(CONFLICTS).tags("catalog", "lake", "table", table).counter().count();
  }

  private static TableName table(int number) {
    return new TableName("lake", List.of("ns"), "t" + number);
  }
}
