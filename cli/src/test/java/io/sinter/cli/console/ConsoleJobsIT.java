package io.sinter.cli.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static com.microsoft.playwright.options.AriaRole.CHECKBOX;
import static com.microsoft.playwright.options.AriaRole.RADIO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.cli.TestAdminClient;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;

/** The jobs that a person previews and then starts in the console. */
class ConsoleJobsIT extends ConsoleFixture {
  @Test
  void runNowPreviewsAndAppliesAFilter() {
    Table table = create("orders", 4);
    List<Long> ids = Rows.ids(table);
    showTables();

    tab.button("Run now").click();
    tab.dialog().getByRole(RADIO).last().check();
    tab.field("Where").fill("idd < 1");
    assertThat(tab.dialog()).containsText("\"idd\" is not a column of the table");
    tab.field("Where").fill("id >= " + ids.get(ids.size() / 2));
    assertThat(tab.dialog()).containsText("Would rewrite 2 data files");
    tab.button("Run Full").click();
    tab.link("View the run").click();

    assertThat(tab.main()).containsText("removed 2 data files");
    assertThat(TableFiles.data(table)).hasSize(3);
    assertThat(Rows.ids(table)).isEqualTo(ids);
  }

  @Test
  void namespaceShowsItsCostAndIsCleanedUpAsPreviewed() {
    Table orders = create("orders", 12);
    SmallFileTables.append(orders, 1);
    orders.updateProperties().set("sinter.expire.older-than", "0s").commit();
    create("off", 12, "sinter.enabled", "false");
    tab.signIn(server.adminToken());
    tab.visit("/tables?catalog=default&namespace=" + namespace);

    tab.button("Cost of enabling").click();
    assertThat(tab.dialog()).containsText("13 files");
    assertThat(tab.dialog()).containsText("enabled stays false");
    tab.field("With snapshot expiry").check();
    assertThat(tab.dialog()).containsText("The time of expire");
    tab.button("Done").click();

    tab.button("Configure namespace").click();
    tab.field("Maintain its tables").check();
    tab.button("Estimate the cost").click();
    assertThat(tab.dialog()).containsText("13 files");
    tab.button("Cancel").click();

    tab.button("Clean up").click();
    tab.button("Verify").click();
    assertThat(tab.dialog()).containsText("Checked 2 of 2 tables, and found problems in 0.");
    tab.button("Done").click();

    tab.button("Clean up").click();
    tab.button("Preview expire").click();
    assertThat(tab.dialog()).containsText("Would expire 1 snapshot of 2");
    tab.field("Nobody will be able to read these snapshots or roll back to them").check();
    tab.button("Expire snapshots").click();
    assertThat(tab.dialog()).containsText("1 run queued.");
    await().until(() -> client.loadTable(name("orders")).history().size() == 1);
  }

  @Test
  void cleanupRunsOnlyAsPreviewedAndConfirmed() {
    Table table = create("orders", 1);
    SmallFileTables.append(table, 1);
    tab.signIn(server.adminToken());
    tab.visit("/tables/default/" + namespace + "/orders?tab=snapshots");
    assertThat(tab.rows()).hasCount(2);
    assertThat(tab.rows().first())
        .containsText(String.valueOf(table.currentSnapshot().snapshotId()));

    tab.button("Cleanup").click();
    previewExpiry();
    assertThat(tab.button("Expire snapshots")).isDisabled();
    tab.dialog().getByRole(CHECKBOX).check();
    tab.field("Retain last").fill("1");
    assertThat(tab.button("Expire snapshots")).hasCount(0);
    tab.button("Preview again").click();
    assertThat(tab.button("Expire snapshots")).isDisabled();
    assertThat(admin.get(TestAdminClient.table(name("orders")) + "/runs").path("runs")).isEmpty();

    SmallFileTables.append(table, 1);
    tab.dialog().getByRole(CHECKBOX).check();
    tab.button("Expire snapshots").click();
    tab.link("View the run").click();
    assertThat(tab.main()).containsText("Success");
    assertThat(tab.main()).containsText("Expired 1 snapshot");
    assertThat(client.loadTable(name("orders")).snapshots()).hasSize(2);
  }

