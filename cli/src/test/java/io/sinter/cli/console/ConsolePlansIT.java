package io.sinter.cli.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static com.microsoft.playwright.options.AriaRole.RADIO;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.assertions.LocatorAssertions;
import io.sinter.cli.TestAdminClient;
import io.sinter.cluster.store.Run;
import io.sinter.engine.api.ReasonCode;
import io.sinter.testing.SalesTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the console says will happen is what happens. */
class ConsolePlansIT extends ConsoleFixture {
  private static final String[] ON_SCHEDULE = {
    "sinter.enabled", "true", "sinter.lite.on-commit", "false"
  };

  @AfterEach
  void resumeEverything() {
    admin.post("/api/v1/resume", Map.of()).expect(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"table", "namespace", "all tables"})
  void pauseIsSaidFirstWhereARunIsOffered(String scope) {
    create("orders", 16, ON_SCHEDULE);
    Map<String, Object> place =
        switch (scope) {
          case "table" -> Map.of("namespace", List.of(namespace), "name", "orders");
          case "namespace" -> Map.of("namespace", List.of(namespace));
          default -> Map.of();
        };
    admin.post("/api/v1/pause", place).expect(200);
    Pattern pauseFirst = Pattern.compile("^Maintenance of " + scope + ".* is paused");
    showTables();

    tab.button("Run now").click();
    assertThat(tab.dialog().locator(".dialog-body")).hasText(pauseFirst);
    assertThat(tab.button("Run Lite")).isDisabled();
    tab.button("Cancel").click();

    tab.visit(tablePage("orders", "cleanup"));
    tab.button("Preview manifests").click();
    assertThat(tab.dialog().locator(".dialog-body")).hasText(pauseFirst);
    assertThat(tab.button("Merge manifests")).hasCount(0);
    tab.page.keyboard().press("Escape");
    tab.button("Preview expire").click();
    assertThat(tab.dialog().getByText("is paused")).hasCount(1);
    tab.page.keyboard().press("Escape");

    tab.visit(candidates("lite"));
    assertThat(tab.row("orders")).containsText("Paused");
  }

  @Test
  void runsThatAPauseSkipsAreNotCalledQueued() {
    create("orders", 2, ON_SCHEDULE);
    showTables();
    tab.button("Run now").click();
    assertThat(tab.dialog()).containsText("Would rewrite 2 data files");

    admin.post("/api/v1/pause", Map.of("reason", "a migration")).expect(200);
    tab.button("Run Lite").click();

    assertThat(tab.toasts()).containsText(Pattern.compile("Lite is skipped.*a migration"));
    tab.visit("/runs?catalog=default&namespace=" + namespace);
    tab.button("Run on all enabled tables").click();
    assertThat(tab.dialog()).containsText("is paused");
    tab.button("Run Lite").click();
    assertThat(tab.dialog()).containsText(Pattern.compile("0 runs queued.*a migration"));
  }

  @Test
  void overviewCountsDownOnlyToRunsThatCanStart() {
    create("orders", 1, ON_SCHEDULE);
    admin.post("/api/v1/pause", Map.of()).expect(200);
    tab.signIn(server.adminToken());
    Locator lite = tab.section("Schedules").locator("tbody tr").first();

    assertThat(lite).containsText("Paused");
    assertThat(lite.locator("time")).hasCount(0);
    tab.button("Resume").first().click();
    assertThat(lite.locator("time")).isVisible();
  }

  @Test
  void adviceThatIsAppliedDuringAPauseCanBeSortedAfterIt() {
    Table sales = SalesTables.create(client, name("sales"), 10);
    SalesTables.scan(sales, Expressions.equal("customer", 500), 10);
    String advice = TestAdminClient.table(name("sales")) + "/advice";
    await().until(() -> admin.get(advice).hasNonNull("suggestion"));
    tab.signIn(server.adminToken());
    tab.visit(tablePage("sales", "reads"));
    assertThat(tab.button("Apply")).isVisible();
    admin.post("/api/v1/pause", Map.of()).expect(200);

    tab.button("Apply").click();
    assertThat(tab.dialog().locator(".dialog-body"))
        .hasText(Pattern.compile("^Maintenance of all tables is paused"));
    tab.button("Apply without Full").click();
    assertThat(tab.toasts()).containsText("The order is saved, but Full did not start");
    resumeEverything();
    tab.button("Sort the files").click();
    tab.button("Run Full").click();

    await().until(() -> SalesTables.scan(sales, Expressions.equal("customer", 500), 1) <= 2);
    assertThat(tab.button("Sort the files")).hasCount(0);
  }

