package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.Setting;
import io.sinter.cli.server.Server;
import io.sinter.cli.terminal.Exit;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A command with no server, on the data folder of a server to which catalogs were added. */
@Tag("slow")
class AddedCatalogsWithNoServerTest {
  private static final String PREVIEW = "orphans --table sales.events";
  private static final String ORPHANS = PREVIEW + " --delete-delay 0s --force";
  private static final String RETENTION =
      "retention --table sales.events --column day --keep 90d --force";

  @TempDir Path folder;
  private ReferenceCatalog lake;
  private ReferenceCatalog other;
  private RESTCatalog ofLake;
  private RESTCatalog ofOther;
  private Server server;
  private Table events;
  private Path orphan;

  @BeforeEach
  void start() throws IOException {
    lake = ReferenceCatalog.start(Files.createDirectory(folder.resolve("lake")));
    other = ReferenceCatalog.start(Files.createDirectory(folder.resolve("other")));
    ofLake = lake.client();
    ofOther = other.client();
    server =
        Server.start(
            Configuration.of(ServerFixture.onFreePorts(data()), Map.of()), Clock.systemUTC());
    events = CleanupTable.create(ofLake, "sales");
    // So that one orphan is a small share of the files.
    for (int commit = 0; commit < 6; commit++) {
      events.newAppend().commit();
    }
    orphan = CleanupTable.orphan(events, "orphan");
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
    ofLake.close();
    ofOther.close();
    lake.close();
    other.close();
  }

  @Test
  void tableOfAnAddedCatalogKeepsItsFiles() throws IOException {
    Table guest = guest();
    add("other", other.uri());

    assertThat(alone(PREVIEW).succeeded().out())
        .contains(orphan.toString())
        .doesNotContain("guest/");
    alone(ORPHANS).succeeded();

    assertThat(TableFiles.missing(guest)).isEmpty();
    assertThat(orphan).doesNotExist();
  }

  @Test
  void addedCatalogWithTheCommandsNameIsStillANeighbour() throws IOException {
    Table guest = guest();
    add("other", other.uri());

    alone(ORPHANS + " --catalog other").succeeded();

    assertThat(TableFiles.missing(guest)).isEmpty();
    assertThat(orphan).doesNotExist();
  }

