package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.catalog.ClientProperties;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.registry.CatalogRegistry;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunStore;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.outside.S3FaultProxy;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogCommandsTest extends ServerFixture {
  private static final String CATALOGS = "/api/v1/catalogs";

  private OAuthCatalog door;

  @BeforeAll
  void openDoor() throws IOException {
    door = new OAuthCatalog(folder);
  }

  @AfterEach
  void removeAdded() {
    server.catalogs().entries().stream()
        .filter(CatalogRegistry.Entry::added)
        .forEach(entry -> server.catalogs().remove(entry.settings().name()));
  }

  @AfterAll
  void closeDoor() {
    door.close();
  }

  @Test
  @Tag("slow")
  void addedCatalogIsServedAndMaintainedUntilItIsRemoved() throws IOException {
    try (RESTCatalog direct = client(door.uri(), namespace)) {
      Table orders = SmallFileTables.create(direct, name("orders"), 12);

      assertThat(add("lake", namespace, "--policy", "enabled=true").succeeded().out())
          .contains("1 namespace,", "loaded " + namespace + ".orders", "/catalogs/lake");

      await().until(() -> files("lake"), List.of(1)::equals);
      try (RESTCatalog proxied = client(server.catalogUri() + "/catalogs/lake", namespace)) {
        assertThat(Rows.ids(proxied.loadTable(name("orders")))).isEqualTo(SmallFileTables.ids(12));
      }
      assertThat(sinter("catalog", "list").succeeded().out())
          .containsPattern("default +/ +" + upstream.uri() + " +- +configuration")
          .containsPattern("lake +/catalogs/lake +" + door.uri() + " +- +api");
      assertThat(sinter("catalog", "test", "lake").succeeded().out()).contains("works");

      assertThat(sinter("catalog", "remove", "lake").succeeded().out()).contains(door.uri());

      new TestAdminClient(server.catalogUri(), null)
          .send("GET", "/catalogs/lake/v1/config", "")
          .refused(404, "lake");
      await()
          .until(
              () ->
                  !admin
                      .send("GET", "/metrics", "")
                      .body()
                      .matches("(?s).*sinter_table_[^\\n]*\"lake\".*"));
      assertThat(server.node().statuses().maintained()).isEmpty();
      assertThat(server.node().store().catalogs().all()).isEmpty();
      sinter("catalog", "test", "lake").refused(Exit.NOT_FOUND, "lake", "default");

      // The next poll is a day away, unless adding brings it about.
      SmallFileTables.append(orders, 2);
      add("lake", namespace).succeeded();
      await().until(() -> files("lake"), List.of(3)::equals);
    }
  }

  @Test
  void realmsOfOneUpstreamAreToldApartAtOneUri() throws IOException {
    add("east", namespace + "e").succeeded();
    add("west", namespace + "w").succeeded();
    String east = server.catalogUri() + "/catalogs/east";
    await().until(() -> admin.get("/api/v1/tables").path("warnings").isEmpty());

    try (RESTCatalog eastern = client(east, namespace + "e");
        RESTCatalog western = client(east, namespace + "w")) {
      SmallFileTables.create(eastern, name("orders"), 2);
      SmallFileTables.create(western, name("orders"), 5);
    }

    await().until(() -> files("east"), List.of(2)::equals);
    await().until(() -> files("west"), List.of(5)::equals);
  }

  @Test
  void importedFileIsTriedAndThenAdded() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("sales.properties"),
            """
            connector.name=iceberg
            iceberg.catalog.type=rest
            iceberg.rest-catalog.uri=%s/
            iceberg.rest-catalog.oauth2.credential=robot:${ENV:SECRET}
            iceberg.rest-catalog.http-headers=Polaris-Realm: %s
            """
                .formatted(door.uri(), namespace));
    Map<String, String> environment =
        Map.of("SINTER_DATA_DIR", folder.resolve("data").toString(), "SECRET", door.secret);

    CommandResult.of(environment, "catalog", "add", "--from", file.toString())
        .refused(Exit.BAD_INPUT, "credential", "--resolve");
    CommandResult.of(environment, "catalog", "test", "--from", file.toString(), "--resolve")
        .succeeded();
    assertThat(names()).containsExactly("default");

    Files.writeString(folder.resolve("secret.txt"), door.secret + "\r\n");
    String credential = "credential=robot:${file:" + folder.resolve("secret.txt") + "}";
    sinter("catalog", "add", "--from", file.toString(), "--property", credential).succeeded();
    assertThat(names()).containsExactly("default", "sales");
  }

  @Test
  void catalogThatDoesNotWorkIsNotSaved() {
    add("lake", namespace, "--property", "credential=robot:mistyped")
        .refused(Exit.UNREACHABLE, "Cannot connect to catalog lake", "Check the credentials");
    sinter("catalog", "add", "lake", "--uri", upstream.uri() + "/iceberg")
        .refused(Exit.UNREACHABLE, "base path");
    sinter("catalog", "add", "lake", "--uri", server.catalogUri().toString())
        .refused(Exit.BAD_INPUT, "Sinter's own catalog port");
    add("a/b", namespace).refused(Exit.BAD_INPUT, "Cannot name a catalog");
    add("lake", namespace, "--policy", "enabld=true").refused(Exit.BAD_INPUT, "enabld");
    add("lake", namespace, "--property", "hunter2").refused(Exit.BAD_INPUT, "KEY=VALUE");
    sinter("catalog", "add", "lake").refused(Exit.BAD_INPUT, "--uri");
    sinter("catalog").refused(Exit.BAD_INPUT, "sinter catalog --help");

    assertThat(names()).containsExactly("default");
    assertThat(server.node().store().catalogs().all()).isEmpty();
  }

  @Test
  void nameAndWarehouseAreTakenOnce() {
    add("lake", namespace).succeeded();

    add("lake", namespace + "x").refused(Exit.CONFLICT, "--replace");
    add("again", namespace).refused(Exit.CONFLICT, "catalog lake", "maintained twice");
    sinter("catalog", "add", "again", "--uri", upstream.uri().toString())
        .refused(Exit.CONFLICT, "catalog default");
    add("default", namespace + "x", "--replace").refused(Exit.CONFLICT, "configuration");
    sinter("catalog", "remove", "default").refused(Exit.CONFLICT, "configuration");

    add("lake", namespace, "--replace", "--property", "credential=robot:mistyped")
        .refused(Exit.UNREACHABLE, "Check the credentials");
    sinter("catalog", "test", "lake").succeeded();
  }

  @Test
  void removalStopsRunsBeforeItStopsServing() throws Exception {
    add("lake", namespace).succeeded();
    RunStore runs = server.node().store().runs();
    Run run =
        runs.create(
            TableName.of("lake", name("orders")),
            new TableId("lake", "1"),
            RunType.FULL,
            Run.Trigger.MANUAL,
            Map.of(),
            "process:elsewhere:1");

    CompletableFuture<CommandResult> removal =
        CompletableFuture.supplyAsync(() -> sinter("catalog", "remove", "lake"));

    assertThat(await().until(() -> runs.renewLease(run, Run.Progress.NONE), Optional::isPresent))
        .contains("Its catalog was removed.");
    assertThat(names()).contains("lake");
    runs.end(run, Run.Status.CANCELLED, null, null, Run.Result.NONE);
    removal.get().succeeded();
    assertThat(names()).doesNotContain("lake");
  }

  @Test
  void catalogCannotBeReplacedByItsOwnPathOnSinter() throws IOException {
    add("lake", namespace).succeeded();
    // The port cannot tell this address from another machine's.
    try (S3FaultProxy balancer = new S3FaultProxy(server.catalogUri())) {
      List<String> args =
          new ArrayList<>(
              List.of(
                  "catalog",
                  "add",
                  "lake",
                  "--replace",
                  "--uri",
                  balancer.uri() + "/catalogs/lake"));
      door.properties(namespace)
          .forEach((key, value) -> args.add("--property=" + key + "=" + value));

      CommandResult refused = sinter(args.toArray(String[]::new));

      assertThat(refused.exit()).isEqualTo(Exit.UNREACHABLE.code());
      assertThat(refused.err()).contains("Sinter's own catalog port");
    }
    sinter("catalog", "test", "lake").succeeded();
  }

  @ParameterizedTest
  @CsvSource({
    "io-impl, com.example.Anything, class or a file",
    "client.credentials-provider, com.example.Anything, class or a file",
    "rest.auth.type, com.example.Anything, class or a file",
    "rest.auth.sigv4.delegate-auth-type, com.example.Anything, class or a file",
    "gcp.auth.credentials-path, key.json, class or a file",
    "tls.ca-file, ca.pem, class or a file",
    "s3.staging-dir, staging, class or a file",
    "token, env:HOME, variable of the server",
    "header.Two Words, x, plain name"
  })
  void callerCannotNameWhatIsTheServers(String key, String value, String words) {
    post(Map.of(key, value)).refused(400, key, words);
  }

  @Test
  void serverLendsNoGoogleAccount() {
    assertThatThrownBy(
            () -> ClientProperties.requireSelfContained(Map.of("rest.auth.type", "Google")))
        .hasMessageContaining("gcp.auth.credentials-json");
  }

  @Test
  void serverFillsInNoReference() throws IOException {
    String reference = "${file:" + Files.writeString(folder.resolve("own.txt"), "own") + "}";

    assertThat(
            post(Map.of("warehouse", reference)).expect(201).at("/properties/warehouse").asText())
        .isEqualTo(reference);
  }

  @Test
  void badBodyIsRefused() {
    admin.send("POST", CATALOGS, "{\"name\": \"lake\"}").refused(400, "uri");
    admin.send("POST", CATALOGS, "{\"name\": \"a\", \"uri\": \"a b\"}").refused(400, "http://HOST");
    admin
        .send("POST", CATALOGS, "{\"name\": \"a\", \"uri\": \"x\", \"properties\": {\"k\": null}}")
        .refused(400, "null");
    admin.send("POST", CATALOGS, "{\"properties\": []}").refused(400, "properties");
  }

  private TestAdminClient.Answer post(Map<String, String> properties) {
    return admin.send(
        "POST",
        CATALOGS,
        Json.write(Map.of("name", "lake", "uri", upstream.uri(), "properties", properties)));
  }

  private CommandResult add(String catalog, String realm, String... more) {
    List<String> args = new ArrayList<>(List.of("catalog", "add", catalog, "--uri", door.uri()));
    door.properties(realm).forEach((key, value) -> args.add("--property=" + key + "=" + value));
    args.addAll(List.of(more));
    return sinter(args.toArray(String[]::new));
  }

  private RESTCatalog client(String uri, String realm) {
    return ReferenceCatalog.client(URI.create(uri), door.properties(realm));
  }

  private List<String> names() {
    return admin.get(CATALOGS).path("catalogs").findValuesAsText("name");
  }

  /** The data files of each table, as the server last saw them. */
  private List<Integer> files(String catalog) {
    return admin
        .get("/api/v1/tables?catalog=" + catalog)
        .path("tables")
        .valueStream()
        .map(table -> table.path("data-files").asInt())
        .toList();
  }
}
