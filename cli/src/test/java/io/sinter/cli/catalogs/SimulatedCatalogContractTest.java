package io.sinter.cli.catalogs;

import static io.sinter.cli.catalogs.MultiCatalogServer.ENGINE;
import static io.sinter.cli.catalogs.MultiCatalogServer.SINTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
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
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What must hold for every kind of catalog. One server stands in front of them all. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("slow")
class SimulatedCatalogContractTest {
  private static final String[] MAINTAINED = {
    "commit.retry.num-retries", "0",
    "sinter.enabled", "true",
    "sinter.lite.on-commit", "false",
    "sinter.publish.max-wait", "0s",
    "sinter.expire.older-than", "0s",
    "sinter.delete-delay", "0s",
    // Nessie's default is false, and an owner may have changed it.
    "gc.enabled", "true"
  };

  private final Map<Dialect, SimulatedCatalog> catalogs = new EnumMap<>(Dialect.class);
  private final Map<Dialect, RESTCatalog> engines = new EnumMap<>(Dialect.class);
  private MultiCatalogServer lake;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    Map<String, MultiCatalogServer.Entry> entries = new TreeMap<>();
    for (Dialect dialect : Dialect.values()) {
      SimulatedCatalog catalog =
          new SimulatedCatalog(dialect, folder.resolve(dialect.label()), null);
      catalogs.put(dialect, catalog);
      entries.put(dialect.label(), MultiCatalogServer.Entry.of(catalog, Map.of()));
      try (RESTCatalog direct =
          ReferenceCatalog.client(catalog.uri(), catalog.engineProperties(ENGINE))) {
        SmallFileTables.create(direct, name(dialect, "earlier"), 3);
      }
    }
    lake = new MultiCatalogServer(folder, entries, Map.of());
    catalogs.forEach(
        (dialect, catalog) ->
            engines.put(
                dialect,
                ReferenceCatalog.client(
                    dialect.signs() ? catalog.uri() : lake.uri(dialect.label()),
                    catalog.engineProperties(ENGINE))));
  }

  @AfterAll
  void stop() throws IOException {
    for (RESTCatalog engine : engines.values()) {
      engine.close();
    }
    lake.close();
    catalogs.values().forEach(SimulatedCatalog::close);
  }

  @ParameterizedTest
  @EnumSource
  void tablesAreFoundAndScored(Dialect dialect) {
    await()
        .untilAsserted(
            () -> {
              JsonNode list = lake.admin.get("/api/v1/tables?catalog=" + dialect.label());
              assertThat(list.path("warnings")).isEmpty();
              assertThat(list.path("tables"))
                  .anySatisfy(
                      table -> {
                        assertThat(table.path("name").asText()).isEqualTo("earlier");
                        assertThat(table.path("data-files").asInt()).isEqualTo(3);
                      });
            });
  }

  @ParameterizedTest
  @EnumSource
  void appendThatCompactionMadeStaleLandsIfItPassesThrough(Dialect dialect) throws IOException {
    TableIdentifier name = name(dialect, "appended");
    Table table = create(dialect, name);
    Runnable append = MultiCatalogServer.staleAppend(table, 4);
    assertThat(lake.run(dialect.label(), name, "full", "success").at("/added/data-files").asInt())
        .isOne();

    if (dialect.signs()) {
      assertThatThrownBy(append::run).isInstanceOf(CommitFailedException.class);
      SmallFileTables.append(table, 1);
    } else {
      append.run();
    }

    MultiCatalogServer.assertWhole(catalogs.get(dialect), name, SmallFileTables.ids(5));
    assertThat(
            lake.admin
                .get(MultiCatalogServer.path(dialect.label(), name))
                .at("/protection/commits-rebased")
                .asInt())
        .isEqualTo(dialect.signs() ? 0 : 1);
  }

  @ParameterizedTest
  @EnumSource
  void rowDeletedDuringARewriteStaysDeleted(Dialect dialect) throws IOException {
    SimulatedCatalog catalog = catalogs.get(dialect);
    TableIdentifier name = name(dialect, "deleted");
    create(dialect, name);
    try (RESTCatalog behind = catalog.reference().client()) {
      catalog.beforeNextWrite(
          SINTER, () -> new TableWriter(behind.loadTable(name)).delete(row -> row.id() == 1));
      JsonNode run = lake.run(dialect.label(), name, "full", "success");

      assertThat(
              lake.admin
                  .get("/api/v1/runs/" + run.path("id").asText() + "/log")
                  .toString()
                  .contains("shows only the newest snapshot"))
          .as("whether the work was dropped and done again")
          .isEqualTo(dialect.has(Quirk.ONE_SNAPSHOT));
    }
    MultiCatalogServer.assertWhole(catalog, name, List.of(0L, 2L, 3L));
  }

  @ParameterizedTest
  @EnumSource
  void cleanupDeletesOnlyWhatNoHistoryNeeds(Dialect dialect) throws IOException {
    TableIdentifier name = name(dialect, "cleaned");
    Table table = create(dialect, name);
    Path compacted = Path.of(Rows.located(table).get(0).position().file().location());
    Path orphan = Files.writeString(compacted.resolveSibling("orphan.parquet"), "old");
    lake.run(dialect.label(), name, "full", "success");
    for (String file : TableFiles.onDisk(table)) {
      Files.setLastModifiedTime(
          Path.of(file), FileTime.from(Instant.now().minus(Duration.ofDays(9))));
    }

    boolean hidden = dialect.has(Quirk.ONE_SNAPSHOT);
    for (String type : List.of("orphans", "expire")) {
      JsonNode run = lake.run(dialect.label(), name, type, hidden ? "skipped" : "success");
      assertThat(run.path("reason").asText().contains("shows only the newest snapshot"))
          .isEqualTo(hidden);
    }

    assertThat(Files.exists(orphan)).isEqualTo(hidden);
    MultiCatalogServer.assertWhole(catalogs.get(dialect), name, SmallFileTables.ids(4));
  }

  @ParameterizedTest
  @EnumSource
  void sintersIdentityIsNotLent(Dialect dialect) {
    SimulatedCatalog catalog = catalogs.get(dialect);
    Map<String, String> stranger = catalog.properties(ENGINE);
    // A signature is good, and is for Sinter's host.
    stranger.keySet().removeAll(Set.of("token", "credential"));

    assertThatThrownBy(() -> ReferenceCatalog.client(lake.uri(dialect.label()), stranger))
        .isInstanceOf(dialect.signs() ? ForbiddenException.class : NotAuthorizedException.class);
  }

  private Table create(Dialect dialect, TableIdentifier name) {
    return SmallFileTables.create(engines.get(dialect), name, 4, MAINTAINED);
  }

  private static TableIdentifier name(Dialect dialect, String table) {
    return dialect.has(Quirk.FLAT)
        ? TableIdentifier.of("sales", table)
        : TableIdentifier.of("sales", "north east", table);
  }
}
