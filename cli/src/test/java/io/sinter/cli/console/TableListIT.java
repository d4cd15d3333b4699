package io.sinter.cli.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import io.sinter.testing.SmallFileTables;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The list of tables, while the tables change. */
class TableListIT extends ConsoleFixture {
  private static final int PAGE = 50;

  @Test
  void droppedTableLeavesTheSelection() {
    create("a", 1);
    create("b", 1);
    showTables();
    tab.field("Select this page").check();
    assertThat(tab.field("Selected tables")).containsText("2 selected");

    client.dropTable(name("a"), false);
    assertThat(tab.field("Selected tables")).containsText("1 selected");
    client.dropTable(name("b"), false);
    create("b", 1);
    assertThat(tab.field("Selected tables")).hasCount(0);
  }

  @Test
  void healedTableKeepsItsRowAndOneDroppedFromAnotherPageLeavesTheSelection() {
    for (int i = 0; i < PAGE + 1; i++) {
      SmallFileTables.create(client, name("fine%02d".formatted(i)), 0);
    }
    create("sick", 12);
    showTables();
    assertThat(tab.main()).containsText("52 tables");
    tab.button("Health").click();
    assertThat(tab.rows().first()).containsText("sick");

    admin.ended(admin.start(name("sick"), "full"));
    assertThat(tab.rows().first()).containsText(Pattern.compile("sick.*100"));
    assertThat(tab.rows()).hasCount(PAGE);
    tab.button("Update the order").click();
    assertThat(tab.row("sick")).hasCount(0);
    assertThat(tab.button("Update the order")).hasCount(0);

    tab.field("Select this page").check();
    tab.button("Select all 52").click();
    assertThat(tab.field("Selected tables")).containsText("52 selected");
    client.dropTable(name("sick"), false);
    assertThat(tab.field("Selected tables")).containsText("51 selected");
  }

  @Test
  void tableThatHealsOutOfTheChosenBandStaysUntilItIsDropped() {
    create("sick", 12);
    tab.signIn(server.adminToken());
    String band = admin.describe(name("sick")).path("band").asText();
    tab.visit("/tables?catalog=default&namespace=" + namespace + "&band=" + band);
    assertThat(tab.row("sick")).isVisible();

    admin.ended(admin.start(name("sick"), "full"));
    assertThat(tab.row("sick")).containsText(Pattern.compile("sick.*100"));
    client.dropTable(name("sick"), false);
    assertThat(tab.main()).containsText("No table matches");
  }
}
