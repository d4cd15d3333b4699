package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.Setting;
import io.sinter.cli.server.Server;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CleanupCommandsTest {
  @TempDir static Path folder;
  private static ReferenceCatalog upstream;
  private static RESTCatalog catalog;
  private static Server server;

  @BeforeAll
  static void start() {
    upstream = ReferenceCatalog.start(folder);
    server =
        Server.start(
            Configuration.of(
                Map.of(
                    Setting.UPSTREAM,
                    upstream.uri().toString(),
                    Setting.PORT,
                    "0",
                    Setting.ADMIN_PORT,
                    "0",
                    Setting.DATA_DIR,
                    folder.resolve("server").toString()),
                Map.of()),
            Clock.systemUTC());
    catalog = ReferenceCatalog.client(server.catalogUri(), Map.of());
  }

  @AfterAll
  static void stop() throws IOException {
    catalog.close();
    server.close();
    upstream.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"server", "alone"})
  void eachJobPreviewsUntilItIsForced(String place) throws IOException {
    Table table = CleanupTable.create(catalog, place);
    Path orphan = CleanupTable.orphan(table, "orphan");
    String name = " --table " + place + ".events";
    Set<String> before = TableFiles.onDisk(table);

    assertThat(sinter(place, "retention --column day --keep 90d" + name).succeeded().out())
        .contains("Would remove 2 rows", "Add --force");
    assertThat(
            sinter(place, "retention --column day --keep 90d --namespace " + place)
                .succeeded()
                .out())
        .containsPattern(place + ".events +2 ");
    assertThat(sinter(place, "manifests" + name).succeeded().out())
        .contains("Would merge 3 of 3 manifests");
    assertThat(sinter(place, "expire --older-than 0s -o json" + name).json().path("snapshots"))
        .hasSize(2);
    assertThat(sinter(place, "orphans" + name).succeeded().out()).contains(orphan.toString());
    assertThat(TableFiles.onDisk(table)).isEqualTo(before);
    assertThat(folder.resolve("alone"))
        .matches(data -> place.equals("server") || !Files.exists(data));

    assertThat(sinter(place, "retention --column day --keep 90d --force" + name).succeeded().out())
        .contains("Removed 2 rows.");
    assertThat(sinter(place, "manifests --force" + name).succeeded().out())
        .contains("Merged 2 manifests into 1.");
    assertThat(sinter(place, "snapshots" + name).succeeded().out())
        .containsOnlyOnce("sinter retention")
        .containsOnlyOnce("sinter manifests");
    assertThat(
            sinter(place, "expire --older-than 0s --delete-delay 0s --force" + name)
                .succeeded()
                .out())
        .contains("Expired 4 snapshots");
    assertThat(sinter(place, "orphans --delete-delay 0s --force" + name).succeeded().out())
        .contains("Deleted 1 file (3B).");

    assertThat(Rows.ids(table)).containsExactly(0L, 1L);
    assertThat(CleanupTable.strays(table)).isEmpty();
    assertThat(sinter(place, "verify" + name).succeeded().out()).contains("nothing wrong");
    String lost = TableFiles.data(table).get(0).location();
    Files.delete(Path.of(lost));
    CommandResult verify = sinter(place, "verify" + name);
    assertThat(verify.exit()).isEqualTo(1);
    assertThat(verify.out()).contains(lost + " is missing");
  }

  @Test
  void withNoServerFilesAreLeftForALaterOrphans() {
    Table table = CleanupTable.create(catalog, "cron");

    CommandResult expire =
        sinter("cron", "expire --table cron.events --older-than 0s --delete-delay 1s --force");

    assertThat(expire.succeeded().out() + expire.err())
        .contains("Deleted 0 files", "left for a later `sinter orphans --force`");
    assertThat(CleanupTable.strays(table)).hasSize(2);
    await()
        .until(
            () ->
                sinter("cron", "orphans --table cron.events --force")
                    .succeeded()
                    .out()
                    .contains("Deleted 2 files"));
    assertThat(CleanupTable.strays(table)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"server", "paused"})
  void pausesHoldUntilEachIsLifted(String place) throws IOException {
    String namespace = "held_" + place;
    Path orphan = CleanupTable.orphan(CleanupTable.create(catalog, namespace), "orphan");
    String orphans = "orphans --delete-delay 0s --force --table " + namespace + ".events";

    sinter(place, "pause --reason audit --namespace " + namespace).succeeded();
    sinter(place, "pause --deletes --table " + namespace + ".events").succeeded();
    assertThat(sinter(place, orphans).succeeded().out()).contains("skipped", "is paused", "audit");
    assertThat(sinter(place, "resume").succeeded().out())
        .contains("No pause was set", "namespace " + namespace);
    sinter(place, "resume --namespace " + namespace).succeeded();
    assertThat(sinter(place, orphans).err()).contains("No file is deleted now");
    assertThat(orphan).exists();
    assertThat(
            sinter(place, "resume -o json --deletes --table " + namespace + ".events")
                .json()
                .path("pauses"))
        .isEmpty();
    sinter(place, orphans).succeeded();

    assertThat(orphan).doesNotExist();
    assertThat(sinter(place, "pause --namespace nope").exit()).isEqualTo(5);
  }

  @Test
  void appendThatBeganBeforeCleanupCommittedStillLands() {
    Table table = CleanupTable.create(catalog, "stale");
    TableOperations operations = ((HasTableOperations) table).operations();
    TableMetadata base = operations.current();
    TableWriter writer = new TableWriter(table);
    Snapshot append =
        table
            .newFastAppend()
            .appendFile(writer.files().data(List.of(writer.row(9L))).get(0))
            .apply();

    sinter("server", "retention --table stale.events --column day --keep 90d --force").succeeded();
    sinter("server", "manifests --table stale.events --force").succeeded();
    operations.commit(
        base, TableMetadata.buildFrom(base).setBranchSnapshot(append, "main").build());

    assertThat(Rows.ids(table)).containsExactly(0L, 1L, 9L);
  }

  @Test
  void rowLevelWriteThatBeganBeforeRetentionGetsAConflict() {
    Table table = CleanupTable.create(catalog, "blind");
    TableOperations operations = ((HasTableOperations) table).operations();
    TableMetadata base = operations.current();
    DataFile young =
        TableFiles.data(table).stream()
            .min(Comparator.comparing(DataFile::dataSequenceNumber))
            .orElseThrow();
    Snapshot delete = table.newDelete().deleteFile(young).apply();

    sinter("server", "retention --table blind.events --column day --keep 90d --force").succeeded();

    assertThatThrownBy(
            () ->
                operations.commit(
                    base, TableMetadata.buildFrom(base).setBranchSnapshot(delete, "main").build()))
        .isInstanceOf(CommitFailedException.class);
    assertThat(Rows.ids(table)).containsExactly(0L, 1L);
  }

  @Test
  void statisticsOfOlderSnapshotsStayWhenTheClientIsToldToLoadOnlyRefs() throws IOException {
    Table table = CleanupTable.create(catalog, "lazy");
    Path statistics = CleanupTable.orphan(table, "first.stats");
    table
        .updateStatistics()
        .setStatistics(
            new GenericStatisticsFile(
                table.history().get(0).snapshotId(), statistics.toString(), 3, 0, List.of()))
        .commit();

    sinter(
            "lazy",
            "orphans --table lazy.events --delete-delay 0s --force --catalog-property snapshot-loading-mode=refs")
        .succeeded();

    assertThat(statistics).exists();
  }

  @Test
  void refusesWhatIsUnsafeOrMeaningless() {
    Table table = CleanupTable.create(catalog, "refused");
    Map<String, String> refusals =
        Map.of(
            "expire --retain-last 0", "Use a whole number from 1 up",
            "expire --older-than -1d", "is not a duration",
            "orphans --older-than 0s", "is not a safe age",
            "retention --column day --keep 0d", "Use 1d or more",
            "retention --column nope --keep 1d", "has no column nope",
            "retention --column id --keep 1d --epoch-unit seconds", "retention.allow-empty to true",
            "retention", "needs a column",
            "retention --namespace refused", "--namespace only previews");
    Set<String> before = TableFiles.onDisk(table);

    refusals.forEach(
        (line, message) -> {
          for (String force : List.of("", " --force")) {
            CommandResult command = sinter("server", line + " --table refused.events" + force);
            assertThat(command.exit()).as(line).isIn(1, 2);
            assertThat(command.out() + command.err()).contains(message);
          }
        });

    assertThat(TableFiles.onDisk(table)).isEqualTo(before);
  }

  @Test
  void commandWithNoServerSparesTheTableOfAnotherConfiguredCatalog(@TempDir Path elsewhere)
      throws IOException {
    Table table = SmallFileTables.create(catalog, TableIdentifier.of("beside", "own"), 12);
    try (ReferenceCatalog other = ReferenceCatalog.start(elsewhere);
        RESTCatalog client = other.client()) {
      client.createNamespace(Namespace.of("guest"));
      Table guest =
          client
              .buildTable(TableIdentifier.of("guest", "inside"), table.schema())
              .withLocation(table.location() + "/data/guest")
              .create();
      SmallFileTables.append(guest, 1);
      Path orphan = Files.writeString(Path.of(table.location(), "data", "orphan.parquet"), "stray");
      Path config =
          Files.writeString(
              elsewhere.resolve("sinter.yaml"),
              "catalogs: {other: {uri: '%s'}, same: {uri: '%s'}}"
                  .formatted(other.uri(), upstream.uri()));

      sinter(
              "beside",
              "orphans --table beside.own --force --older-than 1ms --delete-delay 0s --config "
                  + config)
          .succeeded();

      assertThat(orphan).doesNotExist();
      assertThat(TableFiles.missing(guest)).isEmpty();
    }
  }

  /** Any place but "server" is a data folder with no server. */
  private static CommandResult sinter(String place, String line) {
    List<String> args = new ArrayList<>(List.of(line.split(" ")));
    args.addAll(List.of("--data-dir", folder.resolve(place).toString()));
    if (!place.equals("server")) {
      args.addAll(List.of("--catalog-uri", upstream.uri().toString()));
    }
    return CommandResult.of(Map.of(), args.toArray(String[]::new));
  }
}
