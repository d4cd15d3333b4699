package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.discovery.CatalogPoller;
import io.sinter.cluster.discovery.TableStatus;
import io.sinter.cluster.store.Run;
import io.sinter.engine.api.RunType;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RefreshTest extends NodeFixture {
  @Test
  void pollingFindsExistingTablesAndFollowsChangesRoundTheProxy() {
    Table orders = create("orders", 3);
    create("gone", 0);
    client.createNamespace(Namespace.of("deep"));
    SmallFileTables.create(client, TableIdentifier.of("deep", "down", "events"), 1);
    node.start();
    await()
        .untilAsserted(
            () ->
                assertThat(dataFiles())
                    .isEqualTo(
                        Map.of("sales.orders", 3L, "sales.gone", 0L, "deep.down.events", 1L)));
    await().until(() -> node.poller().lastRound(CATALOG).isPresent());

    SmallFileTables.append(orders, 2);
    client.dropTable(name("gone").identifier(), false);
    clock.advance(Duration.ofMinutes(1));

    await()
        .untilAsserted(
            () ->
                assertThat(dataFiles())
                    .isEqualTo(Map.of("sales.orders", 5L, "deep.down.events", 1L)));
    assertThat(node.tables().status(name("orders")).loaded().lastCommitTime())
        .isEqualTo(Instant.ofEpochMilli(orders.currentSnapshot().timestampMillis()));
    assertThat(runs(orders)).as("a table that is not enabled is only watched").isEmpty();
  }

  @Test
  void healthFollowsABurstOfCommitsWithoutAPoll() {
    Table orders = create("orders", 1);
    assertThat(node.tables().status(name("orders")).health().score().score()).isEqualTo(100);

    for (int i = 0; i < 5; i++) {
      SmallFileTables.append(orders, 2);
      node.refresher().refreshSoon(name("orders"));
    }

    await().untilAsserted(() -> assertThat(dataFiles()).containsEntry("sales.orders", 11L));
    assertThat(node.tables().status(name("orders")).health().score().score()).isLessThan(80);
  }

  @Test
  void namespacePropertiesEnableItsTablesUnlessTheySayOtherwise() {
    create("orders", 0);
    create("frozen", 0, "sinter.enabled", "FALSE");
    poll();
    assertThat(node.tables().status(name("orders")).enabled()).isFalse();

    client.setProperties(Namespace.of("sales"), new HashMap<>(Map.of("sinter.enabled", "true")));
    node.refresher().onNamespaceChanged(CATALOG, List.of("sales"));

    await().until(() -> node.tables().status(name("orders")).enabled());
    assertThat(node.refresher().refresh(name("frozen")).orElseThrow().enabled()).isFalse();
  }

  @Test
  void brokenTablesSayWhyAndStopNoOther() throws IOException {
    Table noManifests = create("a_no_manifests", 2, ENABLED);
    noManifests.io().deleteFile(noManifests.currentSnapshot().manifestListLocation());
    Table noMetadata = create("b_no_metadata", 2, ENABLED);
    noMetadata.io().deleteFile(TableUtil.metadataFileLocation(noMetadata));
    Table typo = create("c_typo", 2, "sinter.enabled", "true", "sinter.lite.schedule", "hourley");
    Table noData = create("d_no_data", 2, ENABLED);
    Files.writeString(Path.of(TableFiles.data(noData).get(0).location()), "not Parquet");
    Table sound = create("e_sound", 2, ENABLED);

    poll();
    await().until(() -> node.scheduler().due().size() == 2);
    tickAfter(Duration.ZERO);

    assertThat(history(sound)).containsExactly("lite commit success");
    assertThat(history(noData)).containsExactly("lite commit failed");
    assertThat(runs(noData).get(0).reason()).contains(TableFiles.data(noData).get(0).location());
    assertThat(node.tables().status(name("a_no_manifests")).health()).isNull();
    assertThat(node.tables().status(name("a_no_manifests")).problem())
        .contains("Cannot read the table");
    assertThat(node.statuses().status(name("b_no_metadata")).orElseThrow().problem())
        .contains("metadata.json");
    assertThat(node.tables().status(name("c_typo")).problem())
        .contains("sinter.lite.schedule", "hourley");
    assertThat(runs(typo)).isEmpty();
  }

  @Test
  @Tag("slow")
  void tableThatTheCatalogIsSlowToLoadHoldsUpNoOther() throws IOException {
    // The catalog retries a metadata file that it cannot parse, for over a minute.
    Path metadata = Path.of(TableUtil.metadataFileLocation(create("a_slow", 1)));
    byte[] sound = Files.readAllBytes(metadata);
    Files.writeString(metadata, "{");
    create("b_quick", 2);

    node.poller().poll();

    await().untilAsserted(() -> assertThat(dataFiles()).containsEntry("sales.b_quick", 2L));
    await()
        .untilAsserted(
            () ->
                assertThat(node.statuses().status(name("a_slow")).map(TableStatus::problem))
                    .hasValue("It is still being read."));
    Files.write(metadata, sound);
    await().untilAsserted(() -> assertThat(dataFiles()).containsEntry("sales.a_slow", 1L));
  }

  @Test
  void catalogThatHangsHoldsUpNoOther() throws IOException {
    create("orders", 1);
    try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      catalogs.add(
          CatalogSettings.of("asleep", URI.create("http://127.0.0.1:" + silent.getLocalPort())),
          properties -> {});

      poll();

      assertThat(dataFiles()).containsOnlyKeys("sales.orders");
      assertThat(node.poller().lastRound("asleep")).isEmpty();
    }
    await()
        .untilAsserted(
            () ->
                assertThat(
                        node.poller()
                            .lastRound("asleep")
                            .map(CatalogPoller.Round::problem)
                            .orElse(""))
                    .contains("Cannot connect to catalog asleep"));
  }

  @Test
  void renameKeepsHistoryAndANewTableOfTheOldNameHasNone() {
    create("orders", 2);
    Run run = ended(trigger("orders", RunType.LITE));

    client.renameTable(name("orders").identifier(), name("archive").identifier());
    node.refresher().onRenamed(name("orders"), name("archive"));
    create("orders", 0);
    poll();

    assertThat(store.runs().of(node.tables().status(name("archive")).id().orElseThrow(), 10))
        .containsExactly(run);
    assertThat(store.runs().of(node.tables().status(name("orders")).id().orElseThrow(), 10))
        .isEmpty();
    assertThat(node.tables().status(name("archive")).problem()).isNull();
  }

  @Test
  void renamedTableIsNoTwinOfTheOneThatTookItsName() {
    create("orders", 2);
    poll();
    client.renameTable(name("orders").identifier(), name("archive").identifier());
    create("orders", 0);

    assertThat(node.tables().status(name("archive")).problem()).isNull();
  }

  @Test
  void twoNamesWithOneUuidStopMaintenanceUntilOneIsDropped() {
    Table orders = create("orders", 2, ENABLED);
    client.registerTable(name("copy").identifier(), TableUtil.metadataFileLocation(orders));
    poll();
    tickAfter(Duration.ZERO);

    assertThat(runs(orders)).isEmpty();
    assertThat(node.statuses().statuses())
        .hasSize(2)
        .allSatisfy(
            table ->
                assertThat(table.problem())
                    .contains("sales.copy and sales.orders have the same UUID"));
    Run forced = ended(trigger("copy", RunType.FULL));
    assertThat(forced.status()).isEqualTo(Run.Status.SKIPPED);
    assertThat(forced.reason()).contains("same UUID");

    client.dropTable(name("copy").identifier(), false);
    poll();
    tickAfter(Duration.ZERO);

    assertThat(history(orders)).first().isEqualTo("lite commit success");
  }

  private Map<String, Long> dataFiles() {
    return node.statuses().statuses().stream()
        .filter(table -> table.health() != null)
        .collect(
            Collectors.toMap(
                table -> table.name().toString(),
                table -> table.health().counts().files().dataFiles()));
  }
}
