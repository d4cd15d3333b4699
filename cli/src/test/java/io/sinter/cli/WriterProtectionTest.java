package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableWriter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The commit path as clients meet it, over HTTP. */
class WriterProtectionTest extends ServerFixture {
  private static final String[] NO_RETRY = {
    "commit.retry.num-retries",
    "0",
    "sinter.enabled",
    "true",
    "sinter.lite.on-commit",
    "false",
    "sinter.publish.max-hold",
    "1m"
  };

  @Test
  void staleAppendIsRebasedAndCounted() {
    Table table = maintained("orders");
    Runnable append = StaleCommits.append(table, 4);
    assertSucceeded(admin.start(name("orders"), "full"));

    append.run();

    assertThat(table.currentSnapshot().summary()).containsEntry("total-data-files", "2");
    assertThat(Rows.ids(table)).isEqualTo(SmallFileTables.ids(5));
    assertThat(protection("orders").path("commits-rebased").asInt()).isOne();
    assertThat(admin.send("GET", "/metrics", "").body())
        .contains(
            "sinter_commits_rebased_total{catalog=\"default\",table=\""
                + namespace
                + ".orders\"} 1.0",
            "sinter_conflicts_from_maintenance_total{catalog=\"default\",table=\""
                + namespace
                + ".orders\"} 0.0",
            "sinter_commits_held_seconds_count");
  }

  @Test
  void withoutProtectionTheCatalogsConflictIsRelayedAndCounted() {
    Table table = maintained("orders");
    table.updateProperties().set("sinter.publish.protect-writers", "false").commit();
    await().until(() -> !settings("orders").orElseThrow().policy().get(PolicyKeys.PROTECT_WRITERS));
    Runnable append = StaleCommits.append(table, 4);
    assertSucceeded(admin.start(name("orders"), "full"));

    assertThatThrownBy(append::run)
        .isInstanceOf(CommitFailedException.class)
        .hasMessageContaining("branch main has changed");

    assertThat(protection("orders").path("conflicts-from-maintenance").asInt()).isOne();
  }

  @Test
  @Tag("slow")
  void rewritePiggybacksOnTheUpdaterAndNotOnTheAppender() {
    Table table = maintained("orders");
    TableWriter updater = new TableWriter(table);
    updater.delete(row -> row.id() == 0);
    RowDelta inProgress = updater.stageUpdate(row -> row.id() == 1, row -> row.setField("id", 11L));
    String run = admin.start(name("orders"), "full");
    await()
        .until(
            () ->
                admin.get("/api/v1/runs/" + run + "/log").toString().contains("row-level writer"));
    TableWriter appender = new TableWriter(client.loadTable(name("orders")));
    appender.append(appender.row(4L));

    inProgress.commit();

    assertThat(table.currentSnapshot().operation()).isEqualTo("replace");
    assertSucceeded(run);
    assertThat(Rows.ids(table)).containsExactly(2L, 3L, 4L, 11L);
    assertThat(protection("orders").path("rides").asInt()).isOne();
    assertThat(protection("orders").path("deletes-carried-over").asInt()).isOne();
  }

  @Test
  void writerIsToldOfAnExpiryThatCommitsRightAfterIt() {
    Table table = maintained("orders");
    table.updateProperties().set("sinter.expire.older-than", "0s").commit();
    TableWriter writer = new TableWriter(table);
    writer.delete(row -> row.id() == 0);
    RowDelta inProgress = writer.stageDelete(row -> row.id() == 1);
    String run = admin.start(name("orders"), "expire");
    await()
        .until(
            () ->
                admin.get("/api/v1/runs/" + run + "/log").toString().contains("row-level writer"));

    inProgress.commit();

    assertSucceeded(run);
    assertThat(protection("orders").path("rides").asInt()).isOne();
    assertThat(table.snapshots())
        .hasSizeLessThan(6)
        .containsExactlyElementsOf(client.loadTable(name("orders")).snapshots());
  }

  @Test
  void replyAfterAPiggybackCommitHasTheMetadataAfterBothAndItsETag() throws Exception {
    Table table = maintained("orders");
    TableWriter writer = new TableWriter(table);
    // Two programs send these commits, so only their application makes them one writer's.
    writer.stageDelete(row -> row.id() == 0).set("app-id", "updater").commit();
    Snapshot next = writer.stageDelete(row -> row.id() == 1).set("app-id", "updater").apply();
    TableMetadata base = ((HasTableOperations) table).operations().current();
    List<MetadataUpdate> updates =
        TableMetadata.buildFrom(base).setBranchSnapshot(next, "main").build().changes();
    String run = admin.start(name("orders"), "full");
    await()
        .until(
            () ->
                admin.get("/api/v1/runs/" + run + "/log").toString().contains("row-level writer"));
    URI uri = server.catalogUri().resolve("/v1/namespaces/" + namespace + "/tables/orders");
    String body =
        UpdateTableRequestParser.toJson(
            new UpdateTableRequest(UpdateRequirements.forUpdateTable(base, updates), updates));

    HttpResponse<String> reply =
        send(HttpRequest.newBuilder(uri).POST(HttpRequest.BodyPublishers.ofString(body)));

    HttpResponse<String> loaded = send(HttpRequest.newBuilder(URI.create(uri + "?snapshots=all")));
    JsonNode json = Json.read(reply.body(), JsonNode.class);
    assertThat(json.fieldNames()).toIterable().containsExactly("metadata-location", "metadata");
    assertThat(json.get("metadata"))
        .isEqualTo(Json.read(loaded.body(), JsonNode.class).get("metadata"));
    assertThat(json.at("/metadata/current-snapshot-id").asLong()).isNotEqualTo(next.snapshotId());
    assertThat(reply.headers().firstValue("ETag"))
        .isPresent()
        .isEqualTo(loaded.headers().firstValue("ETag"));
  }

  @Test
  void staleMultiTableCommitLands() {
    Table orders = maintained("orders");
    Table lines = maintained("lines");
    List<TableCommit> changes = new ArrayList<>();
    Map.of("orders", orders, "lines", lines)
        .forEach(
            (name, table) -> {
              BaseTransaction transaction = StaleCommits.appending(table, 4);
              changes.add(
                  TableCommit.create(
                      name(name), transaction.startMetadata(), transaction.currentMetadata()));
            });
    assertSucceeded(admin.start(name("lines"), "full"));

    client.commitTransaction(changes);

    assertThat(Rows.ids(orders)).isEqualTo(Rows.ids(lines)).isEqualTo(SmallFileTables.ids(5));
  }

  private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    HttpResponse<String> response =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .build()
            .send(
                request.header("Content-Type", "application/json").build(),
                HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response;
  }

  private Table maintained(String name) {
    Table table = create(name, 4, NO_RETRY);
    await().until(() -> settings(name).isPresent());
    return table;
  }

  private Optional<MaintainedTable> settings(String table) {
    return server.node().statuses().maintained(TableName.of("default", name(table)));
  }

  private JsonNode protection(String table) {
    return admin.describe(name(table)).path("protection");
  }

  private void assertSucceeded(String run) {
    JsonNode ended = admin.ended(run);
    assertThat(ended.path("status").asText()).as(ended.toString()).isEqualTo("success");
  }
}