  @Test
  void adviceIsNotOfferedWhileAKeyCannotBeRead() {
    Table sales = SalesTables.create(client, name("sales"), 10);
    SalesTables.scan(sales, Expressions.equal("customer", 500), 10);
    sales.updateProperties().set("sinter.lite.min-files", "many").commit();
    String path = TestAdminClient.table(name("sales"));
    await().until(() -> admin.get(path + "/advice").hasNonNull("suggestion"));
    await().until(() -> admin.get(path).hasNonNull("problem"));
    tab.signIn(server.adminToken());
    tab.visit(tablePage("sales", "reads"));
    assertThat(tab.button("Apply")).isDisabled();
    assertThat(tab.section("Advice")).containsText("cannot be applied until");

    sales.updateProperties().remove("sinter.lite.min-files").commit();
    assertThat(tab.button("Apply")).isEnabled();
  }

  @Test
  void runThatCannotWorkIsNotOffered() {
    Table table = create("orders", 2, "sinter.layout", "zorder(id,gone)");
    showTables();
    tab.button("Run now").click();
    assertThat(tab.dialog()).containsText("Would rewrite 2 data files");
    tab.dialog().getByRole(RADIO).last().check();
    assertThat(tab.dialog()).containsText("\"gone\" is not a column");
    assertThat(tab.button("Run Full")).isDisabled();

    table.updateProperties().set("sinter.target-file-size", "128").commit();
    tab.dialog().getByRole(RADIO).first().check();
    assertThat(tab.dialog()).containsText("\"128\" is not a file size");
    assertThat(tab.button("Run Lite")).isDisabled();
  }

  @Test
  void candidatesRunNowDoesTheWorkOfItsRowWhichThenLeaves() {
    Table table = oneCrowdedPartition();
    Set<String> others =
        TableFiles.locations(
            TableFiles.data(table).stream()
                .filter(file -> file.partition().get(0, Long.class) != 0)
                .toList());
    tab.signIn(server.adminToken());
    tab.visit(candidates("full"));
    assertThat(tab.rows()).hasCount(1);

    tab.button("Run now").click();
    assertThat(tab.dialog())
        .containsText(Pattern.compile("Would rewrite 12 data files .* in 1 partition"));
    tab.button("Run Full").click();

    // The tab's patience is shorter than the minute after which the list is planned again anyway.
    assertThat(tab.main()).containsText("No partition qualifies");
    assertThat(TableFiles.locations(TableFiles.data(table))).hasSize(21).containsAll(others);
  }

  @Test
  void candidateOfABusyTableNamesItsRunUntilThatEnds() {
    create("orders", 3);
    Run run = occupy("orders");
    tab.signIn(server.adminToken());
    tab.visit(candidates("medium"));
    assertThat(tab.link("Full is in progress")).isVisible();

    server
        .node()
        .store()
        .runs()
        .end(run, Run.Status.SKIPPED, ReasonCode.OTHER, "", Run.Result.NONE);

    assertThat(tab.button("Run now")).isVisible();
  }

  @Test
  void candidatesShowTheirTypeAndButtonOnAPhone() {
    create("orders_from_the_northern_shops", 3);
    tab.page.setViewportSize(375, 812);
    tab.signIn(server.adminToken());
    tab.visit(candidates("medium"));

    LocatorAssertions.IsInViewportOptions whole =
        new LocatorAssertions.IsInViewportOptions().setRatio(1);
    assertThat(tab.rows().getByText("Medium")).isInViewport(whole);
    assertThat(tab.button("Run now")).isInViewport(whole);
  }

  @Test
  void runThatSplitsAFileSaysThatItLeavesMore() {
    SalesTables.create(client, name("sales"), 1)
        .updateProperties()
        .set("sinter.target-file-size", "2KB")
        .commit();
    showTables();

    tab.button("Run now").click();
    tab.dialog().getByRole(RADIO).last().check();

    assertThat(tab.dialog()).containsText(Pattern.compile("leave about \\d+ files more"));
  }

