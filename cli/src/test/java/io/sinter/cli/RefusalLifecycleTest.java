package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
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
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table with a file that cannot be rewritten, from the run that meets it until it leaves. */
class RefusalLifecycleTest {
  private static final TableIdentifier ORDERS = TableIdentifier.of("sales", "orders");

  @TempDir Path folder;

  private ReferenceCatalog upstream;
  private RESTCatalog direct;
  private DataFile bad;

  @BeforeEach
  void createTable() {
    upstream = ReferenceCatalog.start(folder);
    direct = upstream.client();
    bad = RefusedFileTables.createWithTextForADate(direct, ORDERS);
  }

  @AfterEach
  void stopCatalog() throws IOException {
    direct.close();
    upstream.close();
  }

  @Test
  @Tag("slow")
  void serverCompactsTheOthersAndRemembersTheFileUntilItLeaves() throws IOException {
    try (Server server = start()) {
      assertThat(sinter("compact", "--table", "sales.orders", "--force").out())
          .containsSubsequence("success. Removed 3 data files", bad.location());
      assertThat(TableFiles.locations(TableFiles.data(table())))
          .hasSize(2)
          .contains(bad.location());
      awaitGauges(admin(server), "1.0");
      assertExplained(admin(server));
    }
    spoilUnnoticed(bad);
    appendTwoGoodFiles();

    try (Server server = start()) {
      TestAdminClient admin = admin(server);
      awaitGauges(admin, "1.0");
      assertThat(
              admin
                  .get(TestAdminClient.table(ORDERS) + "/preview?type=full")
                  .at("/partitions/0/files"))
          .hasToString("3");
      assertThat(admin.get("/api/v1/candidates?type=full").findValuesAsText("files"))
          .containsExactly("3");

      JsonNode second = admin.ended(admin.start(ORDERS, "full"));

      assertThat(second.path("status").asText()).as(second.toString()).isEqualTo("success");
      assertThat(second.at("/removed/data-files").asInt()).isEqualTo(3);
      assertExplained(admin);

      table().newDelete().deleteFile(bad.location()).commit();
      awaitGauges(admin, "0.0");
      assertThat(sinter("explain", "--table", "sales.orders").out())
          .doesNotContainIgnoringCase("refuse");
      assertThat(Rows.ids(table())).isEqualTo(SmallFileTables.ids(5));
    }
  }

  @Test
  void commandsWithNoServerRememberItToo() throws IOException {
    assertThat(compactAlone("--force").out())
        .containsSubsequence("success. Removed 3 data files", bad.location());
    spoilUnnoticed(bad);
    appendTwoGoodFiles();

    JsonNode preview = compactAlone("-o", "json").json();
    assertThat(preview.at("/partitions/0/files").asInt()).as(preview.toString()).isEqualTo(3);
    assertThat(compactAlone("--force").out()).contains("success. Removed 3 data files");
  }

  private void assertExplained(TestAdminClient admin) {
    JsonNode refused = admin.get(TestAdminClient.table(ORDERS) + "/explain").path("refused-files");
    assertThat(refused.findValuesAsText("location")).containsExactly(bad.location());
    assertThat(refused.at("/files/0/cause").asText()).isEqualTo("type");
    assertThat(refused.at("/files/0/reason").asText()).contains("day", "date");
  }

  private static void awaitGauges(TestAdminClient admin, String value) {
    for (String series :
        new String[] {
          "sinter_table_refused_files{catalog=\"default\",table=\"sales.orders\"}",
          "sinter_catalog_refused_files{catalog=\"default\"}"
        }) {
      await().atMost(Duration.ofMinutes(1)).until(() -> admin.metric(series), value::equals);
    }
  }

  /** Its length and its time stay, so only a run that reads it again can find it damaged. */
  private static void spoilUnnoticed(DataFile file) throws IOException {
    Path path = Path.of(file.location());
    FileTime written = Files.getLastModifiedTime(path);
    Files.write(path, new byte[(int) file.fileSizeInBytes()]);
    Files.setLastModifiedTime(path, written);
  }

  private void appendTwoGoodFiles() {
    TableWriter writer = new TableWriter(table());
    writer.append(writer.row(3L, LocalDate.EPOCH));
    writer.append(writer.row(4L, LocalDate.EPOCH));
  }

  private Table table() {
    return direct.loadTable(ORDERS);
  }

  private Server start() {
    Map<Setting, String> settings = new HashMap<>(ServerFixture.onFreePorts(data()));
    settings.put(Setting.UPSTREAM, upstream.uri().toString());
    settings.put(Setting.POLL_INTERVAL, "1s");
    return Server.start(Configuration.of(settings, Map.of()), Clock.systemUTC());
  }

  private static TestAdminClient admin(Server server) {
    return new TestAdminClient(server.adminUri(), server.adminToken());
  }

  private CommandResult compactAlone(String... flags) {
    Stream<String> command =
        Stream.of(
            "compact",
            "--table",
            "sales.orders",
            "--catalog-uri",
            upstream.uri().toString(),
            "--type",
            "full");
    return sinter(Stream.concat(command, Stream.of(flags)).toArray(String[]::new));
  }

  private CommandResult sinter(String... args) {
    return CommandResult.of(Map.of("SINTER_DATA_DIR", data().toString()), args).succeeded();
  }

  private Path data() {
    return folder.resolve("data");
  }
}
