package io.sinter.cli.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static com.microsoft.playwright.options.AriaRole.HEADING;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cli.ServerFixture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** The console in headless Chromium, on a real server, with a new tab for each test. */
abstract class ConsoleFixture extends ServerFixture {
  Chromium chromium;
  ConsoleTab tab;

  @BeforeAll
  void startBrowser() {
    chromium = new Chromium();
  }

  @BeforeEach
  void openTab() {
    tab = chromium.open(server.adminUri());
  }

  @AfterEach
  void closeTab() {
    tab.close();
  }

  @AfterAll
  void stopBrowser() {
    chromium.close();
  }

  void showTables() {
    tab.signIn(server.adminToken());
    tab.visit("/tables?catalog=default&namespace=" + namespace);
    assertThat(tab.find(HEADING, "Tables")).isVisible();
  }

  void previewExpiry() {
    tab.button("Preview expire").click();
    tab.field("Snapshots older than").fill("-");
    tab.button("Preview again").click();
    assertThat(tab.dialog()).containsText("\"-\" is not a");
    tab.field("Snapshots older than").fill("0s");
    tab.button("Preview again").click();
    assertThat(tab.dialog()).containsText("Would expire 1 snapshot");
  }
}
