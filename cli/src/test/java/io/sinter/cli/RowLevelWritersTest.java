package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.cluster.catalog.TableName;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Row-level writers whose commits do not look like those of an ordinary UPDATE. */
@Tag("slow")
class RowLevelWritersTest extends ServerFixture {
  /**
   * DuckDB sends even one table's commit to {@code transactions/commit}, names no application,
   * sends no reports, and fetches a token in each process.
   */
  @Test
  void rewritePiggybacksOnATransactionOfOneTableWhateverItsToken() {
    Table table = maintained();
    deleteAsDuckDb(0);

    String run = startWaitingRun("full");
    deleteAsDuckDb(1);
    // It would go on to the deletes that it has carried over.
    admin.send("POST", "/api/v1/runs/" + run + "/cancel", "");

    assertThat(admin.describe(name("orders")).at("/protection/rides").asInt()).isOne();
    assertThat(Rows.ids(table)).containsExactly(2L, 3L);
    assertThat(table.currentSnapshot().operation()).isEqualTo("replace");
  }

  @Test
  void rewritePiggybacksOnAMergeThatOnlyInsertsAndOnAStatementThatChangesNothing() {
    Table table = maintained();
    TableWriter writer = new TableWriter(table);
    writer.stageDelete(row -> row.id() == 0).set("app-id", "job").commit();

    assertSucceedsAfter("manifests", () -> table.newRowDelta().set("app-id", "job").commit());
    assertSucceedsAfter(
        "full",
        () ->
            table
                .newRowDelta()
                .addRows(writer.files().data(List.of(writer.row(4L))).get(0))
                .set("app-id", "job")
                .set("spark.merge-into.num-target-rows-inserted", "1")
                .commit());

    assertThat(admin.describe(name("orders")).at("/protection/rides").asInt()).isEqualTo(2);
    assertThat(Rows.ids(table)).containsExactly(1L, 2L, 3L, 4L);
  }

  private void deleteAsDuckDb(long id) {
    Map<String, String> properties =
        Map.of("token", UUID.randomUUID().toString(), "rest-metrics-reporting-enabled", "false");
    try (RESTCatalog duckDb = ReferenceCatalog.client(server.catalogUri(), properties)) {
      Table table = duckDb.loadTable(name("orders"));
      var delete = new TableWriter(table).stageDelete(row -> row.id() == id).apply();
      TableMetadata base = ((HasTableOperations) table).operations().current();
      TableMetadata after = TableMetadata.buildFrom(base).setBranchSnapshot(delete, "main").build();
      duckDb.commitTransaction(TableCommit.create(name("orders"), base, after));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Table maintained() {
    Table table =
        create(
            "orders",
            3,
            "sinter.enabled",
            "true",
            "sinter.lite.on-commit",
            "false",
            "sinter.publish.max-hold",
            "1m");
    TableName name = TableName.of("default", name("orders"));
    await().until(() -> server.node().statuses().maintained(name).isPresent());
    SmallFileTables.append(table, 1);
    return table;
  }

  private void assertSucceedsAfter(String job, Runnable statement) {
    String run = startWaitingRun(job);
    statement.run();
    assertThat(admin.ended(run).path("status").asText()).isEqualTo("success");
  }

  private String startWaitingRun(String job) {
    String run = admin.start(name("orders"), job);
    await()
        .until(
            () ->
                admin.get("/api/v1/runs/" + run + "/log").toString().contains("row-level writer"));
    return run;
  }
}
