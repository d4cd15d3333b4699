package io.sinter.cli.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static com.microsoft.playwright.options.AriaRole.HEADING;
import static com.microsoft.playwright.options.AriaRole.SWITCH;
import static com.microsoft.playwright.options.AriaRole.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.Locator;
import io.sinter.cli.TestAdminClient;
import io.sinter.cli.catalogs.FaultyGateway;
import io.sinter.cli.config.Configuration;
import io.sinter.cli.server.Server;
import io.sinter.cluster.registry.CatalogRegistry;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A catalog's life in the console: added, connected to, changed, failing and removed. */
@Tag("slow")
class ConsoleCatalogsIT extends ConsoleFixture {
  private static final String CATALOGS = "/api/v1/catalogs";

  private ReferenceCatalog lake;
  private FaultyGateway gateway;
  private String catalog;

  @BeforeEach
  void startCatalog(@TempDir Path home) throws IOException {
    lake = ReferenceCatalog.start(home);
    gateway = new FaultyGateway(lake.uri());
    catalog = "lake_" + namespace;
    tab.signIn(server.adminToken());
  }

  @AfterEach
  void stopCatalog() {
    gateway.close();
    server.catalogs().entries().stream()
        .filter(CatalogRegistry.Entry::added)
        .forEach(entry -> server.catalogs().remove(entry.settings().name()));
    lake.close();
  }

  @Test
  void removedCatalogLeavesNoBannerAndNoBrokenLink() throws IOException {
    createInLake(name("orders"));
    add(Map.of());
    String run = runOn(name("orders"));
    admin.post("/api/v1/pause", Map.of("catalog", catalog)).expect(200);
    admin.post("/api/v1/pause", Map.of("deletes", true)).expect(200);
    tab.visit("/catalogs");
    tab.button("Remove").click();
    tab.button("Remove the catalog").click();
    assertThat(tab.row(catalog)).hasCount(0);

    tab.link("Overview").click();
    assertThat(tab.main()).containsText("Deleting files of all tables");
    assertThat(tab.main()).not().containsText("catalog " + catalog + " is paused");
    tab.button("Resume").click();

    tab.visit("/runs?catalog=" + catalog);
    assertThat(tab.find(TABLE, "Runs")).containsText("orders");
    assertThat(tab.link("orders")).hasCount(0);
    tab.visit("/tables?catalog=" + catalog);
    assertThat(tab.main()).containsText("There is no catalog named");
    assertThat(tab.main().innerText()).doesNotContain("Loading", "Pause catalog");
    tab.visit("/runs/" + run);
    assertThat(tab.main()).containsText("no longer has this table");
    assertThat(tab.link("View Metrics")).hasCount(0);
    tab.visit("/changes?action=run&catalog=" + catalog);
    tab.link("orders").click();
    assertThat(tab.main()).containsText("Sinter has no table of this name");
    tab.link("View its namespace's runs").click();
    assertThat(tab.find(TABLE, "Runs")).containsText("orders");

    tab.link("Catalogs").click();
    assertThat(tab.section("Dormant pauses")).containsText("catalog " + catalog);
    tab.button("Resume").click();
    assertThat(tab.section("Dormant pauses")).hasCount(0);
  }

  @Test
  void runAndPauseFollowARenamedTable() {
    create("before", 2);
    admin.ended(admin.start(name("before"), "lite"));
    Map<String, Object> table = Map.of("namespace", List.of(namespace), "name", "before");
    admin.post("/api/v1/pause", table).expect(200);
    client.renameTable(name("before"), name("after"));
    await().until(() -> admin.get("/api/v1/tables").toString().contains("\"after\""));
    // A refresh that began before the rename lists the old name again, until the next one.
    await().until(server.node().refresher()::isIdle);

    tab.visit("/runs?catalog=default&namespace=" + namespace);
    assertThat(tab.link("before")).hasAttribute("href", Pattern.compile("/after$"));
    tab.link("before").click();
    assertThat(tab.find(HEADING, "after")).isVisible();
    assertThat(tab.main()).containsText(namespace + ".after is paused");
    tab.button("Resume").click();
    assertThat(tab.button("Resume")).hasCount(0);

    client.dropTable(name("after"));
    assertThat(tab.main()).containsText("Sinter has no table of this name");
    assertThat(tab.button("Run now")).hasCount(0);
  }

  @Test
  void cancelDuringConnectAddsNothing() {
    CompletableFuture<Boolean> release = gateway.hold();
    connect(gateway.uri().toString());
    await().until(() -> gateway.held() > 0);
    tab.link("Cancel").click();
    assertThat(tab.row("default")).isVisible();
    release.complete(true);

    JsonNode change =
        await()
            .until(
                () -> admin.get("/api/v1/changes?catalog=" + catalog + "_again").at("/changes/0"),
                known -> !known.path("outcome").asText().equals("unknown"));
    assertThat(change.path("error").asText()).contains("cancelled");
    assertThat(admin.get(CATALOGS).toString()).doesNotContain(catalog);
  }

