package io.sinter.cli.catalogs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sinter.cli.CommandResult;
import io.sinter.cli.TestAdminClient;
import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.store.CatalogStore.Registration;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogUpdateTest extends AddedCatalogFixture {
  private static final String LAKE = CATALOGS + "/lake";
  private static final Map<String, String> STORED =
      Map.of("token", "the-former-token", "s3.secret-access-key", "storage-secret");

  @Test
  void credentialIsTestedThenSavedAndNeverShown() {
    admin
        .post(
            CATALOGS,
            Map.of(
                "name",
                "lake",
                "uri",
                gateway.uri(),
                "properties",
                STORED,
                "policy",
                Map.of("enabled", "true"),
                "storage-roots",
                List.of("/data")))
        .expect(201);
    String refusal =
        "{\"error\": {\"message\": \"Not a-mistyped-token\", \"type\": \"No\", \"code\": 401}}";
    gateway.script =
        request -> request.isSinters() ? request.pass() : new FaultyGateway.Answer(401, refusal);

    CommandResult refused =
        sinter("catalog", "update", "lake", "--property", "token=a-mistyped-token");
    refused.refused(Exit.UNREACHABLE, "Check the credentials");
    assertThat(settings().properties()).isEqualTo(STORED);
    CommandResult saved =
        sinter(
                "catalog",
                "update",
                "lake",
                "-o",
                "json",
                "--property",
                "token=" + FaultyGateway.SINTERS_TOKEN)
            .succeeded();

    assertThat(settings().properties())
        .isEqualTo(
            Map.of("token", FaultyGateway.SINTERS_TOKEN, "s3.secret-access-key", "storage-secret"));
    assertThat(settings().storageRoots()).containsExactly("/data");
    assertThat(settings().policy().properties()).containsValue("true");
    await().until(() -> listed("lake").path("problem").isNull());
    assertThat(refused.err() + saved.out() + admin.get("/api/v1/changes"))
        .contains("Changed token.")
        .doesNotContain(
            "a-mistyped-token", "the-former-token", "storage-secret", FaultyGateway.SINTERS_TOKEN);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "uri",
        "oauth2-server-uri",
        "s3.endpoint",
        "rest.client.proxy.hostname",
        "header.Host",
        "warehouse"
      })
  void storedSecretIsNotSentToAChangedAddress(String key) throws IOException {
    addLake("lake", STORED);
    try (FaultyGateway elsewhere = new FaultyGateway(lake.uri())) {
      elsewhere.hold().complete(true);
      String address = elsewhere.uri().toString();

      admin
          .post(
              LAKE,
              key.equals("uri") ? Map.of("uri", address) : Map.of("set", Map.of(key, address)))
          .refused(400, "Give s3.secret-access-key, token again");
      assertThat(elsewhere.held()).isZero();
    }
  }

  @Test
  void addressChangesOnceEachSecretIsGivenAgainOrRemoved() {
    addLake("lake", STORED);

    sinter(
            "catalog",
            "update",
            "lake",
            "--uri",
            lake.uri().toString(),
            "--property",
            "token=anew",
            "--unset",
            "s3.secret-access-key")
        .succeeded();

    assertThat(settings().uri()).isEqualTo(lake.uri());
    assertThat(settings().properties()).isEqualTo(Map.of("token", "anew"));
  }

  @Test
  void commitThatIsBeingRebasedOutlastsAChangeOfTheCredential() throws IOException {
    SmallFileTables.create(inLake, name("orders"), 12);
    addLake("lake", Map.of("token", FaultyGateway.SINTERS_TOKEN));
    URI served = URI.create(server.catalogUri() + "/catalogs/lake");
    try (RESTCatalog engine = ReferenceCatalog.client(served, Map.of())) {
      Runnable append = MultiCatalogServer.staleAppend(engine.loadTable(name("orders")), -1);
      String runs = MultiCatalogServer.path("lake", name("orders")) + "/runs";
      admin.ended(admin.post(runs, Map.of("type", "full")).expect(202).path("id").asText());
      await().until(server.node().refresher()::isIdle);
      AtomicBoolean changed = new AtomicBoolean();
      gateway.script =
          request -> {
            if (request.isSinters() && request.isLoad() && !changed.getAndSet(true)) {
              admin.post(LAKE, Map.of("set", Map.of("token", "anew"))).expect(200);
            }
            return request.pass();
          };

      append.run();

      assertThat(changed).isTrue();
    }
  }

  @Test
  void propertiesThatCannotBeDecryptedAreNotDroppedUnasked() {
    String sealed = Base64.getEncoder().encodeToString(new byte[64]);
    Registration stored =
        new Registration("lake", gateway.uri(), Map.of(), sealed, List.of(), Map.of());
    server.node().store().catalogs().save(stored, false);
    server.catalogs().syncFromStore();

    admin.post(LAKE, Map.of("storage-roots", List.of("/data"))).refused(400, "secret-key");

    assertThat(server.node().store().catalogs().all()).containsExactly(stored);
    admin.post(LAKE, Map.of("set", STORED)).expect(200);
  }

  @Test
  void badUpdateIsRefused() {
    addLake("lake", STORED);

    admin.post(LAKE, Map.of("set", Map.of("token", "(hidden)"))).refused(400, "Give the value");
    admin.post(LAKE, Map.of("unset", List.of("tokn"))).refused(400, "tokn");
    admin.post(CATALOGS + "/default", Map.of()).refused(409, "configuration");
    admin.post(CATALOGS + "/pond", Map.of()).refused(404, "pond");
    admin.as(READ_TOKEN).post(LAKE, Map.of()).refused(403);
    sinter("catalog", "update", "lake").refused(Exit.BAD_INPUT, "--property");
  }

  @Test
  void catalogThatIsRemovedDuringTheTestStaysRemoved() {
    addLake("lake", Map.of());
    CompletableFuture<Boolean> release = gateway.hold();
    CompletableFuture<TestAdminClient.Answer> update =
        CompletableFuture.supplyAsync(
            () -> admin.post(LAKE, Map.of("set", Map.of("token", "anew"))));
    await().until(() -> gateway.held() > 0);

    admin.send("DELETE", LAKE, "").expect(200);
    release.complete(true);

    update.join().refused(404, "lake");
    assertThat(server.node().store().catalogs().all()).isEmpty();
  }

  @Test
  void changeThatAnotherNodeHasJustSavedIsNotOverwritten() {
    addLake("lake", Map.of());
    Registration theirs =
        new Registration("lake", gateway.uri(), Map.of(), "", List.of("/theirs"), Map.of());
    // With the registry's lock, this node cannot notice the other's change by itself.
    synchronized (server.catalogs()) {
      CatalogSettings former = settings();
      CatalogSettings ours = former.withConnection(former.uri(), Map.of("token", "anew"));
      server.node().store().catalogs().save(theirs, true);

      assertThatThrownBy(() -> server.catalogs().update(former, ours, () -> false))
          .hasMessageContaining("Someone else");
    }

    assertThat(settings().storageRoots()).containsExactly("/theirs");
  }

  /** As when a command is stopped with Ctrl-C. */
  @Test
  void callerThatHangsUpAddsNothing() throws IOException {
    CompletableFuture<Boolean> release = gateway.hold();
    String body = Json.write(Map.of("name", "left", "uri", gateway.uri()));
    try (Socket caller = new Socket(server.adminUri().getHost(), server.adminUri().getPort())) {
      String head =
          "POST %s HTTP/1.1\r\nHost: sinter\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n";
      caller
          .getOutputStream()
          .write((head.formatted(CATALOGS, admin.token(), body.length()) + body).getBytes(UTF_8));
      await().until(() -> gateway.held() > 0);
      caller.shutdownOutput();
      assertThat(caller.getInputStream().read()).isNegative();
    }
    release.complete(true);

    await()
        .until(
            () -> admin.get("/api/v1/changes?catalog=left").toString().contains("was cancelled"));
    assertThat(server.node().store().catalogs().all()).isEmpty();
  }

  private CatalogSettings settings() {
    return server.node().catalogs().settings("lake");
  }
}
