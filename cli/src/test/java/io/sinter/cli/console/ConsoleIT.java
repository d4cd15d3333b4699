package io.sinter.cli.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static com.microsoft.playwright.options.AriaRole.BUTTON;
import static com.microsoft.playwright.options.AriaRole.CHECKBOX;
import static com.microsoft.playwright.options.AriaRole.HEADING;
import static com.microsoft.playwright.options.AriaRole.LINK;
import static com.microsoft.playwright.options.AriaRole.LOG;
import static com.microsoft.playwright.options.AriaRole.SWITCH;
import static com.microsoft.playwright.options.AriaRole.TOOLTIP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.SelectOption;
import io.sinter.cli.RefusedFileTables;
import io.sinter.cli.TestAdminClient;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SalesTables;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The console's pages and forms. */
class ConsoleIT extends ConsoleFixture {
  private static final String HOSTILE =
      "<img src=x onerror=alert(1)> \"a\" 'b' c.d/e \u001b[31m 表 ?#%2F+&";
  private static final String HOSTILE_SHOWN = HOSTILE.replace("\u001b", "\\u001b");

  @Test
  void newcomerAddsACatalogAndHealsASickTable(@TempDir Path home) throws IOException {
    try (ReferenceCatalog lake = ReferenceCatalog.start(home);
        RESTCatalog direct = lake.client()) {
      Table orders = SmallFileTables.create(direct, TableIdentifier.of("sales", "orders"), 40);
      SmallFileTables.create(direct, TableIdentifier.of("sales", "customers"), 1);
      String conf =
          """
          spark.sql.catalog.lake       org.apache.iceberg.spark.SparkCatalog
          spark.sql.catalog.lake.type  rest
          spark.sql.catalog.lake.uri   %s
          """
              .formatted(lake.uri());
      Path file =
          Files.writeString(home.resolve("spark-defaults.conf"), conf, StandardCharsets.UTF_16);

      tab.visit("/");
      tab.field("Token").fill(server.adminToken());
      tab.field("Your name (optional)").fill("当番");
      tab.button("Sign in").click();
      tab.link("Catalogs").click();
      tab.link("New Catalog").click();
      tab.field("Choose a file").setInputFiles(file);
      assertThat(tab.field("Name")).hasValue("lake");
      tab.field("URI").fill(lake.uri() + "/wrong");
      tab.button("Connect").click();
      assertThat(tab.main()).containsText("Nothing was saved.");
      tab.field("URI").fill(lake.uri().toString());
      tab.button("Connect").click();
      assertThat(tab.link("View Catalogs")).isVisible();
      tab.link("View Tables").click();

      Locator row = tab.row("orders");
      assertThat(tab.row("customers")).containsText("Healthy");
      assertThat(row).containsText(Pattern.compile("66\\s*Sick.*Not compacted"));
      ConsoleTab.find(row, BUTTON, "Configure").click();
      tab.field("Full schedule").selectOption("custom");
      tab.field("Full cron").fill("17 3 * * 0");
      assertThat(tab.noteOf("Full cron").locator("li").first())
          .hasText(Pattern.compile("Sun, .* 03:17 UTC"));
      tab.button("Save").click();
      assertThat(tab.toasts()).containsText("Saved for sales.orders.");
      assertThat(policyOf(orders)).isEqualTo(Map.of("sinter.full.schedule", "17 3 * * 0"));
      assertThat(row.getByRole(SWITCH)).not().isChecked();

      row.getByRole(SWITCH).click();
      Locator badge = row.getByLabel(Pattern.compile("^Lite: success"));
      assertThat(badge).hasClass("badge good");
      assertThat(row).containsText(Pattern.compile("100\\s*Healthy"));
      badge.click();
      assertThat(tab.main().getByRole(LOG)).containsText("removed 40 data files");
      assertThat(tab.section("Files in and out").locator("tbody tr").first().locator("td"))
          .containsText(new String[] {"Data", "40", "1"});

      tab.link("View Metrics").click();
      assertThat(tab.section("Health score")).containsText("Small files40 of 40");
      assertThat(tab.section("File sizes")).containsText("1 data file,");
      assertThat(tab.section("Health over time").getByLabel(Pattern.compile("^Lite: success")))
          .isVisible();
      tab.link("Changes").click();
      assertThat(tab.rows().first()).containsText(Pattern.compile("Policy.*orders.*当番"));
      tab.link("Catalogs").click();
      ConsoleTab.find(tab.row("lake"), BUTTON, "Remove").click();
      tab.button("Remove the catalog").click();
      assertThat(tab.row("lake")).hasCount(0);
    }
  }

