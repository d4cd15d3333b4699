package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.catalog.CatalogRateLimiter;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.doctor.Doctor;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.SmallFileTables;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class DoctorTest extends ServerFixture {
  @Test
  void tablesShowWhetherTheirCommitsPassThroughSinter() throws IOException {
    create("quiet", 0);
    create("through", 1);
    create("unguarded", 1, "sinter.publish.protect-writers", "false");
    create("round", 0);
    create("both", 1);
    commitRound("round");
    commitRound("both");

    await()
        .untilAsserted(
            () ->
                assertThat(sinter("tables", "--namespace", namespace).succeeded().out())
                    .containsPattern("\\.quiet .* unknown +unknown +- +- +-\\n")
                    .containsPattern("\\.through .* proxy +yes +- +- +-\\n")
                    .containsPattern("\\.unguarded .* proxy +no +- +- +-\\n")
                    .containsPattern("\\.round .* direct +no +- +- +-\\n")
                    .containsPattern("\\.both .* mixed +no +- +- +-\\n"));
    assertThat(admin.describe(name("through")).path("writers-protected").asBoolean()).isTrue();
    assertThat(admin.describe(name("round")).path("last-direct-commit-time").isTextual()).isTrue();
    assertThat(findings(report(doctor(true, "-o", "json"))))
        .containsExactly("unprotected both", "unprotected round", "unprotected unguarded");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void listsWhatToKnowAndLeavesNothingBehind(boolean withServer) throws IOException {
    Table sound = create("sound", 2);
    admin.ended(admin.start(name("sound"), "full"));
    create("sound_too", 0);
    create("borrowed", 0, "gc.enabled", "false");
    create("typo", 0, "sinter.lite.schedule", "hourley");
    Table outer = create("outer", 0);
    create("inner", 0, "write.data.path", "file:" + outer.location() + "//nested");
    create("stream", 0).newAppend().set("spark.sql.streaming.queryId", "q-7").commit();
    Table rival = create("rival", 2);
    rival.rewriteManifests().clusterBy(file -> 0).commit();
    client.registerTable(name("twin"), TableUtil.metadataFileLocation(create("original", 0)));
    sound.refresh();
    String metadata = TableUtil.metadataFileLocation(sound);

    JsonNode report = report(doctor(withServer, "-o", "json"));

    assertThat(findings(report))
        .containsExactly(
            "skipped original",
            "skipped twin",
            "skipped typo",
            "overlap inner",
            "overlap original",
            "overlap outer",
            "overlap twin",
            "gc-disabled borrowed",
            "streaming stream",
            "other-compactor rival");
    assertThat(checks(report))
        .contains("catalog ok", "token ok", "storage-read ok", "storage-write ok");
    assertThat(doctor(withServer).out())
        .contains("Examined 10 tables, with 10 findings.", "Spark query q-7", "hourley");
    assertThat(TableUtil.metadataFileLocation(client.loadTable(name("sound")))).isEqualTo(metadata);
    try (Stream<Path> files = Files.walk(folder.resolve("warehouse"))) {
      assertThat(files).noneMatch(file -> file.getFileName().toString().startsWith("doctor-"));
    }
  }

  @Test
  void clockThatIsOffFailsTheCheck() {
    create("orders", 1);
    assertThat(doctor(false).succeeded().out()).contains("agrees with the storage", "the catalog");

    Clock fast = Clock.offset(Clock.systemUTC(), Duration.ofSeconds(630));
    Doctor.Report report =
        new Doctor(
                server.node().catalogs(),
                "default",
                new CatalogRateLimiter(1000),
                name -> Optional.empty(),
                fast)
            .examine(List.of(namespace), () -> {});

    assertThat(report.healthy()).isFalse();
    assertThat(report.checks()).last().asString().contains("clock", "failed", "10m", "ahead of");
  }

  @Test
  void storageThatCannotBeReadOrWrittenFailsTheCommand() throws IOException {
    Table orders = create("orders", 1);
    Files.delete(Path.of(orders.currentSnapshot().manifestListLocation()));
    Files.writeString(Path.of(orders.location(), "_sinter"), "a file in the folder's place");

    CommandResult ran = doctor(false);

    assertThat(ran.out())
        .containsPattern("storage-read +failed +Cannot read")
        .containsPattern("storage-write +failed +Cannot write");
    assertThat(ran.exit()).isEqualTo(Exit.FAILED.code());
  }

  @Test
  void refusedTokenIsToldFromACatalogThatIsDown() throws IOException {
    HttpServer strict =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    strict.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(401, -1);
          exchange.close();
        });
    strict.start();
    String[] command = {
      "doctor",
      "--catalog-uri=http://127.0.0.1:" + strict.getAddress().getPort(),
      "--catalog-property=token=hush-hush"
    };
    CommandResult refused;
    try {
      refused = sinter(command);
    } finally {
      strict.stop(0);
    }
    CommandResult down = sinter(command);

    assertThat(refused.out()).containsPattern("catalog +ok").containsPattern("token +failed");
    assertThat(refused.out() + refused.err()).doesNotContain("hush-hush");
    assertThat(refused.exit()).isEqualTo(Exit.FAILED.code());
    assertThat(down.out()).containsPattern("catalog +failed").containsPattern("token +skipped");
    assertThat(down.exit()).isEqualTo(Exit.UNREACHABLE.code());
  }

  @Test
  void orderThatCannotBeFollowedIsRefused() {
    sinter("doctor", "--catalog", "nowhere").refused(Exit.NOT_FOUND, "nowhere");
    doctor(true).refused(Exit.NOT_FOUND, namespace);
    doctor(false).refused(Exit.NOT_FOUND, namespace);
    admin.send("POST", "/api/v1/doctor", "{\"namespace\": [null]}").refused(400, "namespace");
    admin.as(READ_TOKEN).send("POST", "/api/v1/doctor", "").refused(403);
  }

  @Test
  void pollingReportsItsRounds() {
    JsonNode catalog = admin.get("/api/v1/polling").path("catalogs").path(0);

    assertThat(catalog.path("rate").asInt()).isEqualTo(50);
    assertThat(catalog.path("last-round").hasNonNull("ended-at")).isTrue();
    assertThat(admin.send("GET", "/metrics", "").body())
        .contains("sinter_poll_rounds_seconds_count{catalog=\"default\"} 1")
        .contains("sinter_poll_backoffs_total{catalog=\"default\"} 0");
  }

  private void commitRound(String table) throws IOException {
    // The first look at a table cannot tell which way its snapshots came.
    server.node().refresher().refresh(TableName.of("default", name(table)));
    try (RESTCatalog direct = upstream.client()) {
      SmallFileTables.append(direct.loadTable(name(table)), 1);
    }
    server.node().refresher().refreshSoon(TableName.of("default", name(table)));
  }

  private CommandResult doctor(boolean withServer, String... flags) {
    List<String> command = new ArrayList<>(List.of("doctor", "--namespace", namespace));
    if (!withServer) {
      command.add("--catalog-uri=" + upstream.uri());
    }
    command.addAll(List.of(flags));
    return sinter(command.toArray(String[]::new));
  }

  /** Whatever the exit code, since the server's clock is set ahead. */
  private static JsonNode report(CommandResult ran) {
    return Json.read(ran.out(), JsonNode.class).path("catalogs").path(0);
  }

  private static List<String> findings(JsonNode report) {
    return pairs(report.path("findings"), "kind", "name");
  }

  private static List<String> checks(JsonNode report) {
    return pairs(report.path("checks"), "name", "status");
  }

  private static List<String> pairs(JsonNode list, String first, String second) {
    return list.valueStream()
        .map(item -> item.path(first).asText() + " " + item.path(second).asText())
        .toList();
  }
}
