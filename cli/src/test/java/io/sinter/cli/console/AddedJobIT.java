package io.sinter.cli.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.options.AriaRole;
import io.sinter.cli.CommandResult;
import io.sinter.cli.TestAdminClient;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.policy.JobDefinition;
import io.sinter.engine.internal.policy.JobRegistry;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.outside.PackagedSinter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import java.util.jar.JarOutputStream;
import java.util.zip.ZipEntry;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * One class and one line of registration give a server a new job. The commands run in this JVM,
 * where the job is not registered, so all that they and the console know of it comes from the
 * server.
 */
class AddedJobIT {
  private static final TableIdentifier SCHEDULED = TableIdentifier.of("db", "scheduled");
  private static final TableIdentifier MANUAL = TableIdentifier.of("db", "manual");

  @Test
  void jobAppearsInTheSchedulerPreviewsHistoryCommandsAndConsole(@TempDir Path folder)
      throws IOException {
    assertThat(JobRegistry.types()).doesNotContain(RunType.named("stamp"));
    PackagedSinter sinter = PackagedSinter.unpack(folder.resolve("home"));
    install(Files.createDirectory(sinter.home().resolve("addons")).resolve("stamp.jar"));
    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder);
        RESTCatalog client = upstream.client()) {
      Table scheduled = SmallFileTables.create(client, SCHEDULED, 1);
      scheduled
          .updateProperties()
          .set("sinter.enabled", "true")
          .set("sinter.stamp.enabled", "true")
          .commit();
      Table manual = SmallFileTables.create(client, MANUAL, 1);
      try (PackagedSinter.Serving server =
          sinter.serve(
              folder,
              Map.of("SINTER_STORAGE_ROOTS", folder.toString()),
              "--upstream",
              upstream.uri().toString())) {
        TestAdminClient admin = new TestAdminClient(server.adminUri(), PackagedSinter.TOKEN);
        Map<String, String> environment =
            Map.of(
                "SINTER_URL", server.adminUri().toString(), "SINTER_TOKEN", PackagedSinter.TOKEN);

        JsonNode preview = admin.get(TestAdminClient.table(MANUAL) + "/preview?type=stamp");
        assertThat(preview.path("summary").asText()).isEqualTo("Would note seen.");

        useCommands(environment);
        assertThat(noteOf(manual)).isEqualTo("from a command");

        useConsole(server);
        await().until(() -> "from the console".equals(noteOf(manual)));

        await().atMost(Duration.ofMinutes(3)).until(() -> "seen".equals(noteOf(scheduled)));
        assertThat(admin.get("/api/v1/runs?type=stamp&trigger=schedule").findValuesAsText("name"))
            .containsOnly("scheduled");
      }
    }
  }

  private static void useCommands(Map<String, String> environment) {
    Function<String, String> out =
        line -> CommandResult.of(environment, line.split(" ")).succeeded().out();
    assertThat(out.apply("jobs")).contains("stamp", "Writes a note into a new snapshot.");
    CommandResult.of(
            environment, "policy", "set", "--table", "db.manual", "stamp.note=from a command")
        .succeeded();
    assertThat(out.apply("trigger --table db.manual --type stamp --wait")).contains("stamp");
    assertThat(out.apply("history --table db.manual --type stamp")).contains("stamp", "success");
    assertThat(out.apply("explain --table db.scheduled")).contains("stamp");
    assertThat(out.apply("stats")).contains("stamp");
  }

  private static void useConsole(PackagedSinter.Serving server) {
    try (Chromium chromium = new Chromium();
        ConsoleTab tab = chromium.open(server.adminUri())) {
      tab.signIn(PackagedSinter.TOKEN);
      tab.visit("/runs");
      assertThat(tab.link("Stamp").first()).isVisible();
      tab.visit("/tables?catalog=default&namespace=db");
      ConsoleTab.find(tab.row("manual"), AriaRole.BUTTON, "Configure").click();
      tab.page.getByText("Advanced").click();
      assertThat(tab.dialog().getByText("Stamp the table")).isVisible();
      tab.button("Cancel").click();
      tab.link("manual").click();
      tab.button("Cleanup").click();
      tab.button("Preview stamp").click();
      tab.field("Note").fill("from the console");
      tab.button("Preview again").click();
      assertThat(tab.dialog()).containsText("Would note from the console.");
      tab.button("Stamp the table").click();
      assertThat(tab.toasts()).containsText("Stamp is queued");
    }
  }

  private static void install(Path jar) throws IOException {
    String classFile = StampJob.class.getName().replace('.', '/') + ".class";
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        InputStream bytes = StampJob.class.getClassLoader().getResourceAsStream(classFile)) {
      out.putNextEntry(new ZipEntry(classFile));
      bytes.transferTo(out);
      out.putNextEntry(new ZipEntry("META-INF/services/" + JobDefinition.class.getName()));
      out.write(StampJob.class.getName().getBytes(UTF_8));
    }
  }

  private static String noteOf(Table table) {
    table.refresh();
    return table.currentSnapshot().summary().get("note");
  }
}
