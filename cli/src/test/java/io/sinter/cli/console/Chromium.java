package io.sinter.cli.console;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The headless Chromium on the path. Playwright downloads no browser of its own. */
final class Chromium implements AutoCloseable {
  static final double PATIENCE_MILLIS = 20_000;

  private static final List<String> OFF_THE_NETWORK =
      List.of(
          "--disable-gpu",
          "--disable-quic",
          "--no-first-run",
          "--disable-background-networking",
          "--disable-component-update",
          "--disable-sync");

  private final Playwright playwright;
  private final Browser browser;

  Chromium() {
    BrowserType.LaunchOptions options =
        new BrowserType.LaunchOptions()
            .setExecutablePath(program())
            .setArgs(OFF_THE_NETWORK)
            // Chromium has no sandbox for root.
            .setChromiumSandbox(!"root".equals(System.getProperty("user.name")));
    playwright =
        Playwright.create(
            new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
    browser = playwright.chromium().launch(options);
    PlaywrightAssertions.setDefaultAssertionTimeout(PATIENCE_MILLIS);
  }

  /** A tab with storage of its own. */
  ConsoleTab open(URI adminPort) {
    return new ConsoleTab(
        browser.newPage(new Browser.NewPageOptions().setViewportSize(1440, 900)), adminPort);
  }

  @Override
  public void close() {
    playwright.close();
  }

  private static Path program() {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> Path.of(folder, "chromium"))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException("No chromium is on the path. .ci/console installs it."));
  }
}
