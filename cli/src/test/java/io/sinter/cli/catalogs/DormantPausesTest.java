package io.sinter.cli.catalogs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.store.Pause;
import io.sinter.cluster.store.PauseStore;
import io.sinter.testing.SmallFileTables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Phaser;
import org.apache.iceberg.catalog.Namespace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DormantPausesTest extends AddedCatalogFixture {
  @AfterEach
  void liftAll() {
    PauseStore pauses = server.node().store().pauses();
    pauses.all().forEach(pause -> pauses.resume(pause.scope()));
  }

  @Test
  void pausesOfARemovedCatalogRestUntilItIsAddedAgain() {
    SmallFileTables.create(inLake, name("orders"), 12);
    addLake("lake", Map.of());
    sinter("pause", "--catalog", "lake").succeeded();
    sinter("pause", "--catalog", "lake", "--namespace", namespace).succeeded();
    sinter("pause", "--catalog", "lake", "--table", namespace + ".orders").succeeded();

    sinter("catalog", "remove", "lake").succeeded();
    assertThat(pauses("pauses")).isEmpty();
    assertThat(pauses("dormant")).hasSize(3);
    assertThat(admin.metric("sinter_pauses")).isEqualTo("0.0");
    assertThat(sinter("status").succeeded().out()).doesNotContain("is paused");
    assertThat(sinter("catalog", "list").succeeded().out()).contains("lake: dormant");
    assertThat(sinter("resume", "--catalog", "lake", "--namespace", namespace).succeeded().out())
        .contains("Resumed.");
    sinter("resume", "--catalog", "laek").refused(Exit.NOT_FOUND, "laek");
    sinter("pause", "--catalog", "lake").refused(Exit.NOT_FOUND, "lake");

    assertThat(addLake("lake", Map.of()).at("/test/warnings").toString())
        .contains("An earlier pause applies");
    assertThat(pauses("pauses")).hasSize(2);
    assertThat(pauses("dormant")).isEmpty();
  }

  @Test
  void pauseOfATableIsShownAndLiftedUnderItsCatalogsNewName() {
    SmallFileTables.create(inLake, name("orders"), 1);
    addLake("lake", Map.of());
    sinter("pause", "--catalog", "lake", "--table", namespace + ".orders").succeeded();
    sinter("catalog", "remove", "lake").succeeded();
    addLake("pond", Map.of());

    await().until(() -> pauses("pauses").findValuesAsText("catalog"), List.of("pond")::equals);
    sinter("resume", "--catalog", "pond", "--table", namespace + ".orders").succeeded();
    assertThat(server.node().store().pauses().all()).isEmpty();
  }

  @Test
  void catalogThatComesBackUnderAnotherNameIsToldWhichPausesStayBehind() {
    addLake("lake", Map.of());
    sinter("pause", "--catalog", "lake", "--deletes").succeeded();
    sinter("catalog", "remove", "lake").succeeded();

    assertThat(addLake("pond", Map.of()).at("/test/warnings").toString())
        .contains("Catalog lake is gone", "Deleting files of catalog lake");
  }

  @Test
  void uuidAloneLiftsNothingSinceChangesCouldNotNameTheTable() {
    String uuid = create("orders", 1).uuid().toString();
    sinter("pause", "--table", namespace + ".orders").succeeded();

    admin.post("/api/v1/resume", Map.of("table-uuid", uuid)).refused(400, "name");
  }

  @Test
  void resumingATableLeavesThePauseOfOneThatHadItsName() {
    String renamed = create("orders", 1).uuid().toString();
    sinter("pause", "--table", namespace + ".orders").succeeded();
    client.renameTable(name("orders"), name("archive"));
    create("orders", 2);
    sinter("pause", "--table", namespace + ".orders").succeeded();
    await()
        .until(
            () -> pauses("pauses").findValuesAsText("name"), List.of("archive", "orders")::equals);

    sinter("resume", "--table", namespace + ".orders").succeeded();

    assertThat(pauses("pauses").findValuesAsText("table-uuid")).containsExactly(renamed);
  }

  @Test
  void pausesOfWhatIsDroppedRestAndCanBeLifted() {
    create("orders", 1);
    sinter("pause", "--table", namespace + ".orders").succeeded();
    sinter("pause", "--namespace", namespace).succeeded();
    client.dropTable(name("orders"));
    client.dropNamespace(Namespace.of(namespace));

    await().until(() -> pauses("dormant").size() == 2);
    assertThat(admin.get("/api/v1/overview").path("pauses")).isEmpty();
    sinter("resume", "--table", namespace + ".orders").succeeded();
    sinter("resume", "--namespace", namespace).succeeded();
    assertThat(server.node().store().pauses().all()).isEmpty();
  }

  @Test
  void pausesOfWhatPollingHasNotSeenAreInForce() {
    addLake("lake", Map.of());
    SmallFileTables.create(inLake, name("orders"), 1);
    sinter("pause", "--catalog", "lake", "--table", namespace + ".orders").succeeded();
    sinter("pause", "--catalog", "lake", "--namespace", namespace).succeeded();

    assertThat(pauses("pauses")).hasSize(2);
  }

  @Test
  void slowCatalogIsAskedAboutAllItsPausesAtOnce() {
    addLake("lake", Map.of());
    for (int index = 0; index < 4; index++) {
      Pause.Scope dropped = new Pause.Scope("lake", List.of("gone" + index), null, null, false);
      server.node().store().pauses().pause(dropped, null);
    }
    Phaser together = new Phaser(4);
    gateway.script =
        request -> {
          if (request.path().contains("gone")) {
            together.arriveAndAwaitAdvance();
          }
          return request.pass();
        };

    try {
      await().until(() -> pauses("dormant").size() == 4);
    } finally {
      together.forceTermination();
    }
  }

  @Test
  void pauseOfACatalogThatLeftTheConfigurationCanBeLifted(@TempDir Path home) throws IOException {
    var entry = new MultiCatalogServer.Entry(lake.uri().toString(), Map.of(), Map.of());
    Map<String, String> scope = Map.of("catalog", "lake");
    try (MultiCatalogServer with = new MultiCatalogServer(home, Map.of("lake", entry), Map.of())) {
      with.admin.post("/api/v1/pause", scope).expect(200);
    }
    try (MultiCatalogServer without = new MultiCatalogServer(home, Map.of(), Map.of())) {
      assertThat(without.admin.get("/api/v1/pauses").path("pauses")).isEmpty();
      assertThat(
              without.admin.post("/api/v1/resume", scope).expect(200).path("changed").asBoolean())
          .isTrue();
    }
  }

  private JsonNode pauses(String kind) {
    return admin.get("/api/v1/pauses").path(kind);
  }
}
