package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.sinter.testing.ValueSearch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Erasure through a server, whose store must lose the value too. */
@Tag("slow")
class ErasureCommandsTest extends ErasureFixture {

  @Test
  void confirmedPlanErasesTheValueFromTheTableAndTheStore() {
    Table table = people("people", false);
    // Its staged output has the address as a bound.
    admin.ended(admin.start(name("people"), "lite"));
    delete(table);
    assertThat(inStore()).isNotEmpty();

    assertThat(erase("people").out())
        .contains("data-files", "row-maps", "Would rewrite up to 1 file");
    assertThat(erase("people", "--force").out()).contains("snapshots", "manifests", "row-maps");
    assertThat(inTable(table)).isNotEmpty();
    String plan = erase("people", "--within", "0s", "-o", "json").json().path("plan").asText();

    assertThat(erase("people", "--plan", plan, "--force").out())
        .contains("Nothing holds deleted rows.")
        .doesNotContain("Removed");
    assertErased(table);
  }

  @Test
  void confirmedPlanLeavesWhatWasDeletedSinceItsPreview() {
    Table table = people("people", false);
    delete(table);
    JsonNode preview = erase("people", "--within", "0s", "-o", "json").json();
    new TableWriter(table).delete(row -> row.id() == 0);
    long unseen = table.currentSnapshot().snapshotId();
    Set<String> gone = TableFiles.onDisk(table);

    JsonNode run =
        erase("people", "--plan", preview.path("plan").asText(), "--force", "-o", "json").json();

    gone.removeAll(TableFiles.onDisk(table));
    assertThat(gone).isNotEmpty().isSubsetOf(preview.path("files").findValuesAsText("location"));
    assertThat(TableFiles.missing(table)).isEmpty();
    assertThat(SnapshotUtil.currentAncestorIds(table)).contains(unseen);
    assertThat(run.at("/erasure/holders").findValuesAsText("kind")).contains("snapshots");
  }

  @Test
  void deadlineAlertsOfATagAndFinishesOnceItIsDropped() {
    Table table = people("people", true);
    admin.ended(admin.start(name("people"), "lite"));
    table.refresh();
    table.manageSnapshots().createTag("audit", table.currentSnapshot().snapshotId()).commit();
    delete(table);
    String labels = "{catalog=\"default\",table=\"%s.people\"}".formatted(namespace);

    table.updateProperties().set("sinter.erase.within", "1s").commit();
    await().until(() -> explain().at("/erasure/warning").asText().contains("not enabled"));
    table
        .updateProperties()
        .set("sinter.enabled", "true")
        .set("sinter.lite.on-commit", "false")
        .commit();

    await().until(() -> explain().at("/erasure/warning").asText().contains("tag audit"));
    await()
        .until(
            () -> !admin.metric("sinter_table_erasure_overdue_seconds" + labels).matches("|0.0"));
    assertThat(admin.metric("sinter_table_erasure_obstacles" + labels)).isEqualTo("1.0");
    assertThat(sinter("explain", "--table", namespace + ".people").out())
        .contains("Warning: Erasure has missed", "tag audit");
    // Runs are deleting other files meanwhile, so a search of the directory would trip over them.
    table.refresh();
    assertThat(Rows.at(table, table.snapshot("audit").snapshotId()))
        .extracting(row -> row.get("email"))
        .contains(address());

    table.manageSnapshots().removeTag("audit").commit();

    await()
        .pollInterval(Duration.ofMillis(200))
        .until(() -> explain().at("/erasure/deadline").isNull());
    assertErased(table);
    await()
        .until(() -> admin.metric("sinter_table_erasure_overdue_seconds" + labels).equals("0.0"));
    assertThat(admin.get("/api/v1/runs?type=erase").findValuesAsText("trigger"))
        .contains("deadline");
  }

  @Test
  void rollbackToTheSnapshotOfTheLastReportNeedsAnotherRun() {
    Table table = people("people", false);
    long clean = table.currentSnapshot().snapshotId();
    table.updateProperties().set("sinter.erase.within", "30d").commit();
    erase("people", "--force");
    await().until(() -> explain().at("/erasure/deadline").isNull());

    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(4L, "cy@erase.me"));
    await().until(() -> explain().at("/erasure/deadline").isTextual());
    table.manageSnapshots().rollbackTo(clean).commit();
    table.updateProperties().set("sinter.erase.within", "20d").commit();

