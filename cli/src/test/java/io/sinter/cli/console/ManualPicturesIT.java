package io.sinter.cli.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static com.microsoft.playwright.options.AriaRole.BUTTON;
import static com.microsoft.playwright.options.AriaRole.LOG;
import static com.microsoft.playwright.options.AriaRole.SWITCH;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.ScreenshotAnimations;
import io.sinter.testing.SalesTables;
import io.sinter.testing.TableWriter;
import java.nio.file.Path;
import java.util.Random;
import java.util.regex.Pattern;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Takes the manual's pictures, into the folder that the property {@code pictures} names. */
@EnabledIfSystemProperty(named = "pictures", matches = ".+")
class ManualPicturesIT extends ConsoleFixture {
  private final Random random = new Random(1);

  @Test
  void firstCompactionLooksAsTheManualShows() {
    client.createNamespace(Namespace.of("sales"));
    client.createNamespace(Namespace.of("web"));
    fill("sales.orders", 0, 180, false);
    fill("sales.returns", 0, 36, false);
    fill("sales.invoices", 2, 10, false);
    fill("sales.customers", 2, 0, true);
    fill("web.sessions", 1, 20, false);
    fill("web.clicks", 3, 0, true);
    fill("web.pages", 1, 0, true);
    await().until(() -> admin.get("/api/v1/overview").path("data-files").asInt() == 255);
    tab.signIn(server.adminToken());
    Locator orders = tab.row("orders");

    assertThat(orders).containsText("Sick");
    take("console", 790);

    tab.visit("/tables?catalog=default&namespace=sales");
    assertThat(tab.row("customers")).isVisible();
    ConsoleTab.find(orders, BUTTON, "Configure").click();
    tab.field("Full schedule").selectOption("custom");
    tab.field("Full cron").fill("0 3 * * 0");
    assertThat(tab.noteOf("Full cron")).containsText("03:00");
    take("configure", 830);

    tab.button("Save").click();
    assertThat(tab.dialog()).hasCount(0);
    orders.getByRole(SWITCH).click();
    assertThat(orders).containsText(Pattern.compile("100\\s*Healthy"));
    Locator badge = orders.getByLabel(Pattern.compile("^Lite: success"));
    assertThat(badge).isVisible();
    assertThat(tab.toasts()).isEmpty();
    take("tables", 470);

    badge.click();
    assertThat(tab.main().getByRole(LOG)).containsText("removed 180 data files");
    take("run", 700);
  }

  private void fill(String name, int fullFiles, int smallFiles, boolean enabled) {
    Table table =
        client
            .buildTable(TableIdentifier.parse(name), SalesTables.SCHEMA)
            .withProperty("write.target-file-size-bytes", String.valueOf(1 << 20))
            .withProperty("sinter.enabled", String.valueOf(enabled))
            .create();
    TableWriter writer = new TableWriter(table);
    AppendFiles append = table.newAppend();
    long next = 0;
    for (int file = 0; file < fullFiles + smallFiles; file++) {
      long end = next + (file < fullFiles ? 70_000 : 1200);
      writer.files().data(SalesTables.rows(writer, next, end, random)).forEach(append::appendFile);
      next = end;
    }
    append.commit();
  }

  private void take(String name, int height) {
    tab.page.setViewportSize(1280, height);
    tab.page.mouse().move(0, 0);
    tab.page.screenshot(
        new Page.ScreenshotOptions()
            .setAnimations(ScreenshotAnimations.DISABLED)
            .setPath(Path.of(System.getProperty("pictures"), name + ".png")));
  }
}
