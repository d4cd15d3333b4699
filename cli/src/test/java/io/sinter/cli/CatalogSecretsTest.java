package io.sinter.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.joran.JoranConfigurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.OutputStreamAppender;
import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.Setting;
import io.sinter.cli.server.Server;
import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.CatalogStore;
import io.sinter.cluster.store.CatalogStore.Registration;
import io.sinter.cluster.store.Run;
import io.sinter.engine.api.RunType;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** Follows the secrets of added catalogs through refusals and restarts. */
@Timeout(180)
class CatalogSecretsTest {
  private static final TableIdentifier ORDERS = TableIdentifier.of("sales", "orders");
  private static final String TABLE = "/api/v1/catalogs/lake/namespaces/sales/tables/orders";
  private static final String API_KEY = "gateway-key-of-sinter";
  private static final String STORAGE_KEY = "storage-key-of-sinter";
  private static final String KEY = "0123456789abcdef".repeat(2);

  private final ByteArrayOutputStream log = new ByteArrayOutputStream();
  private final OutputStreamAppender<ILoggingEvent> appender = new OutputStreamAppender<>();
  private final Logger sinterLog = (Logger) LoggerFactory.getLogger("io.sinter");

  /** All that the API and the commands have answered. */
  private final StringBuilder said = new StringBuilder();

  @TempDir Path folder;
  private OAuthCatalog door;
  private Level level;

  /** Records the finest log, as the distribution's own configuration would write it. */
  @BeforeEach
  void start() throws Exception {
    LoggerContext shipped = new LoggerContext();
    JoranConfigurator configurator = new JoranConfigurator();
    configurator.setContext(shipped);
    configurator.doConfigure(Sinter.class.getResource("/logback.xml"));
    appender.setContext(shipped);
    appender.setEncoder(
        ((OutputStreamAppender<ILoggingEvent>) shipped.getLogger("ROOT").getAppender("console"))
            .getEncoder());
    appender.setOutputStream(log);
    appender.start();
    level = sinterLog.getLevel();
    sinterLog.setLevel(Level.DEBUG);
    sinterLog.setAdditive(false);
    sinterLog.addAppender(appender);

    door = new OAuthCatalog(folder);
    try (RESTCatalog direct = client(door.uri())) {
      SmallFileTables.create(direct, ORDERS, 3);
    }
  }

  @AfterEach
  void stop() {
    sinterLog.detachAppender(appender);
    sinterLog.setAdditive(true);
    sinterLog.setLevel(level);
    door.close();
  }