  @Test
  void linkSignsInAndLeavesNoTokenInTheAddress() {
    tab.visit("token=wrong");
    assertThat(tab.noteOf("Token")).hasText("The server does not know this token.");

    tab.signIn(server.adminToken());
    assertThat(tab.page).hasURL(server.adminUri() + "/#/");
    String policy = tab.page.reload().headerValue("Content-Security-Policy");
    assertThat(policy)
        .contains("default-src 'none'", "script-src 'self';")
        .doesNotContain("unsafe");
    assertThat(tab.section("Cluster"))
        .containsText(Pattern.compile("Leader.*Proxy and worker\\d of 4 slots"));

    tab.button("Sign out").click();
    tab.page.reload();
    assertThat(tab.field("Token")).isFocused();
  }

  @Test
  void hostileTextStaysTextInThePageAndTheAddress() {
    Namespace odd = Namespace.of("<b>'n\" /s 名");
    SmallFileTables.create(client, TableIdentifier.of(odd, HOSTILE), 3);
    SmallFileTables.create(
        client, TableIdentifier.of(odd, ".."), 2, "sinter.lite.schedule", HOSTILE);
    await().until(() -> admin.get("/api/v1/catalogs/default/namespaces").toString().contains("名"));
    tab.signIn(server.adminToken());
    tab.link("Tables").click();
    tab.field("Namespace").selectOption(new SelectOption().setLabel(odd.level(0)));
    assertThat(tab.row("..")).containsText(HOSTILE_SHOWN);
    tab.field("Search tables").fill("c.d/e 表 ?#%2F+&");
    assertThat(tab.rows()).hasCount(1);
    tab.page.reload();
    assertThat(tab.field("Search tables")).hasValue("c.d/e 表 ?#%2F+&");
    assertThat(tab.field("Namespace")).hasValue(odd.level(0));

    tab.link(HOSTILE_SHOWN).click();
    assertThat(tab.find(HEADING, HOSTILE_SHOWN)).isVisible();
    assertThat(tab.page.url().replaceFirst(".*?#", "")).matches("(/[\\w%.'()]+){4}");
    tab.page.reload();
    assertThat(tab.section("File sizes")).containsText("3 data files");
    tab.button("Run now").click();
    tab.button("Run Lite").click();
    tab.link("View the run").click();
    assertThat(tab.main().getByRole(LOG)).containsText("removed 3 data files");
    assertThat(tab.main().locator("h1")).containsText(HOSTILE_SHOWN);

    tab.link("Tables").click();
    tab.link("..").click();
    assertThat(tab.section("File sizes")).containsText("2 data files");
    assertThat(tab.main()).containsText(HOSTILE_SHOWN + "\" is not a cron expression");
    assertThat(tab.main().locator("img, b")).hasCount(0);
  }

