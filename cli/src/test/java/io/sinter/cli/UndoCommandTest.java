package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.store.ReceiptStore;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code sinter undo} and its routes, with a server and without one. */
@Tag("slow")
class UndoCommandTest extends ServerFixture {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void retentionIsUndoneAndStaysPausedUntilItIsResumed(boolean standalone) {
    Table table = CleanupTable.create(client, namespace);
    String name = " --table " + namespace + ".events";
    String retention = "retention --column day --keep 30d --force" + name;
    JsonNode run = command(standalone, retention + " -o json").json();
    String undo = "undo " + run.path("id").asText();
    assertThat(Rows.ids(table)).containsExactly(0L, 1L);
    assertThat(run.path("snapshots"))
        .extracting(JsonNode::asLong)
        .containsExactly(table.currentSnapshot().snapshotId());

    assertThat(command(standalone, undo).succeeded().out())
        .contains("restoring 2 rows", "pause retention", "nothing was changed");
    assertThat(Rows.ids(table)).containsExactly(0L, 1L);
    String report = command(standalone, undo + " --force").succeeded().out();
    assertThat(Rows.ids(table)).containsExactly(0L, 1L, 2L, 3L);
    assertThat(report)
        .contains("Restored 2 rows", "Snapshot: " + table.currentSnapshot().snapshotId());

    assertThat(command(standalone, undo + " --force").succeeded().out()).contains("already");
    assertThat(command(standalone, retention).succeeded().out())
        .contains("skipped", "(only retention) is paused", run.path("id").asText());
    assertThat(command(standalone, "compact --type full --force" + name).succeeded().out())
        .contains("success");
    assertThat(Rows.ids(table)).hasSize(4);
    command(standalone, "pause" + name).succeeded();
    assertThat(command(standalone, "resume" + name).out()).contains("Resumed", "only retention");
    assertThat(command(standalone, "resume --job full" + name).out()).contains("No pause");
    command(standalone, "resume --job retention" + name).succeeded();
    command(standalone, retention).succeeded();
    assertThat(Rows.ids(table)).containsExactly(0L, 1L);

    command(standalone, "undo nothing").refused(Exit.NOT_FOUND, "nothing");
  }

  @Test
  void retentionIsFinalOnceAPersonHasAskedForAnErasure() {
    Table table = CleanupTable.create(client, namespace);
    String name = " --force -o json --table " + namespace + ".events";
    command(false, "erase" + name).succeeded();
    JsonNode run = command(false, "retention --column day --keep 30d" + name).json();
    String undo = "undo --despite-deletes " + run.path("id").asText();
    command(false, undo).succeeded();

    command(false, "erase" + name).succeeded();
    CommandResult refused = command(false, undo + " --force");
    assertThat(refused.out()).contains("meant for erasure");
    assertThat(refused.exit()).isEqualTo(Exit.FAILED.code());
    assertThat(Rows.ids(table)).containsExactly(0L, 1L);
  }

  @Test
  void compactionWhoseReceiptHasLapsedIsNamedAndUndoneAfterARename() {
    Table table = create("orders", 3, "sinter.publish.row-map-age", "1s");
    String run = admin.start(name("orders"), "full");
    admin.ended(run);
    table.refresh();
    String snapshot = String.valueOf(table.currentSnapshot().snapshotId());
    ReceiptStore receipts = server.node().store().receipts();
    await()
        .until(
            () -> {
              receipts.dueToExpire().forEach(receipts::expire);
              return !receipts.anyLive(TableId.of("default", table));
            });
    assertThat(sinter("history").succeeded().out()).contains(snapshot);
    assertThat(sinter("history", run).succeeded().out()).contains("Snapshot: " + snapshot);

    client.renameTable(name("orders"), name("renamed"));
    create("orders", 1);
    assertThat(sinter("undo", run, "--force").out())
        .contains("has no run " + run + " on this table");
    sinter("undo", run, "--table", namespace + ".renamed", "--force").succeeded();
    assertThat(TableFiles.data(client.loadTable(name("renamed")))).hasSize(3);
  }

  @Test
  void liteOnEveryCommitLeavesTheRestoredFilesAloneAndSaysWhy() {
    Table table = create("orders", 3);
    String run = admin.start(name("orders"), "lite");
    admin.ended(run);
    assertThat(admin.ended(undo("orders", run)).path("status").asText()).isEqualTo("success");
    table
        .updateProperties()
        .set("sinter.enabled", "true")
        .set("sinter.lite.min-files", "1")
        .set("sinter.lite.min-interval", "0s")
        .commit();

    assertThat(admin.get("/api/v1/pauses").path("pauses"))
        .filteredOn(pause -> pause.path("reason").asText().contains(run))
        .extracting(pause -> pause.path("jobs").toString())
        .containsExactly("[\"lite\",\"medium\",\"full\"]");
    assertThat(sinter("explain", "--table", namespace + ".orders").succeeded().out())
        .contains("undo run " + run);
    assertThat(TableFiles.data(table)).hasSize(3);
    sinter("resume", "--table", namespace + ".orders").succeeded();
    await().until(() -> TableFiles.data(table).size() == 1);
  }

  @ParameterizedTest
  @CsvSource({"2,full", "3,full", "2,retention"})
  void busyWriterNeverFailsAndKeepsItsChanges(int version, String type) {
    CleanupTable.create(client, namespace)
        .updateProperties()
        .set("format-version", String.valueOf(version))
        .set("commit.retry.num-retries", "0")
        .set("sinter.publish.max-hold", "1m")
        .set("sinter.retention.column", "day")
        .set("sinter.retention.keep", "30d")
        .commit();
    Table table = client.loadTable(name("events"));
    TableWriter writer = new TableWriter(table);
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    writer.append(TableWriter.rows(4, 2000, id -> writer.row(id, today)));
    String run = admin.start(name("events"), type);
    admin.ended(run);
    Set<Long> model =
        LongStream.range(0, 2000).boxed().collect(Collectors.toCollection(TreeSet::new));

    String undo = null;
    for (long id = 4;
        undo == null || !admin.get("/api/v1/runs/" + undo).hasNonNull("ended-at");
        id += 2) {
      long target = id;
      table.refresh();
      writer.upsert(List.of(writer.row(id, today), writer.row(-id, today)), "id");
      model.addAll(List.of(id, -id));
      if (type.equals("full")) {
        writer.stageDelete(row -> row.id() == target + 1).set("app-id", "job").commit();
      } else {
        writer.deleteKeys(List.of(writer.row(id + 1, today)), "id");
      }
      model.remove(id + 1);
      undo = undo == null ? undo("events", run) : undo;
    }

    JsonNode ended = admin.ended(undo);
    assertThat(ended.path("status").asText()).as(ended.toString()).isEqualTo("success");
    assertThat(Rows.ids(table)).containsExactlyElementsOf(model);
  }

  private String undo(String table, String run) {
    return admin
        .post(
            TestAdminClient.table(name(table)) + "/runs",
            Map.of("type", "undo", "settings", Map.of("undo.run", run)))
        .expect(202)
        .path("id")
        .asText();
  }

  private CommandResult command(boolean standalone, String line) {
    String alone = " --data-dir " + folder.resolve("alone") + " --catalog-uri " + upstream.uri();
    return sinter((standalone ? line + alone : line).split(" "));
  }
}