  @Test
  void nothingGoesWhileAnAddedCatalogCannotBeDecrypted() throws IOException {
    add("other", other.uri());
    server.close();
    Path key = data().resolve("secret-key");
    String text = Files.readString(key).strip();
    Files.delete(key);

    for (Map<String, String> environment :
        List.of(Map.<String, String>of(), Map.of("SINTER_SECRET_KEY", "wrong".repeat(8)))) {
      CommandResult refused = run(environment, ORPHANS + " --catalog-uri " + lake.uri());
      assertThat(orphan).exists();
      assertThat(refused.out() + refused.err()).contains("catalog other", "SINTER_SECRET_KEY");
    }
    assertThat(key).doesNotExist();

    run(Map.of("SINTER_SECRET_KEY", text), ORPHANS + " --catalog-uri " + lake.uri()).succeeded();
    assertThat(orphan).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " --namespace sales", " --table sales.events"})
  void ownCatalogUnderAnotherNameKeepsItsPausesAndIsNoNeighbour(String scope) {
    add("lake", lake.uri());
    String spelt = " --catalog-uri http://LOCALHOST:" + lake.uri().getPort() + "/";
    sinter("pause --deletes --catalog lake" + scope).succeeded();

    CommandResult paused = alone(ORPHANS);

    assertThat(orphan).exists();
    assertThat(paused.err()).contains("No file is deleted now");
    sinter("resume --deletes --catalog lake" + scope).succeeded();
    sinter(ORPHANS + spelt).succeeded();
    assertThat(orphan).doesNotExist();
  }

  @Test
  void pauseWithNoServerIsTheServersToo() {
    add("lake", lake.uri());

    alone("pause --namespace sales").succeeded();

    assertThat(sinter(RETENTION + " --catalog lake").out()).contains("is paused");
    assertThat(alone("resume --namespace sales").out()).contains("Resumed.");
    assertThat(server.node().store().pauses().all()).isEmpty();
  }

  @Test
  void fixedPolicyOfTheAddedCatalogHolds() {
    new TestAdminClient(server.adminUri(), server.adminToken())
        .post(
            "/api/v1/catalogs",
            Map.of(
                "name",
                "lake",
                "uri",
                lake.uri(),
                "fixed-policy",
                Map.of("orphans.older-than", "30d")))
        .expect(201);
    events.updateProperties().set("sinter.orphans.older-than", "3d").commit();

    alone(ORPHANS).succeeded();

    assertThat(orphan).exists();
  }

  @Test
  void policyOfTheAddedCatalogHolds() {
    add("lake", lake.uri(), Map.of("orphans.older-than", "30d"));

    alone(ORPHANS).succeeded();

    assertThat(orphan).exists();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " --namespace sales", " --table sales.events"})
  void pauseHoldsByAnAddressThatDoesNotShowTheCatalog(String scope) throws IOException {
    try (CommitInterceptingProxy gateway = new CommitInterceptingProxy(lake.uri())) {
      add("lake", gateway.uri());
      sinter("pause --reason lawsuit --catalog lake" + scope).succeeded();

      CommandResult refused = alone(RETENTION);

      assertThat(Rows.ids(events)).hasSize(4);
      if (scope.contains("table")) {
        assertThat(refused.out()).contains("skipped", "lawsuit");
      } else {
        refused.refused(Exit.CONFLICT, "catalog lake", "lawsuit");
      }
    }
  }

  @Test
  void pauseOfAnotherCatalogsTableOfTheSameNameStopsNothing() {
    CleanupTable.create(ofOther, "sales");
    add("other", other.uri());
    sinter("pause --catalog other").succeeded();

    alone(RETENTION).succeeded();

    assertThat(Rows.ids(events)).containsExactly(0L, 1L);
  }

  @Test
  void pauseFromBeforeTheCatalogWasAddedHoldsAndCanBeLifted() {
    alone("pause --namespace sales").succeeded();
    add("lake", lake.uri());

    alone(RETENTION).refused(Exit.CONFLICT, "is paused");
    assertThat(alone("resume --namespace sales").out()).contains("Resumed.");
    alone(RETENTION).succeeded();
  }

  @Test
  void configuredCatalogUnderAnotherNameKeepsItsPauses() throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("sinter.yaml"), "catalogs: {lake: {uri: '%s'}}".formatted(lake.uri()));
    alone("pause --deletes --catalog lake").succeeded();

    alone(ORPHANS + " --config " + config);

    assertThat(orphan).exists();
  }

  @Test
  void catalogFromTheServersFlagsIsANeighbourToo() throws IOException {
    Table guest = guest();
    restart(Map.of(Setting.UPSTREAM, other.uri().toString()));
    add("lake", lake.uri());
    server.close();

    alone(ORPHANS).succeeded();

    assertThat(TableFiles.missing(guest)).isEmpty();
    assertThat(orphan).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void fixedPolicyFromTheServersFlagsHolds(boolean throughItsPort) {
    restart(
        Map.of(
            Setting.UPSTREAM,
            lake.uri().toString(),
            Setting.FIXED_POLICY,
            "orphans.older-than=30d"));
    events.updateProperties().set("sinter.orphans.older-than", "3d").commit();

    CommandResult ran =
        sinter(ORPHANS + " --catalog-uri " + (throughItsPort ? server.catalogUri() : lake.uri()));

    assertThat(orphan).exists();
    assertThat(ran.out()).contains("No orphan is older than 30d");
  }

  @Test
  void tableOfTheEmbeddedCatalogKeepsWhatItHasImported() throws IOException {
    try (RESTCatalog embedded = ReferenceCatalog.client(server.catalogUri(), Map.of())) {
      SmallFileTables.create(embedded, TableIdentifier.of("copy", "events"), 0)
          .newAppend()
          .appendFile(
              DataFiles.builder(PartitionSpec.unpartitioned())
                  .withPath(orphan.toString())
                  .withFormat(FileFormat.PARQUET)
                  .withFileSizeInBytes(1)
                  .withRecordCount(1)
                  .build())
          .commit();
    }

    assertThat(alone(ORPHANS).err()).contains("table copy.events");
    server.close();
    assertThat(alone(ORPHANS).out()).contains("Cannot connect to catalog default (of the server");

    assertThat(orphan).exists();
  }

  @Test
  void catalogPauseHoldsThroughTheServersOwnPort() {
    add("lake", lake.uri());
    String port = " --catalog-uri " + server.catalogUri() + "/catalogs/lake";
    sinter("pause --deletes --catalog lake").succeeded();

    sinter(ORPHANS + port).succeeded();
    assertThat(orphan).exists();

    sinter("resume --deletes --catalog lake").succeeded();
    sinter(ORPHANS + port).succeeded();
    assertThat(orphan).doesNotExist();
  }

  @Test
  void tablesPauseOutlastsItsCatalogsName() {
    add("lake", lake.uri());
    sinter("pause --catalog lake --table sales.events").succeeded();
    sinter("catalog remove lake").succeeded();
    add("prod", lake.uri());

    assertThat(sinter(RETENTION + " --catalog prod").out()).contains("is paused");

    sinter("resume --catalog prod --table sales.events").succeeded();
    assertThat(server.node().store().pauses().all()).isEmpty();
  }

  @Test
  void tableOfARemovedCatalogKeepsWhatItLastNamed() throws IOException {
    Table guest = guest();
    add("other", other.uri());
    alone(PREVIEW).succeeded();
    sinter("catalog remove other").succeeded();

    alone(ORPHANS).succeeded();

    assertThat(TableFiles.missing(guest)).isEmpty();
    assertThat(orphan).doesNotExist();
  }

  @Test
  void newCredentialKeepsTheCatalogsLimits() {
    String add = "catalog add lake --uri " + lake.uri();
    sinter(add + " --fixed-policy orphans.older-than=30d --storage-roots /lake").succeeded();

    sinter(add + " --replace --property token=new").succeeded();

    assertThat(sinter("catalog list").out())
        .contains("orphans.older-than=30d", "storage root /lake");
  }

  private void restart(Map<Setting, String> flags) {
    server.close();
    Map<Setting, String> settings = new HashMap<>(ServerFixture.onFreePorts(data()));
    settings.putAll(flags);
    server = Server.start(Configuration.of(settings, Map.of()), Clock.systemUTC());
  }

  /** A table of the other catalog, with an old data file inside the folder of {@code events}. */
  private Table guest() throws IOException {
    ofOther.createNamespace(Namespace.of("guest"));
    Table model = SmallFileTables.create(ofOther, TableIdentifier.of("model", "model"), 1);
    Table guest =
        ofOther
            .buildTable(TableIdentifier.of("guest", "inside"), model.schema())
            .withProperty("write.data.path", events.location() + "/data/guest")
            .create();
    SmallFileTables.append(guest, 1);
    Files.setLastModifiedTime(
        Path.of(TableFiles.data(guest).get(0).location()),
        FileTime.from(Instant.now().minus(Duration.ofDays(9))));
    return guest;
  }

  private void add(String name, URI uri) {
    add(name, uri, Map.of());
  }

  private void add(String name, URI uri, Map<String, String> policy) {
    new TestAdminClient(server.adminUri(), server.adminToken())
        .post(
            "/api/v1/catalogs",
            Map.of(
                "name",
                name,
                "uri",
                uri,
                "properties",
                Map.of("token", "a-secret"),
                "policy",
                policy))
        .expect(201);
  }

  private Path data() {
    return folder.resolve("data");
  }

  private CommandResult alone(String line) {
    return sinter(line + " --catalog-uri " + lake.uri());
  }

  private CommandResult sinter(String line) {
    return run(Map.of(), line);
  }

  private CommandResult run(Map<String, String> environment, String line) {
    List<String> args = new ArrayList<>(List.of(line.split(" ")));
    args.addAll(List.of("--data-dir", data().toString()));
    return CommandResult.of(environment, args.toArray(String[]::new));
  }
}
