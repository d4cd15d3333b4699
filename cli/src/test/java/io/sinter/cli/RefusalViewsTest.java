package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.TableFiles;
import io.sinter.testing.outside.TestStores;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** How refusals show in the API, the commands and the metrics. */
@Tag("slow")
class RefusalViewsTest extends ServerFixture {
  private static final String PROBLEM = "its column \0id\u001b[31m holds too much";

  @Test
  void explanationNamesTheFileAndSaysWhatToDo() {
    Table orders = create("orders", 3);
    assertThat(explain().path("refused-files"))
        .hasToString("{\"count\":0,\"files\":[],\"advice\":null}");
    assertThat(explainCommand()).doesNotContainIgnoringCase("refuse");
    DataFile bad = refuse(orders, 1).get(0);

    JsonNode refused = explain().path("refused-files");

    assertThat(refused.path("count").asInt()).isEqualTo(1);
    assertThat(refused.path("files")).hasSize(1);
    assertThat(refused.at("/files/0/location").asText()).isEqualTo(bad.location());
    assertThat(refused.at("/files/0/cause").asText()).isEqualTo("value");
    assertThat(refused.at("/files/0/reason").asText())
        .isEqualTo("Cannot rewrite " + bad.location() + ": " + PROBLEM + ".");
    assertThat(admin.describe(name("orders")).path("refused-files").asInt()).isEqualTo(1);
    assertThat(explainCommand())
        .containsSubsequence(
            "Sinter refuses to rewrite 1 file. Fix the column's type or the name mapping",
            "Refused files:",
            bad.location(),
            "value: Cannot rewrite",
            "its column \\u0000id\\u001b[31m holds too much.");
  }

  @Test
  void ofManyRefusalsAllAreCountedAndAHundredNamed() {
    refuse(create("orders", 102), 101);

    JsonNode refused = explain().path("refused-files");

    assertThat(refused.path("count").asInt()).isEqualTo(101);
    assertThat(refused.findValuesAsText("location")).hasSize(100).isSorted();
    assertThat(explainCommand()).contains("Refused files, the first 100 of 101:");
    assertThat(gauge()).isEqualTo("101.0");
  }

  @Test
  void gaugeDropsWithNoRunOnceAFileLeavesOrItsRefusalLapses() {
    Table orders = create("orders", 3);
    List<DataFile> bad = refuse(orders, 2);
    explain();
    assertThat(gauge()).isEqualTo("2.0");

    orders.newDelete().deleteFile(bad.get(0)).commit();
    await().until(this::gauge, "1.0"::equals);
    orders.updateSchema().addColumn("note", Types.StringType.get()).commit();
    await().until(this::gauge, "0.0"::equals);

    assertThat(explain().at("/refused-files/count").asInt()).isZero();
    assertThat(admin.get(TestAdminClient.table(name("orders")) + "/runs").path("runs")).isEmpty();
  }

  @Test
  void storeThatFailsIsNoProblemOfTheTableAndKeepsItsCount() throws SQLException {
    refuse(create("orders", 3), 1);
    explain();

    renameInTheStore("refusals", "hidden");
    try {
      admin
          .send("GET", TestAdminClient.table(name("orders")) + "/explain", "")
          .refused(503, "The store");
      assertThat(admin.describe(name("orders")).path("problem").isNull()).isTrue();
      assertThat(gauge()).isEqualTo("1.0");
    } finally {
      renameInTheStore("hidden", "refusals");
    }
  }

  private List<DataFile> refuse(Table table, int files) {
    List<DataFile> refused = TableFiles.data(table).subList(0, files);
    RefusedFileTables.record(server, table, refused, PROBLEM);
    return refused;
  }

  private JsonNode explain() {
    return admin.get(TestAdminClient.table(name("orders")) + "/explain");
  }

  private String explainCommand() {
    return sinter("explain", "--table", namespace + ".orders").succeeded().out();
  }

  private String gauge() {
    return admin.metric(
        "sinter_table_refused_files{catalog=\"default\",table=\"" + namespace + ".orders\"}");
  }

  private void renameInTheStore(String from, String to) throws SQLException {
    try (Connection store = DriverManager.getConnection(TestStores.urlIn(folder.resolve("data")));
        Statement statement = store.createStatement()) {
      statement.execute("ALTER TABLE " + from + " RENAME TO " + to);
    }
  }
}
