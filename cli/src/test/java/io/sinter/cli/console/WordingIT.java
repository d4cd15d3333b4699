package io.sinter.cli.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static com.microsoft.playwright.options.AriaRole.LOG;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cli.TestAdminClient;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.Run;
import io.sinter.engine.api.RunType;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.outside.TestStores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What previews, errors, logs and the audit log tell a person in the console. */
@Tag("slow")
class WordingIT extends ConsoleFixture {
  @BeforeEach
  void signIn() {
    tab.signIn(server.adminToken());
  }

  @Test
  void expiryPreviewNamesItsSnapshotsAndSettings() {
    Table table = create("orders", 1, "history.expire.min-snapshots-to-keep", "2");
    String oldest = String.valueOf(table.currentSnapshot().snapshotId());
    SmallFileTables.append(table, 1);
    SmallFileTables.append(table, 1);
    showCleanup("orders");
    tab.button("Preview expire").click();
    assertThat(tab.dialog())
        .containsText(Pattern.compile("expire.older-than\\s*7d from the default"));
    tab.field("Snapshots older than").fill("0s");
    tab.button("Preview again").click();
    assertThat(tab.dialog()).containsText(Pattern.compile(oldest + ".*Append"));
    assertThat(tab.dialog()).not().containsText("" + table.currentSnapshot().snapshotId());
    assertThat(tab.dialog())
        .containsText(Pattern.compile("expire.retain-last\\s*2\\s*.*history.expire"));

    assertThat(sinter("expire", "--table", namespace + ".orders", "--older-than", "0s").out())
        .containsPattern(oldest + " +20\\S+ +append")
        .containsPattern("expire.older-than +0s .*--older-than")
        .containsPattern("delete-delay +1h +the default");
  }

  @Test
  void namespacePreviewCountsTheTablesOfEachSetting() {
    create("orders", 1);
    create("returns", 1);
    create("unreadable", 1, "sinter.target-file-size", "128");
    create("events", 1, "sinter.expire.older-than", "1h");
    tab.visit("/tables?catalog=default&namespace=" + namespace);
    tab.button("Clean up").click();
    tab.button("Preview expire").click();

    assertThat(tab.dialog()).containsText("expire.older-than7d from the default, in 2 tables");
    assertThat(tab.dialog()).containsText("1h from " + namespace + ".events, in 1 table");
    assertThat(sinter("expire", "--namespace", namespace).out())
        .containsPattern("expire.older-than +7d +the default +--older-than +2")
        .containsPattern("expire.older-than +1h +\\S+events +--older-than +1");
  }

  @Test
  void orphanPreviewLeavesOutWhatWaitsAndAdvisesItsOwnField() throws IOException {
    Table table = create("orders", 1);
    writeOrphans(table, "first", 1);
    admin.ended(admin.start(name("orders"), "orphans"));
    writeOrphans(table, "second", 30);
    showCleanup("orders");
    tab.button("Preview orphans").click();
    assertThat(tab.dialog()).containsText("set orphans.max-share to 100%");
    tab.field("Max share").fill("100%");
    tab.button("Preview again").click();
    assertThat(tab.dialog()).containsText("Would delete 30 files");
    assertThat(tab.dialog()).containsText("1 file (1B) in the deletion queue");
    assertThat(tab.dialog()).not().containsText("first-0");
  }

  @Test
  void retentionAndRepairPreviewsAdviseNoFlag() {
    create("orders", 1);
    showCleanup("orders");
    tab.button("Preview retention").click();
    assertThat(tab.dialog()).containsText("Row retention needs a column");
    assertThat(tab.dialog()).not().containsText("--");
    tab.page.keyboard().press("Escape");

    tab.button("Preview repair").click();
    assertThat(tab.dialog()).containsText("found nothing to repair");
    assertThat(tab.dialog()).not().containsText("--");
    assertThat(tab.noteOf("Read every page")).containsText("repair.deep");
  }

  @Test
  void unreadableFileIsNamedOnce() throws IOException {
    Table table = create("orders", 1);
    SmallFileTables.append(table, 1);
    Path manifest = local(table.currentSnapshot().allManifests(table.io()).get(0).path());
    Files.delete(manifest);
    Files.createSymbolicLink(manifest, manifest);
    showCleanup("orders");
    tab.button("Preview orphans").click();
    assertThat(tab.dialog()).containsText("Cannot read");
    assertThat(tab.dialog().textContent())
        .containsOnlyOnce("Cannot read")
        .doesNotContain("Exception");
  }

  @Test
  void failureOfTheStoreShowsNoStatement() throws SQLException {
    try (Connection store = DriverManager.getConnection(TestStores.urlIn(folder.resolve("data")));
        Statement statement = store.createStatement()) {
      statement.execute("ALTER TABLE admin_changes RENAME TO away");
      try {
        tab.visit("/changes");
        assertThat(tab.main()).containsText("The state store failed");
        assertThat(tab.main()).not().containsText("SELECT");
      } finally {
        statement.execute("ALTER TABLE away RENAME TO admin_changes");
      }
    }
  }

  @Test
  void changesShowSettingsWithoutBraces() {
    create("orders", 1);
    Map<String, Object> start =
        Map.of("type", "expire", "settings", Map.of("expire.retain-last", "3"));
    admin.post(TestAdminClient.table(name("orders")) + "/runs", start).expect(202);
    tab.visit("/changes?catalog=default&namespace=" + namespace);
    assertThat(tab.rows().first()).containsText("with expire.retain-last=3.");
  }

  @Test
  void logSaysHowARunEnded() {
    TableId id = TableId.of("default", create("orders", 1));
    String skipped = admin.start(name("orders"), "lite");
    String reason = admin.ended(skipped).path("reason").asText();
    tab.visit("/runs/" + skipped);
    assertThat(tab.page.getByRole(LOG)).containsText("The run was skipped. " + reason);

    // It is cancelled while it runs, and a worker of the server then ends it.
    TableName table = TableName.of("default", name("orders"));
    Run queued =
        server
            .node()
            .store()
            .runs()
            .create(table, id, RunType.FULL, Run.Trigger.MANUAL, Map.of(), "process:elsewhere:1");
    server.node().store().runs().cancel(queued.id(), "An admin cancelled it.");
    server.node().store().runs().release(queued);
    tab.visit("/runs/" + queued.id());
    assertThat(tab.page.getByRole(LOG))
        .containsText("The run was cancelled. An admin cancelled it.");
  }

  private static Path local(String location) {
    return Path.of(location.replaceFirst("^file:", ""));
  }

  private void showCleanup(String table) {
    tab.visit("/tables/default/" + namespace + "/" + table + "?tab=cleanup");
  }

  private static void writeOrphans(Table table, String name, int files) throws IOException {
    for (int file = 0; file < files; file++) {
      Path path = local(table.location()).resolve("data/" + name + "-" + file + ".parquet");
      Files.setLastModifiedTime(
          Files.writeString(path, "x"), FileTime.from(Instant.now().minusSeconds(5 * 86_400)));
    }
  }
}
