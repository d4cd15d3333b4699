package io.sinter.cli.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.Locator;
import io.sinter.cli.TestAdminClient;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.Run;
import io.sinter.engine.api.RunType;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableWriter;
import java.time.LocalDate;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One figure for one thing, in the console and on the command line. */
@Tag("slow")
class FiguresIT extends ConsoleFixture {
  @BeforeEach
  void signIn() {
    tab.signIn(server.adminToken());
  }

  @Test
  void deletedRowsAreNotCountedAndFullLosesNone() {
    Table table = create("orders", 0, "sinter.publish.max-wait", "0s");
    TableWriter writer = new TableWriter(table).sharingDeleteFiles();
    writer.append(TableWriter.rows(0, 1000, writer::row));
    writer.append(TableWriter.rows(1000, 4000, writer::row));
    writer.delete(row -> row.id() < 1800);
    visit("orders");
    assertThat(tab.main()).containsText("2,200 rows, without 1,800 deleted");
    assertThat(health("orders")).contains("It has 2200 rows.");

    admin.ended(admin.start(name("orders"), "full"));
    tab.page.reload();
    assertThat(tab.main()).containsText(Pattern.compile("2,200 rows(?!,)"));

    table.refresh();
    writer.deleteKeys(TableWriter.rows(3000, 3010, writer::row), "id");
    tab.page.reload();
    assertThat(tab.main()).containsText("At most 2,200 rows");
    assertThat(health("orders")).contains("It has at most 2200 rows.");
  }

  @Test
  void savingsStillAddUpToTheOverviewAfterATableIsDropped() {
    create("kept", 3);
    create("dropped", 8);
    admin.ended(admin.start(name("kept"), "full"));
    admin.ended(admin.start(name("dropped"), "full"));
    client.dropTable(name("dropped"), false);
    await().until(() -> !admin.get("/api/v1/tables").toString().contains("\"dropped\""));

    JsonNode totals = admin.get("/api/v1/savings").at("/totals/measured");
    JsonNode overview = admin.get("/api/v1/overview").path("savings");
    assertThat(totals.path("bytes-rewritten")).isEqualTo(overview.path("bytes-rewritten"));
    assertThat(totals.path("bytes-saved")).isEqualTo(overview.path("bytes-saved"));
    tab.visit("/savings");
    assertThat(tab.rows().last()).containsText(Pattern.compile("no longer listed\\D*7"));
    long dataFiles = totals.path("data-files-removed").asLong();
    assertThat(tab.section("Measured savings")).containsText("Data files removed" + dataFiles);

    assertThat(sinter("stats", "--by", "table").out()).containsPattern("no longer listed +7 ");
    assertThat(
            sinter("stats", "--csv")
                .out()
                .lines()
                .skip(1)
                .mapToLong(line -> Long.parseLong(line.split(",")[3]))
                .sum())
        .isEqualTo(dataFiles);
    JsonNode own = admin.get("/api/v1/savings?catalog=default&namespace=" + namespace);
    assertThat(own.at("/totals/measured/data-files-removed").asLong()).isEqualTo(2);
  }

  @Test
  void catalogsAndTablesCountTheSameTablesBetweenPolls() {
    create("orders", 1);
    String tables = admin.get("/api/v1/tables").path("total").asText();
    tab.visit("/catalogs");
    assertThat(tab.row("default").locator("td.number")).hasText(tables);
  }

  @Test
  void progressOfOneGroupGrowsOnScreen() {
    create("orders", 1);
    Run run = occupy("orders");
    long bytes = 200_500;
    tab.visit("/runs/" + run.id());
    Locator progress = tab.page.getByLabel("Progress");

    server.node().store().runs().renewLease(run, new Run.Progress(1, 0, bytes, bytes / 4));
    assertThat(progress).hasAttribute("aria-valuenow", "25");
    server.node().store().runs().renewLease(run, new Run.Progress(1, 0, bytes, bytes / 4 * 3));
    assertThat(progress).hasAttribute("aria-valuenow", "75");
    assertThat(progress).hasText("0 of 1 group, 146.9KB of 195.8KB");
  }

  @Test
  void sizesAreRoundedAsInTheSentencesOfTheServer() {
    assertThat(tab.page.evaluate("import('/console/core/format.js').then((f) => f.size(200500))"))
        .isEqualTo("195.8KB");
  }