  @Test
  void noSecretShowsInTheLogTheMetricsTheStoreOrTheApi() throws IOException {
    try (Server server = serve(Map.of())) {
      add("robot:wrong/s3cret").refused(Exit.UNREACHABLE, "client_secret=(hidden)");
      add("robot:" + door.secret).succeeded();
    }

    try (Server server = serve(Map.of())) {
      TestAdminClient admin = new TestAdminClient(server.adminUri(), server.adminToken());
      assertThat(compact(admin).path("status").asText()).isEqualTo("success");
      JsonNode table = admin.get(TABLE);

      door.shut = true;
      sinter("catalog", "test", "lake").refused(Exit.UNREACHABLE, "client_secret=(hidden)");
      ask(admin, "POST", TABLE + "/runs").refused(502, "Refused", "Bearer (hidden)");
      TableName name = TableName.of("lake", ORDERS);
      server.node().refresher().refresh(name);
      TableId id = new TableId("lake", table.path("uuid").asText());
      String run =
          server.node().queue().submit(name, id, RunType.FULL, Run.Trigger.MANUAL, Map.of()).id();
      assertThat(admin.ended(run).path("reason").asText()).contains("Refused");

      for (String path : List.of("catalogs", "tables", "runs", "runs/" + run + "/log", "cluster")) {
        ask(admin, "GET", "/api/v1/" + path).expect(200);
      }
      ask(admin, "GET", "/metrics");
      sinter("catalog", "list").succeeded();
    }

    assertThat(said).contains("\"credential\":\"(hidden)\"", "\"header.Polaris-Realm\":\"one\"");
    assertThat(log.toString(UTF_8)).contains("Refused", "\tat io.sinter");
    assertThat(stored()).contains(door.uri(), "Refused");
    String key = Files.readString(data().resolve("secret-key")).strip();
    for (String text : List.of(said.toString(), log.toString(UTF_8), stored())) {
      assertThat(text).doesNotContain("s3cret", API_KEY, STORAGE_KEY, OAuthCatalog.ISSUED, key);
    }
    assertThat(Files.getPosixFilePermissions(data().resolve("secret-key")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  @Tag("slow")
  void withAnotherKeyClientsAreServedAndTheCatalogCanBeAddedAgain() throws IOException {
    try (Server server = serve(Map.of(Setting.SECRET_KEY, KEY))) {
      add("robot:" + door.secret).succeeded();
    }
    assertThat(data().resolve("secret-key")).doesNotExist();

    try (Server server = serve(Map.of(Setting.SECRET_KEY, KEY + "x"));
        RESTCatalog proxied = client(server.catalogUri() + "/catalogs/lake")) {
      TestAdminClient admin = new TestAdminClient(server.adminUri(), server.adminToken());
      SmallFileTables.append(proxied.loadTable(ORDERS), 1);
      admin
          .send("POST", TABLE + "/runs", "")
          .refused(502, "secret-key", "give its properties again");
      sinter("catalog", "test", "lake").refused(Exit.UNREACHABLE, "secret-key");

      door.secret = "second-s3cret";
      add("robot:second-s3cret", "--replace").succeeded();

      assertThat(compact(admin).at("/removed/data-files").asInt()).isEqualTo(4);
      assertThat(Rows.ids(proxied.loadTable(ORDERS))).isEqualTo(SmallFileTables.ids(4));

      // Somebody who can write to the store points the catalog elsewhere.
      CatalogStore rows = server.node().store().catalogs();
      Registration row = rows.all().get(0);
      rows.save(
          new Registration(
              "default",
              URI.create(door.uri() + "/other"),
              Map.of(),
              row.sealedProperties(),
              List.of(),
              Map.of()),
          true);
      rows.save(
          new Registration(
              "lake",
              URI.create(door.uri() + "/other"),
              Map.of(),
              row.sealedProperties(),
              List.of(),
              Map.of()),
          true);
    }

    try (Server server = serve(Map.of(Setting.SECRET_KEY, KEY + "x"))) {
      sinter("catalog", "test", "lake").refused(Exit.UNREACHABLE, "secret-key");
      assertThat(server.isEmbedded()).as("an embedded catalog in place of the added one").isFalse();
    }
  }

  private Server serve(Map<Setting, String> more) {
    Map<Setting, String> settings = new HashMap<>(ServerFixture.onFreePorts(data()));
    settings.putAll(more);
    return Server.start(Configuration.of(settings, Map.of()), Clock.systemUTC());
  }

  private CommandResult add(String credential, String... more) {
    Stream<String> properties =
        Stream.of(
                "credential=" + credential,
                "header.Polaris-Realm=one",
                "header.X-Gateway=" + API_KEY,
                "s3.secret-access-key=" + STORAGE_KEY)
            .map(pair -> "--property=" + pair);
    return sinter(
        Stream.of(
                Stream.of("catalog", "add", "lake", "-o", "json", "--uri", door.uri()),
                properties,
                Stream.of(more))
            .flatMap(args -> args)
            .toArray(String[]::new));
  }

  private JsonNode compact(TestAdminClient admin) {
    return admin.ended(ask(admin, "POST", TABLE + "/runs").expect(202).path("id").asText());
  }

  private TestAdminClient.Answer ask(TestAdminClient admin, String method, String path) {
    TestAdminClient.Answer answer = admin.send(method, path, "");
    said.append(answer.body());
    return answer;
  }

  private CommandResult sinter(String... args) {
    CommandResult ran = CommandResult.of(Map.of("SINTER_DATA_DIR", data().toString()), args);
    said.append(ran.out()).append(ran.err());
    return ran;
  }

  private RESTCatalog client(String uri) {
    return ReferenceCatalog.client(URI.create(uri), door.properties("one"));
  }

  /** The bytes of the database and of its journal. */
  private String stored() throws IOException {
    StringBuilder bytes = new StringBuilder();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(data(), "sinter.db*")) {
      for (Path file : files) {
        bytes.append(Files.readString(file, ISO_8859_1));
      }
    }
    return bytes.toString();
  }

  private Path data() {
    return folder.resolve("data");
  }
}
