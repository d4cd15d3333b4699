package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.terminal.Exit;
import io.sinter.testing.Rows;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A person previews a cleanup, the table changes, and the person confirms. */
class ConfirmedPlanTest extends ServerFixture {
  private static final String EXPIRE = "expire&set=expire.older-than=0s";
  private static final String RETENTION =
      "retention&set=retention.column=day&set=retention.keep=90d";

  @Test
  void snapshotsThatBecameOldAfterThePreviewStay() {
    Table table = CleanupTable.create(client, namespace);
    JsonNode preview = admin.as(READ_TOKEN).get(path() + "/preview?type=" + EXPIRE);
    appendOldRow(table, 4);
    appendOldRow(table, 5);

    JsonNode run = ended(confirm("expire", Map.of("sinter.expire.older-than", "0ms"), preview));

    assertThat(run.path("counts")).isEqualTo(preview.path("counts"));
    assertThat(run.path("plan")).isEqualTo(preview.path("plan"));
    table.refresh();
    assertThat(table.snapshots()).hasSize(3);
  }

  @Test
  void planAloneBringsItsTypeAndSettings() {
    Table table = CleanupTable.create(client, namespace);
    JsonNode preview = preview(RETENTION);
    appendOldRow(table, 4);

    JsonNode run = ended(admin.post(path() + "/runs", Map.of("plan", preview.path("plan"))));

    assertThat(run.path("counts")).isEqualTo(preview.path("counts"));
    assertThat(Rows.ids(table)).containsExactly(0L, 1L, 4L);
  }

  @Test
  void planFollowsItsTableAndNotItsName() {
    Table first = CleanupTable.create(client, namespace);
    CleanupTable.create(client, namespace + "b");
    JsonNode preview = preview(RETENTION);
    client.renameTable(name("events"), name("former"));
    client.renameTable(TableIdentifier.of(namespace + "b", "events"), name("events"));

    confirm("retention", Map.of(), preview).refused(409, "another table", first.uuid().toString());
    ended(
        admin.post(
            TestAdminClient.table(name("former")) + "/runs", Map.of("plan", preview.path("plan"))));

    assertThat(Rows.ids(client.loadTable(name("events")))).hasSize(4);
    assertThat(Rows.ids(client.loadTable(name("former")))).containsExactly(0L, 1L);
  }

  @Test
  void planThatDoesNotFitStartsNoRun() {
    CleanupTable.create(client, namespace);
    JsonNode preview = preview(EXPIRE);

    for (String type : List.of("orphans", "manifests", "full")) {
      confirm(type, Map.of(), preview).refused(409, "is for expire", type);
    }
    confirm("expire", Map.of("expire.older-than", "1s"), preview)
        .refused(409, "expire.older-than=0s", "expire.older-than=1s");
    confirm("expire", Map.of("delete-delay", "0s"), preview).refused(409, "delete-delay=0s");
    confirm("expire", Map.of("nonsense", "1"), preview).refused(400, "no such key");
    for (String unknown : List.of("", "null", "0123456789abcdef0123456789abcdef")) {
      admin
          .post(path() + "/runs", Map.of("type", "expire", "plan", unknown))
          .refused(404, "no plan", "Preview again");
    }

    assertThat(admin.get(path() + "/runs").path("runs")).isEmpty();
  }

  @Test
  void planOfAPreviewWithNoWorkRemovesNothing() throws IOException {
    Table table = CleanupTable.create(client, namespace);
    JsonNode preview = preview("orphans&set=delete-delay=0s");
    Path orphan = CleanupTable.orphan(table, "later");

    JsonNode run = ended(confirm("orphans", Map.of("delete-delay", "0s"), preview));

    assertThat(orphan).exists();
    assertThat(run.path("status").asText()).isEqualTo("skipped");
  }

  /** With no server, the first preview finds no store, and the later ones do. */
  @ParameterizedTest
  @ValueSource(strings = {"data", "alone"})
  void printedCommandRemovesWhatWasShownAndNoMore(String place) throws IOException {
    Table table = CleanupTable.create(client, namespace);
    String flags =
        " --table %s.events --data-dir %s".formatted(namespace, folder.resolve(place))
            + (place.equals("alone") ? " --catalog-uri " + upstream.uri() : "");

    Path shown = CleanupTable.orphan(table, "shown");
    String orphans = confirmation("orphans --delete-delay 0s --dry-run" + flags);
    Path later = CleanupTable.orphan(table, "later");
    assertThat(Files.exists(folder.resolve(place))).isEqualTo(place.equals("data"));
    assertThat(run(orphans).succeeded().out()).contains("Found 1 file (3B). Deleted 1 file (3B).");
    assertThat(shown).doesNotExist();
    assertThat(later).exists();

    String expire = confirmation("expire --older-than 0s" + flags);
    String retention = confirmation("retention --column day --keep 90d" + flags);
    appendOldRow(table, 4);
    assertThat(run(expire).succeeded().out()).contains("Expired 2 snapshots");
    assertThat(run(retention).succeeded().out()).contains("Removed 2 rows.");
    assertThat(Rows.ids(table)).containsExactly(0L, 1L, 4L);

    assertRefused(expire.replace("0s", "1s"), Exit.CONFLICT, "expire.older-than=1s");
    run(expire.replace(" --force", "")).refused(Exit.BAD_INPUT, "Add --force");
    assertRefused("expire --force --plan ../nope" + flags, Exit.NOT_FOUND, "no plan");
  }

  @Test
  void printedCommandQuotesItsValuesAndLeavesSecretsOut() {
    CleanupTable.create(client, namespace + " x");

    String out =
        sinter(
                "expire",
                "--table",
                namespace + " x.events",
                "--older-than=0s",
                "--token",
                READ_TOKEN)
            .succeeded()
            .out();

    assertThat(out)
        .contains("--table '" + namespace + " x.events' --older-than 0s", "the same --token")
        .doesNotContain(READ_TOKEN);
  }

  private String confirmation(String preview) {
    List<String> lines = run(preview).succeeded().out().lines().toList();
    assertThat(lines).last().asString().startsWith("  sinter ");
    return lines.get(lines.size() - 1).substring("  sinter ".length());
  }

  private static void assertRefused(String line, Exit exit, String message) {
    CommandResult command = run(line);
    assertThat(command.err()).contains(message, "Nothing is removed");
    assertThat(command.exit()).isEqualTo(exit.code());
  }

  private static CommandResult run(String line) {
    return CommandResult.of(Map.of(), line.split(" "));
  }

  private String path() {
    return TestAdminClient.table(name("events"));
  }

  private JsonNode preview(String query) {
    return admin.get(path() + "/preview?type=" + query);
  }

  private TestAdminClient.Answer confirm(
      String type, Map<String, String> settings, JsonNode preview) {
    return admin.post(
        path() + "/runs",
        Map.of("type", type, "settings", settings, "plan", preview.path("plan").asText()));
  }

  private JsonNode ended(TestAdminClient.Answer started) {
    return admin.ended(started.expect(202).path("id").asText());
  }

  private static void appendOldRow(Table table, long id) {
    table.refresh();
    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(id, LocalDate.now(ZoneOffset.UTC).minusYears(1)));
  }
}