  @Test
  void savingsAfterASplitCountWhatWasAdded() {
    Table table = SalesTables.create(client, name("sales"), 1);
    table.updateProperties().set("sinter.target-file-size", "2KB").commit();
    admin.ended(admin.start(name("sales"), "full"));
    int added = TableFiles.data(table).size() - 1;

    tab.signIn(server.adminToken());
    tab.visit(tablePage("sales", "metrics"));
    assertThat(tab.section("What maintenance has saved"))
        .containsText(Pattern.compile("Files added" + added + "1 compactedBytes added\\d"));
    tab.visit("/savings?catalog=default&namespace=" + namespace);
    assertThat(tab.row("sales")).containsText(added + " added");
    assertThat(tab.section("Measured savings")).containsText("Data files added" + added);
    assertThat(sinter("stats", "--table", namespace + ".sales").out())
        .containsPattern("Data files added +" + added);
  }

  @Test
  void explanationLeadsWithWorkThatCannotRun() {
    create("orders", 1, "sinter.enabled", "true", "sinter.layout", "zorder(id,gone)");
    tab.signIn(server.adminToken());

    tab.visit(tablePage("orders", "explanation"));

    assertThat(tab.section("Why this table is or is not being maintained"))
        .containsText(Pattern.compile("medium is blocked.*\"gone\" is not a column"));
    assertThat(tab.section("Each type").locator("tbody tr").nth(1)).containsText("Blocked");
    assertThat(tab.main()).not().containsText("min-files");
  }

  @Test
  void explanationShowsCleanupThatCannotRunAndRestAfterFailuresAsBlocked() {
    create("orders", 1, "sinter.enabled", "true", "sinter.full.schedule", "0 0 * * *")
        .updateProperties()
        .set("sinter.retention.enabled", "true")
        .set("sinter.expire.enabled", "true")
        .set("gc.enabled", "false")
        .commit();
    for (int failures = 0; failures < 2; failures++) {
      Run run = await().ignoreExceptions().until(() -> occupy("orders"), Objects::nonNull);
      server
          .node()
          .store()
          .runs()
          .end(run, Run.Status.FAILED, ReasonCode.ERROR, "No space.", Run.Result.NONE);
    }
    tab.signIn(server.adminToken());

    tab.visit(tablePage("orders", "explanation"));

    Locator types = tab.section("Each type");
    assertThat(types).containsText("FullBlockedThe last 2 full runs failed");
    assertThat(types).containsText("RetentionBlockedRow retention needs a column");
    assertThat(types).containsText("ExpireBlockedThe table has gc.enabled=false");
  }

  @Test
  void thresholdIsNotShownAsTheValueThatItsKeyNeeds() {
    create("orders", 3, ON_SCHEDULE);
    tab.signIn(server.adminToken());
    tab.visit(tablePage("orders", "explanation"));
    Locator lite = tab.section("Each type").locator("tbody tr").first();
    assertThat(lite).containsText("Lower lite.min-files to 2");
    assertThat(lite).containsText("lite.min-files · Measured: 2 · Limit: 10");
  }

  /** Twenty partitions of one file, and one of twelve. */
  private Table oneCrowdedPartition() {
    Schema schema = new Schema(required(1, "id", Types.LongType.get()));
    client.createNamespace(name("orders").namespace());
    Table table =
        client.createTable(
            name("orders"), schema, PartitionSpec.builderFor(schema).truncate("id", 100).build());
    TableWriter writer = new TableWriter(table);
    AppendFiles append = table.newAppend();
    for (long file = 0; file < 32; file++) {
      long id = file < 12 ? file : 100 * file;
      writer.files().data(List.of(writer.row(id))).forEach(append::appendFile);
    }
    append.commit();
    admin.describe(name("orders"));
    return table;
  }

  private String candidates(String type) {
    return "/candidates?catalog=default&namespace=%s&type=%s".formatted(namespace, type);
  }

  private String tablePage(String table, String shown) {
    return "/tables/default/%s/%s?tab=%s".formatted(namespace, table, shown);
  }
}