  @Test
  void limitsOfANewCatalogAreShownAndItsFixedKeysAreLocked(@TempDir Path home) throws IOException {
    try (ReferenceCatalog pond = ReferenceCatalog.start(home);
        RESTCatalog owner = ReferenceCatalog.client(pond.uri(), Map.of())) {
      SmallFileTables.create(owner, name("fish"), 2, "sinter.expire.older-than", "0s");
      showTables();
      tab.link("Catalogs").click();
      tab.link("New Catalog").click();
      tab.field("Name").fill("pond");
      tab.field("URI").fill(pond.uri().toString());
      tab.field("Storage roots").fill("ponds");
      tab.field("Fixed policy").fill("expire.older-than = 30d\n\nfull.schedule=never");
      tab.button("Connect").click();
      assertThat(tab.noteOf("Storage roots")).containsText("is not absolute");
      tab.field("Storage roots").fill(home + "\n");
      tab.button("Connect").click();
      tab.link("View Catalogs").click();
      assertThat(tab.row("pond")).containsText("Storage roots: " + home);
      assertThat(tab.row("pond")).containsText("Fixed: sinter.expire.older-than=30d");

      ConsoleTab.find(tab.row("pond"), LINK, "View Tables").click();
      ConsoleTab.find(tab.row("fish"), BUTTON, "Configure").click();
      assertThat(tab.field("Full schedule")).isDisabled();
      assertThat(tab.field("Lite schedule")).isEnabled();
      assertThat(tab.field("Snapshots older than")).isDisabled();
      tab.page.keyboard().press("Escape");
      tab.visit("/tables/pond/" + namespace + "/fish?tab=policy");
      assertThat(tab.rows().filter(new Locator.FilterOptions().setHasText("expire.older-than")))
          .containsText(Pattern.compile("30d.*Ignores 0s from.*Fixed by the catalog"));
    } finally {
      admin.send("DELETE", "/api/v1/catalogs/pond", "");
    }
  }

  @Test
  void tablePageShowsTheReadableViewsLagAndWhyItGrows() {
    Table table =
        create("accounts", 2, "sinter.readable.enabled", "true", "sinter.readable.max-lag", "2s");
    tab.signIn(server.adminToken());
    tab.visit("/tables/default/" + namespace + "/accounts");
    assertThat(tab.main()).containsText("Up to date, with a limit of 2.0s");

    sinter("pause", "--table", name("accounts").toString()).succeeded();
    await().until(() -> admin.describe(name("accounts")).at("/readable/problem").isTextual());
    SmallFileTables.append(table, 1);

    assertThat(tab.main())
        .containsText(Pattern.compile("The readable view is .* behind.*is paused"));
    sinter("resume", "--table", name("accounts").toString()).succeeded();
  }

  @Test
  void badCronAndSizeAreRefusedBesideTheirFieldsAndNothingIsSaved() {
    Table table = create("orders", 2);
    showTables();
    tab.button("Configure").click();
    tab.field("Lite schedule").selectOption(new SelectOption().setLabel("Every 30 minutes"));
    tab.field("Medium schedule").selectOption("custom");
    tab.field("Medium cron").fill("61 * * * *");
    Locator advanced = tab.dialog().getByText("Advanced");
    advanced.click();
    tab.field("Target file size").fill("lots");
    advanced.click();
    tab.button("Save").click();

    assertThat(tab.noteOf("Target file size")).containsText("\"lots\" is not a size");
    assertThat(tab.noteOf("Target file size")).isVisible();
    assertThat(tab.noteOf("Medium cron")).containsText("is not a cron expression");
    assertThat(tab.field("Medium cron")).isFocused();
    assertThat(policyOf(table)).isEmpty();

    tab.field("Medium cron").fill("1 * * * *");
    tab.field("Target file size").fill("128MB");
    tab.field("Full window").fill("sat-sun");
    tab.page.keyboard().press("Enter");
    assertThat(tab.button("Configure")).isFocused();
    assertThat(policyOf(table))
        .isEqualTo(
            Map.of(
                "sinter.lite.schedule", "*/30 * * * *",
                "sinter.medium.schedule", "1 * * * *",
                "sinter.full.window", "sat-sun",
                "sinter.target-file-size", "128MB"));
  }

  @Test
  void manyTablesAreConfiguredTogetherAndKeepTheirOtherSettings() {
    Table first = create("a", 1, "sinter.lite.schedule", "never");
    Table second = create("b", 1);
    Table left = create("c", 1);
    showTables();
    tab.field("Select this page").check();
    // To uncheck a box that is not yet drawn as checked would do nothing.
    assertThat(tab.field("Select " + namespace + ".c")).isChecked();
    tab.field("Select " + namespace + ".c").uncheck();
    ConsoleTab.find(tab.field("Selected tables"), BUTTON, "Configure").click();
    tab.field("Full schedule").selectOption(new SelectOption().setLabel("Every 24 hours"));
    tab.button("Save").click();

    assertThat(tab.toasts()).containsText("Saved for 2 tables.");
    assertThat(policyOf(first))
        .isEqualTo(Map.of("sinter.lite.schedule", "never", "sinter.full.schedule", "0 0 * * *"));
    assertThat(policyOf(second)).isEqualTo(Map.of("sinter.full.schedule", "0 0 * * *"));
    assertThat(policyOf(left)).isEmpty();
  }

