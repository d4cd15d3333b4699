package io.sinter.cluster.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.testing.outside.TestStores;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UpgradeTest {
  @ParameterizedTest
  @ValueSource(strings = {"3", "6"})
  void storeOfAnOlderVersionOpensWhole(String version, @TempDir Path folder) {
    String url = TestStores.urlIn(folder);
    Flyway.configure()
        .dataSource(url, null, null)
        .locations("classpath:io/sinter/cluster/store")
        .target(version)
        .load()
        .migrate();
    Jdbi.create(url)
        .useHandle(
            handle -> {
              for (String id : List.of("first", "second")) {
                handle.execute(
                    """
                    INSERT INTO runs (id, catalog, namespace, table_name, table_uuid, type,
                      triggered_by, settings, status, created_at, ended_at)
                    VALUES (?, 'lake', '["sales"]', 'orders', 'u', 'lite', 'schedule', '{}',
                      'success', 1000, 2000)
                    """,
                    id);
              }
              handle.execute("INSERT INTO run_logs VALUES ('first', 1, 1500, 'Published.')");
              handle.execute("INSERT INTO counters VALUES ('lake', 'u', 'rides', 7)");
              if (version.equals("6")) {
                handle.execute("INSERT INTO spending VALUES ('lake', 'u', 900000, 42)");
              }
            });

    try (Store store = Store.open(url, null, "", Clock.systemUTC())) {
      TableId orders = new TableId("lake", "u");
      assertThat(store.runs().of(orders, 10))
          .extracting(Run::id, Run::type, Run::status)
          .containsExactlyInAnyOrder(
              tuple("first", RunType.LITE, Run.Status.SUCCESS),
              tuple("second", RunType.LITE, Run.Status.SUCCESS));
      assertThat(store.logs().after("first", 0, 10))
          .extracting(RunLogs.Line::message)
          .containsExactly("Published.");
      assertThat(store.counters().of(orders)).containsEntry("rides", 7L);
      assertThat(store.budgetUsage().spentSince(orders, Instant.EPOCH).table())
          .isEqualTo(version.equals("6") ? 42 : 0);
      RefusedFile refused = new RefusedFile("a", RefusedFile.Cause.TYPE, "It is odd.", "b", "r");
      store.refusals().of(orders).add(refused);
      assertThat(store.refusals().of(orders).all()).containsExactly(refused);
    }
  }
}
