package io.sinter.cli.catalogs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.cluster.catalog.TableName;
import io.sinter.testing.SmallFileTables;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class SilentCatalogTest extends AddedCatalogFixture {
  @Test
  void catalogIsRemovedWhileSinterWaitsToConnect() {
    addSilentLake();

    assertThat(sinter("catalog", "list").succeeded().out()).contains("lake: It has not answered");
    assertThat(admin.get("/api/v1/overview").path("warnings").toString())
        .contains("has not answered");
    assertThat(CompletableFuture.supplyAsync(() -> sinter("catalog", "remove", "lake").succeeded()))
        .succeedsWithin(Duration.ofMinutes(1));
  }

  @Test
  void newAddressIsPolledWhileTheOldOneIsSilent() {
    SmallFileTables.create(inLake, name("orders"), 1);
    addSilentLake();

    sinter("catalog", "update", "lake", "--uri", lake.uri().toString()).succeeded();

    await().until(() -> listed("lake").path("tables").asInt() == 1);
    assertThat(listed("lake").path("problem").isNull()).isTrue();
  }

  @Test
  void loadThatEndsAfterTheRemovalLeavesNoTableBehind() {
    SmallFileTables.create(inLake, name("orders"), 1);
    addLake("lake", Map.of());
    CompletableFuture<Boolean> release = gateway.hold();
    server.node().refresher().refreshSoon(TableName.of("lake", name("orders")));
    await().until(() -> gateway.held() > 0);

    sinter("catalog", "remove", "lake").succeeded();
    release.complete(true);

    await().until(server.node().refresher()::isIdle);
    await().until(() -> server.node().statuses().names().isEmpty());
  }

  /** It passes its test, and then leaves the config request of Sinter's own client unanswered. */
  private void addSilentLake() {
    AtomicBoolean tested = new AtomicBoolean();
    gateway.script =
        request -> {
          if (request.path().endsWith("/config") && tested.getAndSet(true)) {
            gateway.hold().join();
          }
          return request.pass();
        };
    Object passing = gateway.script;
    add("lake", gateway.uri(), Map.of()).expect(201);
    await().until(() -> !passing.equals(gateway.script));
  }
}