  @Test
  void adviceIsAppliedOnceConfirmedAndItsSavingsAreShownAndExported() throws IOException {
    Table sales = scanned("sales");
    String savings = "/savings?catalog=default&namespace=" + namespace;
    tab.signIn(server.adminToken());
    tab.visit(savings);
    tab.link("Review").click();
    assertThat(tab.section("Filter columns")).containsText(Pattern.compile("customer100%.*Little"));
    tab.button("Apply").click();
    assertThat(tab.dialog()).containsText(Pattern.compile("sort\\(customer\\).*rewrites 10 files"));
    tab.button("Apply and run Full").click();
    tab.link("Follow the run").click();
    assertThat(tab.main().getByRole(LOG)).containsText("removed 10 data files");
    admin.ended(
        admin.get(TestAdminClient.table(name("sales")) + "/runs").at("/runs/0/id").asText());
    int files = SalesTables.scan(sales, Expressions.equal("customer", 500), 1);
    await()
        .until(
            () ->
                admin.get("/api/v1" + savings).at("/totals/measured/scans-compared").asInt() == 1);

    tab.visit(savings);
    assertThat(tab.row("sales")).containsText("10 → " + files);
    assertThat(tab.section("Estimated savings")).containsText("File opens saved" + (10 - files));
    Path csv = tab.page.waitForDownload(() -> tab.button("Export CSV").click()).path();
    assertThat(Files.readString(csv)).startsWith("\uFEFFcatalog,").contains("\"sales\"");
  }

  @Test
  void readTokenSeesNoControlThatItCannotUse() {
    create("orders", 12);
    scanned("sales");
    String run = occupy("orders").id();
    String pause = "{\"namespace\": [\"" + namespace + "\"], \"deletes\": true}";
    admin.send("POST", "/api/v1/pause", pause).expect(200);
    String table = "/tables/default/" + namespace + "/orders";
    Map<String, String> pagesAndTheirContent =
        Map.of(
            "/",
            "is paused",
            "/catalogs",
            "Connected",
            "/catalogs/new",
            "There is no such page",
            "/tables?catalog=default&namespace=" + namespace,
            "View Metrics",
            "/candidates?catalog=default&namespace=" + namespace,
            "The whole table",
            "/runs",
            "View Log",
            "/runs/" + run,
            "Details",
            table,
            "Small files",
            table.replace("orders", "sales") + "?tab=reads",
            "sort(customer)",
            table + "?tab=policy",
            "target-file-size");
    Pattern onlyLooks =
        Pattern.compile(
            "Table|Health|Files|File reduction|Size|Payoff|Metrics|Explain|Explanation|Reads|Runs|Savings|Snapshots|Cleanup|Policy|Connect an engine");
    tab.signIn(READ_TOKEN);

    pagesAndTheirContent.forEach(
        (page, content) -> {
          tab.visit(page);
          assertThat(tab.main()).containsText(content);
          assertThat(tab.main().getByLabel("Loading")).hasCount(0);
          assertThat(tab.main().getByRole(BUTTON).allInnerTexts())
              .as(page)
              .allMatch(onlyLooks.asMatchPredicate());
          assertThat(tab.main().getByRole(SWITCH).or(tab.main().getByRole(CHECKBOX))).hasCount(0);
          assertThat(tab.link("New Catalog")).hasCount(0);
        });

    tab.visit(table + "?tab=cleanup");
    SmallFileTables.append(client.loadTable(name("orders")), 1);
    previewExpiry();
    assertThat(tab.dialog().getByRole(BUTTON)).hasText(new String[] {"", "Close", "Preview again"});
    admin.send("POST", "/api/v1/resume", pause).expect(200);
  }