    await().until(() -> explain().at("/erasure/within").asText().equals("20d"));
    assertThat(explain().at("/erasure/deadline").isTextual()).isTrue();
  }

  @Test
  void importedFileThatSinterMayNotDeleteIsReported() throws IOException {
    Table table = people("people", false);
    TableWriter writer = new TableWriter(table);
    DataFile written = writer.files().data(List.of(writer.row(7L, address()))).get(0);
    Path landing = Files.createDirectory(folder.resolve("landed=" + namespace));
    Path imported = Files.move(Path.of(written.location()), landing.resolve("export.parquet"));
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(table.spec()).copy(written).withPath(imported.toString()).build())
        .commit();
    table.newDelete().deleteFile(imported.toString()).commit();

    assertThat(erase("people", "--within", "0s", "--force").out())
        .contains("spared-files", imported.toString());
    assertThat(imported).exists();

    Files.delete(imported);
    assertThat(erase("people", "--within", "0s").out()).contains("store-records");
    assertThat(erase("people", "--within", "0s", "--force").out())
        .contains("Nothing holds deleted rows.");
  }

  @Test
  void writersThatDoNotRetryNeverFail() throws Exception {
    Table table = people("people", false);
    table.updateProperties().set("commit.retry.num-retries", "0").commit();
    delete(table);
    TableWriter writer = new TableWriter(table);
    String run =
        admin
            .post(
                TestAdminClient.table(name("people")) + "/runs",
                Map.of(
                    "type",
                    "erase",
                    "settings",
                    Map.of("erase.within", "1d", "publish.max-wait", "0s")))
            .expect(202)
            .path("id")
            .asText();
    List<Long> model = new ArrayList<>(List.of(0L, 2L));

    for (long id = 10; !admin.get("/api/v1/runs/" + run).hasNonNull("ended-at"); id++) {
      writer.upsert(List.of(writer.row(id, "new"), writer.row(0L, "changed")), "id");
      model.add(id);
    }

    assertThat(admin.ended(run).path("status").asText()).isEqualTo("success");
    assertThat(Rows.ids(table)).isEqualTo(model);
    assertThat(TableFiles.missing(table)).isEmpty();
  }

  @Test
  void dryRunOfADeadlineShowsWhatItWouldRewrite() {
    Table table = people("people", false);
    delete(table);

    assertThat(
            sinter(
                    "policy",
                    "set",
                    "--table",
                    namespace + ".people",
                    "enabled=true",
                    "erase.within=30d",
                    "--dry-run")
                .succeeded()
                .out())
        .contains("Erase: Would rewrite up to 2 files");
  }

  @Test
  void commandErasesWithoutAServer() {
    Table table = people("people", false);
    delete(table);

    CommandResult result =
        CommandResult.of(
            Map.of("SINTER_DATA_DIR", folder.resolve("alone").toString()),
            "erase",
            "--table",
            namespace + ".people",
            "--catalog-uri",
            upstream.uri().toString(),
            "--within",
            "0s",
            "--force");

    assertThat(result.succeeded().out()).contains("Nothing holds deleted rows.");
    assertThat(inTable(table)).isEmpty();
    assertThat(ValueSearch.find(folder.resolve("alone"), address())).isEmpty();
  }

  private Table people(String name, boolean partitioned) {
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "email", Types.StringType.get()));
    client.createNamespace(name(name).namespace());
    PartitionSpec spec =
        partitioned
            ? PartitionSpec.builderFor(schema).identity("email").build()
            : PartitionSpec.unpartitioned();
    Table table =
        client.createTable(name(name), schema, spec, Map.of("sinter.publish.max-wait", "0s"));
    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(0L, "ann@keep.me"), writer.row(1L, address()));
    writer.append(writer.row(2L, "bob@keep.me"), writer.row(3L, address()));
    return table;
  }

  private void delete(Table table) {
    new TableWriter(table).delete(row -> address().equals(row.get("email")));
  }

  private JsonNode explain() {
    return admin.get(TestAdminClient.table(name("people")) + "/explain");
  }
}
