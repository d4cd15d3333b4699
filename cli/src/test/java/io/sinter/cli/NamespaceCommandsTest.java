package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.terminal.Exit;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that cover many tables, through a server and without one. */
@Tag("slow")
class NamespaceCommandsTest extends ServerFixture {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void dryRunCountsEachFileOnceAndHonoursThresholdsAndOverrides(boolean served) throws IOException {
    Table sick = SmallFileTables.create(client, name("sick"), 12);
    Table parts = SmallFileTables.partitioned(client, name("parts"), 2);
    SmallFileTables.create(client, name("few"), 3, "sinter.medium.schedule", "never");
    SmallFileTables.create(client, name("off"), 3, "sinter.enabled", "false");
    SmallFileTables.create(client, name("typo"), 1, "sinter.enabld", "true");
    SmallFileTables.create(client, TableIdentifier.of(namespace + "x", "other"), 3);
    Path orphan = CleanupTable.orphan(sick, "orphan");
    String line =
        "policy set enabled=true orphans.enabled=true medium.min-files=1 --dry-run --namespace "
            + namespace;

    JsonNode preview = run(served, line + " -o json").json();

    JsonNode estimate = preview.path("estimate");
    assertThat(preview.path("changed")).hasSize(1);
    assertThat(estimate.path("tables"))
        .extracting(table -> table.path("name").asText(), table -> table.path("impact").asText())
        .containsExactly(
            tuple("few", "nothing"),
            tuple("off", "disabled"),
            tuple("parts", "work"),
            tuple("sick", "work"),
            tuple("typo", "failed"));
    JsonNode total = estimate.path("total");
    assertThat(total.path("partitions").asLong()).isEqualTo(3);
    assertThat(total.path("rewritten-files").asLong()).isEqualTo(16);
    assertThat(total.path("rewritten-bytes").asLong()).isEqualTo(bytes(sick) + bytes(parts));
    assertThat(total.path("deleted-files").asLong()).isEqualTo(1);
    assertThat(total.path("deleted-bytes").asLong()).isEqualTo(Files.size(orphan));
    assertThat(total.path("seconds").asLong()).isPositive();
    assertThat(run(served, line).succeeded().out())
        .contains(
            "would change.",
            "In 2 tables, the next runs would rewrite 16 files",
            "The time of medium assumes 32MB and 100 files a second",
            "This is the default",
            ".off: enabled stays false, from " + namespace + ".off.",
            "sinter.enabld");
    assertThat(client.loadNamespaceMetadata(Namespace.of(namespace)))
        .doesNotContainKey("sinter.enabled");
    assertThat(TableFiles.data(sick)).hasSize(12);
  }

