package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.protect.CommitRequest;
import io.sinter.engine.internal.storage.Json;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;

class OutdatedMetricsTest extends NodeFixture {
  private final MeterRegistry registry = new SimpleMeterRegistry();

  @Override
  Node newNode() {
    return new Node(SETTINGS, catalogs, store, jobs, registry, clock);
  }

  @Test
  void seriesGoWithTheirTableAndTheirCatalog() {
    List<String> tables = List.of("kept", "dropped", "renamed", "disabled");
    tables.forEach(table -> create(table, 0, ENABLED));
    poll();
    for (String table : tables) {
      var commit = new CommitRequest(name(table).identifier(), Json.MAPPER.createObjectNode());
      node.gates().acquire(CATALOG, List.of(commit)).close();
    }
    ended(trigger("kept", RunType.LITE));
    await().until(() -> registry.find("sinter.runs.bytes").counters().size() > 1);
    node.removeOutdatedMetrics();
    assertThat(labels("table")).hasSize(4);

    client.dropTable(name("dropped").identifier());
    client.renameTable(name("renamed").identifier(), name("moved").identifier());
    client
        .loadTable(name("disabled").identifier())
        .updateProperties()
        .set("sinter.enabled", "false")
        .commit();
    poll();
    node.removeOutdatedMetrics();
    assertThat(labels("table")).containsExactly("sales.kept");

    catalogs.remove(CATALOG);
    await()
        .untilAsserted(
            () -> {
              node.removeOutdatedMetrics();
              assertThat(labels("catalog")).isEmpty();
            });
  }

  private List<String> labels(String name) {
    return registry.getMeters().stream()
        .map(meter -> meter.getId().getTag(name))
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }
}