  @Test
  void catalogIsNotAddedAgainUnderAnotherAddress() throws IOException {
    createInLake(name("orders"));
    add(Map.of());
    connect("http://localhost:" + lake.uri().getPort());

    assertThat(tab.main()).containsText("Nothing was saved");
    assertThat(tab.main()).containsText("catalog " + catalog);
  }

  @Test
  void refusalsNameNoFlagAndQuoteNoParser() {
    add(Map.of());
    tab.visit("/catalogs/new");
    tab.field("Name").fill(catalog);
    tab.field("URI").fill(gateway.uri().toString());
    tab.button("Connect").click();
    assertThat(tab.main()).containsText("There is already a catalog named");
    assertThat(tab.main()).not().containsText("--replace");

    gateway.script = request -> new FaultyGateway.Answer(200, "<html>Sign in</html>");
    connect(gateway.uri().toString());
    assertThat(tab.main()).containsText("not valid JSON");
    assertThat(tab.main()).not().containsText("Unexpected character");
  }

  @Test
  void savingsOfARemovedCatalogStayInBothTotals() throws IOException {
    createInLake(name("orders"));
    add(Map.of());
    runOn(name("orders"));
    admin.send("DELETE", CATALOGS + "/" + catalog, "").expect(200);

    long saved = admin.get("/api/v1/overview").at("/savings/files-saved").asLong();
    assertThat(saved).isGreaterThanOrEqualTo(11);
    tab.visit("/savings");
    assertThat(tab.rows().last()).containsText("Tables no longer listed");
    assertThat(tab.section("Measured savings"))
        .containsText("Data files removed" + saved + "Delete");
  }

  @Test
  void credentialIsChangedAfterATest() {
    add(Map.of("token", "the-former-token", "s3.secret-access-key", "kept-secret"));
    gateway.script =
        request -> request.isSinters() ? request.pass() : new FaultyGateway.Answer(401, "{}");
    tab.visit("/catalogs");
    assertThat(tab.row(catalog)).containsText("Failing");
    tab.link("Edit").click();

    tab.field("Bearer token").fill("a-mistyped-token");
    tab.button("Test and save").click();
    assertThat(tab.main()).containsText("Nothing was saved");
    tab.field("Bearer token").fill(FaultyGateway.SINTERS_TOKEN);
    tab.field("URI").fill(lake.uri().toString());
    tab.button("Test and save").click();
    assertThat(tab.main()).containsText("Give s3.secret-access-key again");
    tab.field("URI").fill(gateway.uri().toString());
    tab.button("Test and save").click();

    assertThat(tab.row(catalog)).containsText("Connected");
    assertThat(server.catalogs().entry(catalog).settings().properties())
        .isEqualTo(
            Map.of("token", FaultyGateway.SINTERS_TOKEN, "s3.secret-access-key", "kept-secret"));
  }

  @Test
  void uriAndSnippetsForEnginesCanBeCopied() {
    String uri = server.catalogUri().toString();
    tab.page.context().grantPermissions(List.of("clipboard-read", "clipboard-write"));
    tab.visit("/catalogs");
    assertThat(tab.row("default")).containsText(uri);
    tab.button("Connect an engine").click();

    for (String engine : List.of("Spark", "Trino", "Flink", "PyIceberg")) {
      tab.button(engine).click();
      assertThat(tab.dialog().locator("#snippet")).containsText(uri);
    }
    tab.button("Copy the snippet").click();
    assertThat(tab.dialog()).containsText("Copied");
    assertThat(tab.page.evaluate("navigator.clipboard.readText()"))
        .isEqualTo(admin.get(CATALOGS + "/default/engines").at("/snippets/3/text").asText());
  }

  @Test
  void embeddedCatalogShowsTheCatalogPortAndNotItsOwn(@TempDir Path data) {
    try (Server plain =
            Server.start(Configuration.of(onFreePorts(data), Map.of()), Clock.systemUTC());
        ConsoleTab own = chromium.open(plain.adminUri())) {
      own.signIn(plain.adminToken());
      own.visit("/catalogs");

      assertThat(own.row("default")).containsText(plain.catalogUri().toString());
      assertThat(own.main().innerText())
          .doesNotContain(plain.catalogs().entry("default").settings().uri().toString());
    }
  }