  @Test
  void dryRunOfACatalogGoesByMeasuredRunsAndCountsOnlyNewWork() {
    create("measured", 2);
    admin.ended(admin.start(name("measured"), "full"));
    create("on", 3, "sinter.enabled", "true", "sinter.lite.on-commit", "false");
    create(
        "own",
        3,
        "sinter.enabled",
        "true",
        "sinter.full.schedule",
        "never",
        "sinter.lite.on-commit",
        "false");

    JsonNode estimate =
        sinter("policy", "set", "full.schedule=0 3 * * *", "--dry-run", "-o", "json")
            .json()
            .path("estimate");
    assertThat(estimate.path("tables"))
        .filteredOn(table -> table.at("/namespace/0").asText().equals(namespace))
        .extracting(table -> table.path("impact").asText())
        .containsExactly("disabled", "work", "overridden");
    assertThat(estimate.at("/total/rewritten-files").asLong()).isEqualTo(3);
    assertThat(estimate.at("/speeds/0/description").asText())
        .contains("full", "measured on the last 1 run");

    // Medium would take the three files with or without this change.
    assertThat(run(true, "policy set lite.min-files=50 --dry-run").succeeded().out())
        .contains("catalog default: would change.", "no job new work");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void cleanupCoversEveryTableAndABrokenOneStopsNoOther(boolean served) throws IOException {
    Table broken = withHistory(name("broken"), "sinter.enabld", "true");
    Table top = withHistory(name("top"));
    Table below = withHistory(TableIdentifier.of(namespace, "eu", "below"));
    Table outside = withHistory(TableIdentifier.of(namespace + "x", "outside"));
    Path orphan = CleanupTable.orphan(below, "orphan");
    String flags = " --delete-delay 0s --namespace " + namespace;

    CommandResult preview = run(served, "expire --older-than 0s" + flags);
    assertThat(preview.exit()).isEqualTo(1);
    assertThat(preview.out())
        .contains(
            "Would expire 2 snapshots and delete 2 files", "in 2 of 3 tables", "sinter.enabld");
    assertThat(run(served, "orphans" + flags).out()).contains("Would delete 1 file (3B)");
    assertThat(snapshots(top, below)).containsExactly(2, 2);
    assertThat(orphan).exists();

    CommandResult forced = run(served, "expire --older-than 0s --force" + flags);
    assertThat(forced.exit()).isEqualTo(1);
    assertThat(forced.out()).contains(".broken: left out.", ".top: expire run");
    assertThat(snapshots(broken, top, below, outside)).containsExactly(2, 1, 1, 2);
    run(served, "orphans --force" + flags);
    assertThat(orphan).doesNotExist();
    assertThat(Rows.ids(below)).containsExactly(0L, 1L);

    assertThat(run(served, "verify --namespace " + namespace).succeeded().out())
        .contains("Checked 3 of 3 tables, and found problems in 0.");
    String lost = TableFiles.data(below).get(0).location();
    Files.delete(Path.of(lost));
    CommandResult verify = run(served, "verify --deep --namespace " + namespace);
    assertThat(verify.exit()).isEqualTo(1);
    assertThat(verify.out()).contains(lost + " is missing", "found problems in 1.");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void confirmedPlanRemovesOnlyWhatThePreviewShowed(boolean served) {
    Table grown = withHistory(name("grown"));
    withHistory(name("replaced"));
    String line = "expire --older-than 0s --metadata-age 0s --namespace " + namespace;
    String plan = run(served, line + " -o json").json().path("plan").asText();
    grown.updateSchema().addColumn("a", Types.IntegerType.get()).commit();
    grown.updateSchema().addColumn("b", Types.IntegerType.get()).commit();
    SmallFileTables.append(grown, 1);
    Table added = withHistory(name("added"));
    client.dropTable(name("replaced"), true);
    Table replaced = withHistory(name("replaced"));
    String confirm = " --force --plan " + plan;

    run(served, "orphans --namespace " + namespace + confirm)
        .refused(Exit.CONFLICT, "is for expire");
    run(served, "expire --namespace other" + confirm)
        .refused(Exit.CONFLICT, "is for namespace " + namespace);
    assertThat(run(served, "expire --table " + namespace + ".grown" + confirm).err())
        .contains("is for namespace " + namespace);
    assertThat(run(served, line + confirm).out()).contains(".replaced: left out.", "another table");

    assertThat(snapshots(grown, added, replaced)).containsExactly(2, 2, 2);
    assertThat(grown.schemas()).hasSize(3);
  }

  @Test
  void dryRunShowsWhatADeadlineForErasureWouldRewrite() {
    Table table = SmallFileTables.create(client, name("people"), 2);
    new TableWriter(table).delete(row -> row.id() == 1);

    assertThat(
            run(
                    true,
                    "policy set enabled=true erase.within=7d --dry-run --table "
                        + namespace
                        + ".people")
                .succeeded()
                .out())
        .contains("Erase: Would rewrite up to 1 file", "The time of erase");
  }

  @Test
  void dryRunSaysThatConvertedDeletesCanLeadToMoreRewrites() {
    Table table =
        SmallFileTables.create(client, name("upserted"), 1, "sinter.medium.min-files", "1");
    TableWriter writer = new TableWriter(table);
    writer.deleteKeys(List.of(writer.row(0L)), "id");

    assertThat(run(true, "policy set enabled=true --dry-run --namespace " + namespace).out())
        .contains("Medium reads 1 file", "to convert equality deletes");
  }

  @Test
  void badRequestsAreRefusedWhole() {
    withHistory(name("t"));
    withHistory(TableIdentifier.of(namespace, "eu", "t"));
    String here = " --namespace " + namespace;
    run(true, "expire --older-than soon --force" + here).refused(Exit.BAD_INPUT, "soon");
    run(true, "orphans --table a.b" + here).refused(Exit.BAD_INPUT, "not both");
    run(true, "verify").refused(Exit.BAD_INPUT, "--namespace");
    run(true, "expire --force --namespace nope").refused(Exit.NOT_FOUND, "no namespace nope");
    // This catalog finds a parent namespace in any case, and lists its tables in one.
    run(true, "verify --namespace " + namespace.toUpperCase(Locale.ROOT))
        .refused(Exit.NOT_FOUND, "It lists " + namespace + ".");
    run(true, "policy set enabled=true").refused(Exit.BAD_INPUT, "--table or --namespace");
    run(true, "policy set enabled=maybe --dry-run" + here).refused(Exit.BAD_INPUT, "maybe");
    run(false, "policy set enabled=true" + here).refused(Exit.BAD_INPUT, "--dry-run");
    admin
        .post(
            "/api/v1/runs",
            Map.of("type", "retention", "all", true, "namespace", List.of(namespace)))
        .refused(400, "Only expire and orphans");
    admin.post("/api/v1/runs", Map.of("type", "expire", "all", true)).refused(400, "namespace");
  }

  private Table withHistory(TableIdentifier name, String... properties) {
    Table table = SmallFileTables.create(client, name, 1, properties);
    SmallFileTables.append(table, 1);
    return table;
  }

  private static List<Integer> snapshots(Table... tables) {
    List.of(tables).forEach(Table::refresh);
    return Stream.of(tables).map(table -> table.history().size()).toList();
  }

  private static long bytes(Table table) {
    return TableFiles.data(table).stream()
        .mapToLong(file -> new File(file.location()).length())
        .sum();
  }

  private CommandResult run(boolean served, String line) {
    String alone =
        " --catalog-uri " + upstream.uri() + " --data-dir " + folder.resolve(namespace + "-alone");
    return sinter((served ? line : line + alone).split(" "));
  }
}