  @Test
  void cleanupOfANameThatIsNowAnotherTablesIsPreviewedAgain() {
    SmallFileTables.append(create("orders", 1), 1);
    Table other = create("other", 1);
    SmallFileTables.append(other, 1);
    SmallFileTables.append(other, 1);
    tab.signIn(server.adminToken());
    tab.visit("/tables/default/" + namespace + "/orders?tab=cleanup");
    previewExpiry();
    client.renameTable(name("orders"), name("former"));
    client.renameTable(name("other"), name("orders"));

    tab.dialog().getByRole(CHECKBOX).check();
    tab.button("Expire snapshots").click();

    assertThat(tab.dialog()).containsText("is for another table");
    assertThat(tab.dialog()).containsText("Would expire 2 snapshots");
    assertThat(tab.button("Expire snapshots")).isDisabled();
    assertThat(client.loadTable(name("orders")).snapshots()).hasSize(3);
  }

  @Test
  void runNamesItsSnapshotAndIsUndoneAfterAPreview() {
    Table table = create("orders", 3);
    String run = admin.start(name("orders"), "full");
    admin.ended(run);
    table.refresh();
    tab.signIn(server.adminToken());
    tab.visit("/runs/" + run);
    assertThat(tab.section("Details"))
        .containsText(String.valueOf(table.currentSnapshot().snapshotId()));

    tab.button("Undo").click();
    assertThat(tab.dialog()).containsText("restoring 3 files");
    tab.button("Undo the run").click();
    tab.link("View the run").click();
    assertThat(tab.main()).containsText(Pattern.compile("Undo on .*Success"));
    assertThat(TableFiles.data(table)).hasSize(3);

    tab.link("View Metrics").click();
    assertThat(tab.main()).containsText("(only lite, medium, full) is paused");
    tab.button("Resume").click();
    assertThat(tab.toasts()).containsText("is resumed");
  }

  @Test
  void erasureShowsWhatHoldsDeletedRowsBeforeAndAfterItsRun() {
    Table table =
        create("orders", 2, "sinter.erase.within", "30d", "sinter.publish.max-wait", "0s");
    table.manageSnapshots().createTag("audit", table.currentSnapshot().snapshotId()).commit();
    new TableWriter(table).delete(row -> row.id() == 0);
    tab.signIn(server.adminToken());
    String page = "/tables/default/" + namespace + "/orders?tab=";
    tab.visit(page + "cleanup");

    tab.button("Preview erase").click();
    assertThat(tab.dialog()).containsText("Delete files");
    tab.dialog().getByRole(CHECKBOX).check();
    tab.button("Erase deleted rows").click();
    tab.link("View the run").click();
    assertThat(tab.main()).containsText("Tag audit");
    assertThat(tab.main()).containsText("Needs you");

    tab.visit(page + "explanation");
    assertThat(tab.main()).containsText("Erasure may miss its deadline");
  }

  @Test
  void statisticsAreComputedAfterAPreview() {
    Table table = create("orders", 3);
    tab.signIn(server.adminToken());
    tab.visit("/tables/default/" + namespace + "/orders?tab=cleanup");

    tab.button("Preview statistics").click();
    assertThat(tab.dialog()).containsText("3 files");
    tab.button("Compute statistics").click();
    tab.link("View the run").click();

    assertThat(tab.main()).containsText(Pattern.compile("Statistics on .*Success"));
    table.refresh();
    assertThat(table.statisticsFiles()).hasSize(1);
  }

  @Test
  void lostFileIsFoundAndGivenUpWithConsent() {
    Table table = create("orders", 3);
    String lost = TableFiles.data(table).get(0).location();
    table.io().deleteFile(lost);
    tab.signIn(server.adminToken());
    tab.visit("/tables/default/" + namespace + "/orders?tab=cleanup");

    tab.button("Verify every page").click();
    assertThat(tab.dialog()).containsText("The current snapshot is affected");
    assertThat(tab.dialog()).containsText(lost + " is missing (main)");
    tab.dialog().press("Escape");
    tab.button("Preview repair").click();
    assertThat(tab.dialog()).containsText("Would remove 1 lost file from the table");
    tab.dialog().getByLabel("These rows will be removed").check();
    tab.button("Repair").click();

    await().until(() -> TableFiles.data(table).size() == 2);
  }
}