  @Test
  void uriIsCopiedWhereThereIsNoClipboardApi() {
    tab.page.context().grantPermissions(List.of("clipboard-read", "clipboard-write"));
    tab.visit("/catalogs");
    tab.page.evaluate(
        """
        window.hidden = navigator.clipboard;
        Object.defineProperty(navigator, "clipboard", { value: undefined });
        hidden.writeText("");
        """);
    tab.button("Connect an engine").click();
    tab.button("Copy the URI").click();

    assertThat(tab.dialog()).containsText("Copied");
    assertThat(tab.page.evaluate("hidden.readText()")).isEqualTo(server.catalogUri().toString());
  }

  @Test
  void switchThatItsCatalogFixesIsLocked() throws IOException {
    try (RESTCatalog owner = lake.client()) {
      SmallFileTables.create(owner, name("orders"), 1, "sinter.enabled", "true");
    }
    Map<String, String> fixed = Map.of("enabled", "false");
    admin
        .post(CATALOGS, Map.of("name", catalog, "uri", lake.uri(), "fixed-policy", fixed))
        .expect(201);
    tab.visit("/tables?catalog=" + catalog);

    assertThat(tab.row("orders")).containsText("OffFixed");
    assertThat(tab.row("orders").getByRole(SWITCH)).isDisabled();
    tab.button("Configure").click();
    Locator box = tab.dialog().getByLabel("Maintain the table").first();
    assertThat(box).isDisabled();
    assertThat(box).not().isChecked();
  }

  @Test
  void catalogThatHangsIsShownAsFailingAndCanBeRemoved() {
    add(Map.of());
    tab.visit("/catalogs");
    assertThat(tab.row(catalog)).containsText("Connected");
    CompletableFuture<Boolean> release = gateway.hold();

    assertThat(tab.row(catalog)).containsText("Failing");
    assertThat(tab.row(catalog)).containsText("has not answered");
    tab.button("Remove").click();
    tab.button("Remove the catalog").click();
    assertThat(tab.row(catalog)).hasCount(0);
    assertThat(release).isNotDone();
  }

  @Test
  void longNamesPushNothingOutOfView() throws IOException {
    catalog = "analytics_production_eu_west_1";
    TableIdentifier table = TableIdentifier.of("customer_".repeat(8), "order_events_".repeat(8));
    createInLake(table);
    add(Map.of());
    String run = runOn(table);
    List<String> levels = List.of(table.namespace().levels());
    Map<String, Object> place = Map.of("catalog", catalog, "namespace", levels);
    admin.post("/api/v1/pause", place).expect(200);
    String filter = "?catalog=" + catalog + "&namespace=" + table.namespace();

    for (String page :
        List.of(
            "/catalogs",
            "/",
            "/tables" + filter,
            "/tables/%s/%s/%s".formatted(catalog, table.namespace(), table.name()),
            "/runs" + filter,
            "/runs/" + run,
            "/savings" + filter,
            "/changes" + filter)) {
      tab.visit(page);
      assertThat(tab.main()).containsText(page.equals("/catalogs") ? catalog : "customer_");
      assertThat(tab.page.locator(".skeleton")).hasCount(0);
      for (int width : List.of(1440, 1280, 1024, 768, 375)) {
        tab.page.setViewportSize(width, 900);
        assertThat(outOfView(tab.main())).as("%s at %d", page, width).isEqualTo(List.of());
      }
    }
    admin.post("/api/v1/resume", place).expect(200);
  }

  /** The controls that only scrolling sideways would show. A row of tabs may scroll. */
  private static Object outOfView(Locator within) {
    return within.evaluate(
        """
        (root) => [...root.querySelectorAll("a, button:not(.tabs *), select, h1")]
          .filter((control) => {
            const frame = control.closest(".scroller") ?? document.documentElement;
            return control.getBoundingClientRect().right > frame.getBoundingClientRect().right + 1;
          })
          .map((control) => control.textContent)
        """);
  }

  private void connect(String uri) {
    tab.visit("/catalogs/new");
    tab.field("Name").fill(catalog + "_again");
    tab.field("URI").fill(uri);
    tab.button("Connect").click();
  }

  private void add(Map<String, String> properties) {
    admin
        .post(CATALOGS, Map.of("name", catalog, "uri", gateway.uri(), "properties", properties))
        .expect(201);
    await().until(() -> server.node().poller().lastRound(catalog).isPresent());
  }

  private void createInLake(TableIdentifier table) throws IOException {
    try (RESTCatalog owner = lake.client()) {
      SmallFileTables.create(owner, table, 12);
    }
  }

  private String runOn(TableIdentifier table) {
    String path = TestAdminClient.table(table).replace("/default/", "/" + catalog + "/");
    String run = admin.post(path + "/runs", Map.of()).expect(202).path("id").asText();
    admin.ended(run);
    return run;
  }
}
