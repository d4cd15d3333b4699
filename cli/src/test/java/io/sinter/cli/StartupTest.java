package io.sinter.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.DataDirectory;
import io.sinter.cli.config.Setting;
import io.sinter.cli.server.Server;
import io.sinter.cli.terminal.Exit;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.outside.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

// A server that starts where it should not would never return.
@Timeout(120)
class StartupTest {
  private static final TableIdentifier ORDERS = TableIdentifier.of("sales", "orders");

  @TempDir Path folder;

  @Test
  void embeddedCatalogTokenAndHistorySurviveARestart() throws IOException {
    String run;
    String token;
    try (Server server = start(Map.of());
        RESTCatalog client = ReferenceCatalog.client(server.catalogUri(), Map.of())) {
      SmallFileTables.create(client, ORDERS, 3);
      token = server.adminToken();
      TestAdminClient admin = new TestAdminClient(server.adminUri(), token);
      run = admin.ended(admin.start(ORDERS, "lite")).path("id").asText();
      serve("--port", "0").refused(Exit.FAILED, "Another server", "--data-dir");
    }
    CommandResult.of(Map.of(), "tables", "--data-dir", data().toString())
        .refused(Exit.UNREACHABLE, "sinter serve");

    try (Server server = start(Map.of());
        RESTCatalog client = ReferenceCatalog.client(server.catalogUri(), Map.of())) {
      assertThat(Rows.ids(client.loadTable(ORDERS))).isEqualTo(SmallFileTables.ids(3));
      assertThat(new TestAdminClient(server.adminUri(), token).ended(run).path("status").asText())
          .isEqualTo("success");
    }
    assertThat(Files.getPosixFilePermissions(data().resolve("admin-token")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void busyPortIsNamedAndLeavesNothingRunning() throws IOException {
    try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      serve("--port", String.valueOf(busy.getLocalPort()))
          .refused(Exit.FAILED, "catalog port", ":" + busy.getLocalPort());
    }
    new DataDirectory(data()).lock().close();
  }

  @Test
  void upstreamThatIsNoCatalogIsRefused() {
    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder)) {
      serve("--port", "0", "--upstream", upstream.uri() + "/iceberg")
          .refused(Exit.BAD_INPUT, "/iceberg", "base path");
    }
    serve("--upstream", "catalog:8181").refused(Exit.BAD_INPUT, "--upstream", "http://HOST:PORT");
  }

  @Test
  void upstreamThatIsDownDoesNotStopTheServer() throws IOException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    try (Server server = start(Map.of(Setting.UPSTREAM, "http://127.0.0.1:" + port))) {
      TestAdminClient admin = new TestAdminClient(server.adminUri(), server.adminToken());

      assertThat(admin.get("/health/ready").path("status").asText()).isEqualTo("up");
      admin
          .send("GET", TestAdminClient.table(ORDERS), "")
          .refused(502, "Cannot connect to catalog default");
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  admin
                      .get("/api/v1/tables")
                      .at("/warnings/0")
                      .asText()
                      .contains("Cannot connect"));
    }
  }

  @Test
  @Tag("slow")
  void unusableFolderOrStoreIsNamed() throws IOException {
    Files.writeString(
        Files.createDirectories(data()).resolve("sinter.db"),
        "This is no database, though it is long enough for one. ".repeat(9),
        UTF_8);
    serve("--port", "0").refused(Exit.FAILED, "Cannot open the store");
    CommandResult.of(Map.of(), "serve", "--data-dir", data().resolve("sinter.db").toString())
        .refused(Exit.FAILED, "it is a file");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sinter:Tr0ub4dor@%s/db",
        "%s/db?user=sinter&password=Tr0ub4dor",
        "%s:x/db?password=Tr0ub4dor"
      })
  @Tag("slow")
  void storesPasswordIsNeverShown(String url) {
    CommandResult ran =
        serve(
            "--port",
            "0",
            "--store",
            "jdbc:postgresql://" + url.formatted("127.0.0.1:" + Ports.free()));

    assertThat(ran.toString()).contains("store").doesNotContain("Tr0ub4dor");
  }

  private Path data() {
    return folder.resolve("my data");
  }

  private Server start(Map<Setting, String> more) {
    Map<Setting, String> settings = new HashMap<>(ServerFixture.onFreePorts(data()));
    settings.putAll(more);
    return Server.start(Configuration.of(settings, Map.of()), Clock.systemUTC());
  }

  private CommandResult serve(String... flags) {
    return CommandResult.of(
        Map.of("SINTER_DATA_DIR", data().toString(), "SINTER_ADMIN_PORT", "0"),
        Stream.concat(Stream.of("serve"), Stream.of(flags)).toArray(String[]::new));
  }
}
