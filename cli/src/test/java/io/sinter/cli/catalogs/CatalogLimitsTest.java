package io.sinter.cli.catalogs;

import static io.sinter.cli.catalogs.MultiCatalogServer.ENGINE;
import static io.sinter.cli.catalogs.MultiCatalogServer.SINTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.StaleCommits;
import io.sinter.cluster.Node;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.Run;
import io.sinter.engine.api.RunType;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.sinter.testing.simulated.Dialect;
import io.sinter.testing.simulated.Quirk;
import io.sinter.testing.simulated.SimulatedCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("slow")
class CatalogLimitsTest {
  private static final String CATALOG = "limited";

  private SimulatedCatalog catalog;
  private MultiCatalogServer lake;
  private RESTCatalog engine;
  private RESTCatalog behind;
  private TableIdentifier name;
  private int tests;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    catalog = new SimulatedCatalog(Dialect.GRAVITINO, folder.resolve("catalog"), null);
    Map<String, String> policy =
        Map.of(
            "enabled", "true",
            "lite.min-files", "5",
            "lite.min-interval", "0s",
            "lite.schedule", "never",
            "medium.schedule", "never",
            "manifests.enabled", "false",
            "expire.older-than", "0s",
            "orphans.max-share", "100%",
            "delete-delay", "0s");
    lake =
        new MultiCatalogServer(
            folder,
            Map.of(
                CATALOG,
                new MultiCatalogServer.Entry(
                    catalog.uri().toString(), catalog.properties(SINTER), policy)),
            Map.of());
    engine = ReferenceCatalog.client(lake.uri(CATALOG), catalog.properties(ENGINE));
    behind = catalog.reference().client();
  }

  @BeforeEach
  void nextTable() {
    name = TableIdentifier.of("sales", "t" + ++tests);
  }

  @AfterEach
  void dropTable() {
    catalog.reset();
    engine.dropTable(name, false);
  }

  @AfterAll
  void stop() throws IOException {
    engine.close();
    behind.close();
    lake.close();
    catalog.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 403, 405, 422, 501})
  void readOnlyCatalogIsAskedOnceAndSaysWhy(int status) throws IOException {
    catalog.makeReadOnly(SINTER, status);
    Table table = SmallFileTables.create(engine, name, 8);
    await().until(() -> !limits().isEmpty());

    assertThat(limits().at("/0/reason").asText())
        .contains("does not let Sinter commit", "read-only");
    assertThat(writes()).isEqualTo(status == 400 ? 3 : 1);
    assertThat(TableFiles.onDisk(table)).noneMatch(file -> file.contains("sinter"));

    lake.ahead.updateAndGet(time -> time.plusHours(2));
    commitAndSchedule(table);
    assertThat(runs(table)).extracting(Run::status).containsExactly(Run.Status.FAILED);

    catalog.reset();
    lake.run(CATALOG, name, "lite", "success");
    assertThat(limits()).isEmpty();
    MultiCatalogServer.assertWhole(catalog, name, SmallFileTables.ids(9));
  }

  @Test
  void refusalIsPutToTheTestAgainAfterADay() {
    catalog.makeReadOnly(SINTER, 403);
    Table table = SmallFileTables.create(engine, name, 8);
    await().until(() -> !limits().isEmpty());
    catalog.reset();

    lake.ahead.updateAndGet(time -> time.plusHours(25));
    commitAndSchedule(table);

    await().until(() -> runs(table).get(0).status() == Run.Status.SUCCESS);
  }

  @Test
  void refusedExpiryRestsAndCompactionGoesOn() throws IOException {
    catalog.add(Quirk.NO_EXPIRY);
    Table table =
        SmallFileTables.create(
            engine,
            name,
            1,
            "sinter.expire.enabled",
            "true",
            "sinter.expire.schedule",
            "0 * * * *");
    SmallFileTables.append(table, 1);

    assertThat(lake.run(CATALOG, name, "expire", "failed").path("reason").asText())
        .contains("does not let Sinter expire snapshots", "manages snapshots itself");
    assertThat(limits().at("/0/types").toString()).isEqualTo("[\"expire\"]");

    lake.ahead.updateAndGet(time -> time.plusHours(2));
    commitAndSchedule(table);
    SmallFileTables.append(table, 5);
    await().until(() -> runs(table).get(0).status() == Run.Status.SUCCESS);
    assertThat(runs(table)).extracting(Run::type).containsExactly(RunType.LITE, RunType.EXPIRE);
    MultiCatalogServer.assertWhole(catalog, name, SmallFileTables.ids(8));
  }

  @Test
  void tableThatTakesNoPropertiesIsMaintainedByTheCatalogsPolicy() throws IOException {
    catalog.add(Quirk.NO_PROPERTIES);
    Table table = SmallFileTables.create(engine, name, 8);
    assertThatThrownBy(() -> table.updateProperties().set("sinter.enabled", "false").commit())
        .hasMessageContaining("Properties cannot be changed");

    await().until(() -> runs(table).stream().anyMatch(run -> run.status() == Run.Status.SUCCESS));
    lake.run(CATALOG, name, "expire", "success");
    MultiCatalogServer.assertWhole(catalog, name, SmallFileTables.ids(8));
  }

  @Test
  void historyThatAnyCatalogHidesIsNotTakenForOrphans() throws IOException {
    Table table = SmallFileTables.create(engine, name, 2);
    table.newDelete().deleteFromRowFilter(Expressions.lessThan("id", 1)).commit();
    for (String file : TableFiles.onDisk(table)) {
      Files.setLastModifiedTime(
          Path.of(file), FileTime.from(Instant.now().minus(Duration.ofDays(9))));
    }
    catalog.add(Quirk.ONE_SNAPSHOT);

    assertThat(lake.run(CATALOG, name, "orphans", "skipped").path("reason").asText())
        .contains("shows only the newest snapshot");
    MultiCatalogServer.assertWhole(catalog, name, List.of(1L));
  }

  @Test
  void commitThatLandedOutOfSightKeepsItsFiles() throws IOException {
    catalog.add(Quirk.ONE_SNAPSHOT);
    catalog.add(Quirk.NESSIE_PROPERTIES);
    SmallFileTables.create(engine, name, 3);
    catalog.loseNextReply(
        SINTER,
        () -> {
          Table table = behind.loadTable(name);
          table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
          SmallFileTables.append(table, 1);
        });

    lake.run(CATALOG, name, "full", "skipped");

    assertThat(behind.loadTable(name).snapshots())
        .extracting(Snapshot::operation)
        .containsExactly("append", "replace", "delete", "append");
    MultiCatalogServer.assertWhole(catalog, name, List.of(0L));
  }

  @Test
  void staleDeleteIsTranslatedThoughItsParentIsHidden() throws IOException {
    catalog.add(Quirk.ONE_SNAPSHOT);
    catalog.add(Quirk.NESSIE_PROPERTIES);
    Table table = SmallFileTables.create(engine, name, 3);
    Runnable delete =
        StaleCommits.commit(table, new TableWriter(table).stageDelete(row -> row.id() == 1));
    lake.run(CATALOG, name, "full", "success");

    delete.run();

    MultiCatalogServer.assertWhole(catalog, name, List.of(0L, 2L));
  }

  /** Returns once the scheduler has acted on all that is due. */
  private void commitAndSchedule(Table table) {
    SmallFileTables.append(table, 1);
    Node node = lake.server.node();
    node.refresher().refresh(TableName.of(CATALOG, name));
    node.scheduler().tick();
    await().until(() -> node.scheduler().due().isEmpty());
  }

  private JsonNode limits() {
    return lake.admin.get(MultiCatalogServer.path(CATALOG, name)).path("catalog-limits");
  }

  private List<Run> runs(Table table) {
    return lake.server.node().store().runs().of(TableId.of(CATALOG, table), 100);
  }

  private long writes() {
    return catalog.requests().stream()
        .filter(seen -> seen.user().equals(SINTER) && seen.method().equals("POST"))
        .count();
  }
}
