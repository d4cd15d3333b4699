package io.sinter.cli.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static com.microsoft.playwright.options.AriaRole.BUTTON;
import static com.microsoft.playwright.options.AriaRole.SWITCH;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Route;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.junit.jupiter.api.Test;

/** Configure and the switch show what is stored, where it comes from, and what is wrong with it. */
class ConfigureIT extends ConsoleFixture {
  @Test
  void tableWithBadKeysShowsItsStoredSwitchAndCanBeTurnedOff() {
    Table table =
        create(
            "orders",
            2,
            "sinter.enabled",
            "true",
            "sinter.target-file-size",
            "128",
            "sinter.lite.min-filez",
            "3");
    showTables();
    assertThat(tab.row("orders")).containsText("\"128\" is not a file size");
    assertThat(theSwitch()).isChecked();

    tab.link("orders").click();
    for (String name : List.of("Reads", "Runs", "Savings", "Cleanup", "Policy", "Snapshots")) {
      tab.button(name).click();
      assertThat(tab.button(name)).hasAttribute("aria-current", "true");
      assertThat(tab.main().getByLabel("Loading")).hasCount(0);
      assertThat(tab.main()).not().containsText("This cannot be shown");
    }
    assertThat(tab.section("Snapshots")).containsText("Append");

    tab.button("Configure").click();
    assertThat(tab.noteOf("Target file size")).containsText("\"128\" is not a file size");
    assertThat(tab.dialog()).not().containsText("disabled");
    inherit("lite.min-filez");
    save();
    assertThat(tab.main()).not().containsText("min-filez");
    theSwitch().click();
    assertThat(tab.toasts()).containsText("is disabled");

    tab.button("Configure").click();
    tab.field("Target file size").fill("128MB");
    save();
    assertThat(tab.main()).not().containsText("Cannot read");
    assertThat(theSwitch()).not().isChecked();
    assertThat(keysOf(table))
        .isEqualTo(Map.of("sinter.enabled", "false", "sinter.target-file-size", "128MB"));
  }

  @Test
  void inheritedValuesAreMarkedAndOwnOnesGoBackToThem() {
    inNamespace(Map.of("sinter.enabled", "true", "sinter.full.schedule", "0 0 * * *"));
    Table table =
        create(
            "orders",
            1,
            "sinter.enabled",
            "false",
            "sinter.full.schedule",
            "5 4 * * *",
            "sinter.lite.on-commit",
            "false");
    showTables();
    assertThat(tab.row("orders")).not().containsText("Inherited");
    tab.button("Configure").click();
    assertThat(originOf("Lite schedule")).hasText("Default");
    assertThat(originOf("Full schedule")).containsText("Set here");
    inherit("Full schedule");
    assertThat(tab.field("Full schedule")).hasValue("0 0 * * *");
    assertThat(originOf("Full schedule")).hasText("Inherited from namespace " + namespace);
    inherit("Maintain the table");
    inherit("Also run Lite after commits");
    save();

    assertThat(keysOf(table)).isEmpty();
    assertThat(theSwitch()).isChecked();
    assertThat(tab.row("orders")).containsText("Inherited");
  }

  @Test
  void manyTablesGoBackToTheInheritedSchedule() {
    Table first = create("a", 1, "sinter.lite.schedule", "never", "sinter.layout", "none");
    Table second = create("b", 1, "sinter.lite.schedule", "5 4 * * *");
    showTables();
    tab.field("Select this page").check();
    ConsoleTab.find(tab.field("Selected tables"), BUTTON, "Configure").click();
    inherit("Lite schedule");
    save();

    assertThat(keysOf(first)).isEqualTo(Map.of("sinter.layout", "none"));
    assertThat(keysOf(second)).isEmpty();
  }