  @Test
  void tagOnARecentSnapshotIsNotSaidToKeepNone() {
    Table table = create("orders", 1);
    table.manageSnapshots().createTag("v1", table.currentSnapshot().snapshotId()).commit();
    SmallFileTables.append(table, 1);
    tab.visit("/tables/default/" + namespace + "/orders?tab=snapshots");
    String sentence = "The tag v1 keeps only what would not expire yet anyway.";
    assertThat(tab.main()).containsText(sentence);
    assertThat(sinter("snapshots", "--table", namespace + ".orders").out()).contains(sentence);
  }

  @Test
  void retentionRunIsShownByItsRowsInTheWordsOfTheCommandLine() {
    Schema schema = new Schema(Types.NestedField.required(1, "day", Types.DateType.get()));
    client.createNamespace(Namespace.of(namespace));
    TableWriter writer = new TableWriter(client.createTable(name("events"), schema));
    writer.append(
        TableWriter.rows(0, 5, day -> writer.row(LocalDate.of(day < 3 ? 2001 : 2999, 1, 1))));
    String table = namespace + ".events";
    assertThat(
            sinter("retention", "--table", table, "--column", "day", "--keep", "9d", "--force")
                .out())
        .contains("Removed 3 rows.");

    tab.visit("/tables/default/" + namespace + "/events?tab=runs");
    assertThat(tab.rows().first()).containsText("Removed 3 rows.");
    tab.link("View Log").click();
    assertThat(tab.section("Details")).containsText("Removed 3 rows.");
  }

  @Test
  void progressIsShownInWhatTheJobWorksOn() {
    for (Map.Entry<String, String> job :
        Map.of(
                "full", "0 of 3 groups, 1MB of 4MB",
                "undo", "0 of 3 files, 1MB of 4MB",
                "statistics", "1MB of 4MB read")
            .entrySet()) {
      Table table = create(job.getKey(), 1);
      Run run =
          server
              .node()
              .store()
              .runs()
              .create(
                  TableName.of("default", name(job.getKey())),
                  TableId.of("default", table),
                  RunType.named(job.getKey()),
                  Run.Trigger.MANUAL,
                  Map.of(),
                  "process:elsewhere:1");
      server.node().store().runs().renewLease(run, new Run.Progress(3, 0, 4 << 20, 1 << 20));
      tab.visit("/runs/" + run.id());
      assertThat(tab.page.getByLabel("Progress")).hasText(job.getValue());
      assertThat(sinter("status").out()).contains(job.getValue());
    }
  }

  @Test
  void partitionValuesAreShownAsTheyAre() {
    Schema schema = new Schema(Types.NestedField.required(1, "city", Types.StringType.get()));
    client.createNamespace(Namespace.of(namespace));
    PartitionSpec spec = PartitionSpec.builderFor(schema).identity("city").build();
    Table table =
        client.createTable(
            name("shops"),
            schema,
            spec,
            Map.of("sinter.enabled", "true", "sinter.lite.on-commit", "false"));
    TableWriter writer = new TableWriter(table);
    for (int file = 0; file < 12; file++) {
      writer.append(writer.row("A+B 100%: <b>"));
    }
    String shown = "city=A+B 100%: <b>";
    visit("shops");
    assertThat(tab.section("Worst partitions")).containsText(shown);
    tab.visit("/candidates?catalog=default&namespace=" + namespace);
    assertThat(tab.main()).containsText(shown);

    assertThat(health("shops")).contains(shown);
    assertThat(sinter("candidates", "--namespace", namespace).out()).contains(shown);
    assertThat(sinter("compact", "--table", namespace + ".shops", "--type", "full").out())
        .contains(shown);
    assertThat(
            admin
                .get(TestAdminClient.table(name("shops")))
                .at("/worst-partitions/0/partition")
                .asText())
        .isEqualTo("city=A%2BB+100%25%3A+%3Cb%3E");
  }

  private void visit(String table) {
    tab.visit("/tables/default/" + namespace + "/" + table);
  }

  private String health(String table) {
    return sinter("health", "--table", namespace + "." + table).succeeded().out();
  }
}