  @Test
  void badgesTellEachOutcomeInWordsAndARunInProgressIsNamed() {
    create("orders", 1);
    admin.ended(admin.start(name("orders"), "lite"));
    String run = occupy("orders").id();
    showTables();

    tab.page.getByLabel(Pattern.compile("^Lite: skipped")).focus();
    assertThat(tab.page.getByRole(TOOLTIP))
        .containsText(Pattern.compile("LiteSkipped(just now|.* ago)"));
    tab.page.keyboard().press("Tab");
    assertThat(tab.page.getByRole(TOOLTIP)).containsText("MediumNever run");
    tab.page.keyboard().press("Escape");
    assertThat(tab.page.getByRole(TOOLTIP)).hasCount(0);
    tab.page.locator(".badge.warn").hover();
    assertThat(tab.page.getByRole(TOOLTIP)).containsText(Pattern.compile("Full(Running|Queued)"));

    tab.button("Run now").click();
    tab.button("Run Lite").click();
    ConsoleTab.find(tab.dialog(), LINK, "View that run").click();
    tab.button("Cancel").click();
    tab.button("Cancel the run").click();
    assertThat(tab.toasts()).containsText("The run is being cancelled.");
    assertThat(admin.get("/api/v1/changes?action=cancel").toString()).contains(run);
  }

  @Test
  void updatesAndOutagesLeaveAHalfFilledFormAlone() {
    Table table = create("orders", 1);
    showTables();
    tab.button("Configure").click();
    tab.field("Full schedule").selectOption("custom");
    tab.field("Full cron").fill("5  * * 1");
    List.of("Home", "ArrowRight", "ArrowRight").forEach(tab.page.keyboard()::press);

    tab.page.route("**/api/v1/**", Route::abort);
    assertThat(tab.page.locator("main")).containsText("Cannot reach Sinter");
    SmallFileTables.append(table, 39);
    tab.page.unrouteAll();
    assertThat(tab.rows()).containsText("Sick");
    assertThat(tab.page.locator("main")).not().containsText("Cannot reach Sinter");

    tab.page.keyboard().type("4");
    assertThat(tab.field("Full cron")).hasValue("5 4 * * 1");
  }

  @Test
  void refusedFileIsShownAsTextUntilItLeavesTheTable() {
    Table table = create("orders", 3);
    DataFile bad = TableFiles.data(table).get(0);
    RefusedFileTables.record(server, table, List.of(bad), HOSTILE);
    admin.get(TestAdminClient.table(name("orders")) + "/explain");
    tab.signIn(server.adminToken());
    tab.visit("/tables/default/" + namespace + "/orders");

    assertThat(tab.main()).containsText("Sinter refuses to rewrite 1 file.");
    tab.button("Explain").click();
    Locator refused = tab.section("Refused files");
    assertThat(refused).containsText("Fix the column's type or the name mapping");
    assertThat(refused.locator("td")).containsText(new String[] {"Value", HOSTILE_SHOWN});
    assertThat(refused.locator("code")).hasText(bad.location());
    assertThat(refused.locator("img")).hasCount(0);

    table.newDelete().deleteFile(bad).commit();
    assertThat(refused).hasCount(0);
    assertThat(tab.main()).not().containsText("refuses");
  }

  @Test
  void runThatRefusesAFileShowsWhatItDidAndWhatItLeft() {
    DataFile bad = RefusedFileTables.createWithTextForADate(client, name("orders"));
    admin.ended(admin.start(name("orders"), "lite"));
    tab.signIn(server.adminToken());
    tab.visit("/tables/default/" + namespace + "/orders?tab=runs");

    assertThat(tab.main())
        .containsText(
            Pattern.compile("Success.*Removed 3 data files.*added 1 data file.*Cannot rewrite"));
    tab.link("View Log").click();
    assertThat(tab.main().locator(".notice.warn")).containsText(bad.location());
  }

  /** A table with a suggestion. */
  private Table scanned(String name) {
    Table table = SalesTables.create(client, name(name), 10);
    SalesTables.scan(table, Expressions.equal("customer", 500), 10);
    await()
        .until(
            () ->
                admin.get(TestAdminClient.table(name(name)) + "/advice").hasNonNull("suggestion"));
    return table;
  }

  private static Map<String, String> policyOf(Table table) {
    table.refresh();
    return table.properties().entrySet().stream()
        .filter(property -> property.getKey().startsWith("sinter."))
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