  @Test
  void retentionThatAnEngineLeftOnANamespaceIsShownAsIgnoredAndRemoved() {
    inNamespace(Map.of("sinter.retention.keep", "90d"));
    create("orders", 1);
    showTables();
    tab.link("orders").click();
    tab.button("Policy").click();
    assertThat(tab.rows().filter(new Locator.FilterOptions().setHasText("retention.keep")))
        .containsText(Pattern.compile("–Ignores 90d from namespace.*never inherited.*Default"));

    tab.link(namespace).click();
    tab.button("Configure namespace").click();
    assertThat(tab.noteOf("retention.keep")).containsText("never inherited");
    tab.field("retention.keep").fill("30d");
    tab.button("Save").click();
    assertThat(tab.noteOf("retention.keep")).containsText("never inherited");
    inherit("retention.keep");
    save();
    assertThat(client.loadNamespaceMetadata(Namespace.of(namespace)))
        .doesNotContainKey("sinter.retention.keep");
  }

  @Test
  void nextTimesAreThoseOfTheZoneInForce() {
    inNamespace(Map.of("sinter.time-zone", "Asia/Kolkata"));
    create("orders", 1, "sinter.time-zone", "Asia/Tokyo");
    showTables();
    tab.button("Configure").click();
    tab.field("Full schedule").selectOption("custom");
    Locator note = tab.noteOf("Full cron");
    assertThat(note).containsText("02:00 GMT+9");

    tab.dialog().getByText("Advanced").click();
    tab.field("Time zone").fill("");
    assertThat(note).containsText("02:00 GMT+5:30");
    tab.field("Time zone").fill("UTC+3");
    assertThat(note).containsText("02:00 GMT+3");
    tab.field("Time zone").fill("Mars");
    assertThat(note).containsText("\"Mars\" is not a time zone");
    tab.field("Time zone").fill("America/New_York");
    tab.field("Full cron").fill("0 25 * * *");
    assertThat(note).containsText("The hour is \"25\"");
    tab.field("Full cron").fill("0 9 * * sun-thu");
    assertThat(note).containsText(Pattern.compile("09:00 GMT-[45]"));
  }

  @Test
  void saveThatFailsAfterItsDialogHasClosedIsReported() {
    create("orders", 1);
    showTables();
    closeWhileSaving("lots", Route::resume);
    assertThat(tab.toasts()).containsText(Pattern.compile("Configure.*\"lots\" is not a size"));

    closeWhileSaving(
        "1GB",
        route ->
            route.fulfill(
                new Route.FulfillOptions()
                    .setStatus(503)
                    .setContentType("application/json")
                    .setBody("{\"error\": {\"message\": \"The catalog is down.\"}}")));
    assertThat(tab.toasts()).containsText("The catalog is down.");
  }

  private void closeWhileSaving(String size, Consumer<Route> answer) {
    List<Route> held = new ArrayList<>();
    tab.page.route("**/api/v1/policy", held::add);
    tab.button("Configure").click();
    tab.dialog().getByText("Advanced").click();
    tab.field("Target file size").fill(size);
    tab.button("Save").click();
    tab.page.waitForCondition(() -> !held.isEmpty());
    tab.page.keyboard().press("Escape");
    assertThat(tab.dialog()).hasCount(0);
    answer.accept(held.get(0));
  }

  private void inNamespace(Map<String, String> properties) {
    client.createNamespace(Namespace.of(namespace), new HashMap<>(properties));
  }

  private Locator theSwitch() {
    return tab.find(SWITCH, "Maintenance of " + namespace + ".orders");
  }

  private Locator originOf(String label) {
    return tab.field("Origin of " + label);
  }

  private void inherit(String label) {
    originOf(label).getByRole(BUTTON).click();
  }

  private void save() {
    tab.button("Save").click();
    assertThat(tab.dialog()).hasCount(0);
  }

  private static Map<String, String> keysOf(Table table) {
    table.refresh();
    Map<String, String> keys = new HashMap<>(table.properties());
    keys.keySet().removeIf(key -> !key.startsWith("sinter."));
    return keys;
  }
}
