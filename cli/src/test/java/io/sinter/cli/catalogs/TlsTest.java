package io.sinter.cli.catalogs;

import static io.sinter.cli.catalogs.MultiCatalogServer.ENGINE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sinter.cli.CommandResult;
import io.sinter.cli.config.Setting;
import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.PrivateCaConfigurer;
import io.sinter.cluster.catalog.TrustedCertificates;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.storage.Json;
import io.sinter.proxy.catalog.CatalogPort;
import io.sinter.proxy.catalog.CatalogPortSettings;
import io.sinter.proxy.catalog.CommitExchange;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.simulated.Certificates;
import io.sinter.testing.simulated.Dialect;
import io.sinter.testing.simulated.SimulatedCatalog;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** A catalog with a private CA, behind a server that has TLS on both ports. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("slow")
class TlsTest {
  private Path folder;
  private Certificates certificates;
  private SimulatedCatalog catalog;
  private MultiCatalogServer lake;
  private HttpClient http;

  @BeforeAll
  void start(@TempDir Path temporary) throws Exception {
    folder = temporary;
    certificates = Certificates.create(folder);
    catalog =
        new SimulatedCatalog(Dialect.NESSIE, folder.resolve("catalog"), certificates.server());
    lake =
        new MultiCatalogServer(
            folder,
            Map.of("default", MultiCatalogServer.Entry.of(catalog, trusting())),
            ports(certificates.chain(), certificates.key()));
    http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .sslContext(TrustedCertificates.read(certificates.ca()).sslContext())
            .build();
  }

  @AfterAll
  void stop() {
    lake.close();
    catalog.close();
  }

  @Test
  void engineWritesAndALocalCommandCompactsWithNoFlag() throws IOException {
    TableIdentifier name = TableIdentifier.of("sales", "orders");
    Map<String, String> properties = catalog.properties(ENGINE);
    properties.putAll(trusting());
    properties.put("rest.client.tls.configurer-impl", PrivateCaConfigurer.class.getName());
    try (RESTCatalog engine =
        ReferenceCatalog.client(named(lake.server.catalogUri()), properties)) {
      Runnable append = MultiCatalogServer.staleAppend(SmallFileTables.create(engine, name, 3), 3);

      CommandResult.of(
              Map.of("SINTER_DATA_DIR", folder.resolve("data").toString()),
              "trigger",
              "--table",
              "sales.orders",
              "--type",
              "full",
              "--wait")
          .succeeded();
      append.run();
    }
    MultiCatalogServer.assertWhole(catalog, name, SmallFileTables.ids(4));
  }

  @Test
  void remoteCommandNeedsTheCaAndTheRightName() {
    URI admin = lake.server.adminUri();
    String ca = certificates.ca().toString();

    remote(named(admin), "--ca-file", ca).succeeded();
    remote(named(admin)).refused(Exit.UNREACHABLE, "not trusted", "SINTER_CA_FILE");
    remote(admin, "--ca-file", ca).refused(Exit.UNREACHABLE, "127.0.0.1", "hostname");
    remote(named(admin), "--ca-file", certificates.key().toString())
        .refused(Exit.BAD_INPUT, "no PEM certificate");
  }

  @Test
  void clientsStayOnTlsAndUpstreamConnectionsAreKept() throws Exception {
    catalog.reset();
    URI port = named(lake.server.catalogUri());
    for (int i = 0; i < 5; i++) {
      assertThat(config(port, "reader").body())
          .contains("\"nessie.iceberg-base-uri\":\"" + port + "/\"");
    }

    assertThat(
            catalog.requests().stream()
                .filter(seen -> seen.user().equals("reader"))
                .map(SimulatedCatalog.RecordedRequest::port)
                .distinct())
        .hasSize(1);
  }

  @Test
  void upstreamThatIsNotTrustedGetsNoRequest() throws Exception {
    Vertx vertx = Vertx.vertx();
    try (CatalogPort port =
        CatalogPort.start(
            vertx, CatalogPortSettings.of("127.0.0.1", 0), null, new SimpleMeterRegistry())) {
      URI address = URI.create(catalog.uri().toString().replace("localhost", "127.0.0.1"));
      var trust = TrustedCertificates.read(certificates.ca()).trustManagers();
      port.mount("trusted", catalog.uri(), trust, event -> {}, CommitExchange::forward);
      port.mount("unknown", catalog.uri(), null, event -> {}, CommitExchange::forward);
      port.mount("misnamed", address, trust, event -> {}, CommitExchange::forward);
      String base = "http://127.0.0.1:" + port.port() + "/catalogs/";

      assertThat(config(URI.create(base + "trusted"), "first").statusCode()).isEqualTo(200);
      assertThat(config(URI.create(base + "unknown"), "second").body()).contains("TLS handshake");
      assertThat(config(URI.create(base + "misnamed"), "second").body()).contains("TLS handshake");
      assertThat(catalog.requests()).noneMatch(seen -> seen.user().equals("second"));

      try (Catalogs own = new Catalogs(new PolicyLayer("the configuration", Map.of()))) {
        own.add(
            new CatalogSettings(
                "misnamed",
                address,
                MultiCatalogServer.Entry.of(catalog, trusting()).properties(),
                new PolicyLayer("", Map.of())),
            properties -> {});
        assertThatThrownBy(() -> own.client("misnamed"))
            .hasStackTraceContaining("SSLHandshakeException");
      }
    } finally {
      vertx.close().await();
    }
  }

  @Test
  void caGoesThroughTheApiAsTextAndReachesBothClients(@TempDir Path other) throws Exception {
    try (MultiCatalogServer bare = new MultiCatalogServer(other, Map.of(), Map.of())) {
      Map<String, String> properties = catalog.properties(MultiCatalogServer.SINTER);
      Map<String, Object> request =
          Map.of("name", "lake", "uri", catalog.uri().toString(), "properties", properties);
      bare.admin.send("POST", "/api/v1/catalogs", Json.write(request)).expect(502);
      properties.put(TrustedCertificates.CA, "not a certificate");
      assertThat(
              bare.admin
                  .send("POST", "/api/v1/catalogs", Json.write(request))
                  .expect(400)
                  .toString())
          .contains("no PEM certificate");
      properties.put(
          TrustedCertificates.CA, Files.readString(certificates.ca()).replace("\n", "\r\n"));

      bare.admin.send("POST", "/api/v1/catalogs", Json.write(request)).expect(201);

      assertThat(config(bare.uri("lake"), "guest").statusCode()).isEqualTo(200);
    }
  }

  @Test
  void mistakesStopTheServerInOneLine(@TempDir Path other) {
    Map<String, MultiCatalogServer.Entry> trusted =
        Map.of("default", MultiCatalogServer.Entry.of(catalog, trusting()));
    Map.of(
            "the key does not belong to the first certificate",
                ports(certificates.chain(), certificates.caKey()),
            "not a PEM certificate chain", ports(certificates.key(), certificates.chain()),
            "does not exist", ports(certificates.chain(), other.resolve("missing")),
            "both tls-cert and tls-key", Map.of(Setting.TLS_CERT, certificates.chain().toString()))
        .forEach(
            (words, settings) ->
                assertThatThrownBy(() -> new MultiCatalogServer(other, trusted, settings))
                    .hasMessageContaining(words)
                    .hasNoCause());
    assertThatThrownBy(
            () ->
                new MultiCatalogServer(
                    other,
                    Map.of("default", MultiCatalogServer.Entry.of(catalog, Map.of())),
                    Map.of()))
        .hasMessageContaining("A private CA goes in the catalog property tls.ca-file");
  }

  private Map<String, String> trusting() {
    return Map.of(TrustedCertificates.CA_FILE, certificates.ca().toString());
  }

  private static Map<Setting, String> ports(Path chain, Path key) {
    return Map.of(Setting.TLS_CERT, chain.toString(), Setting.TLS_KEY, key.toString());
  }

  private static URI named(URI address) {
    return URI.create("https://localhost:" + address.getPort());
  }

  private CommandResult remote(URI url, String... flags) {
    return CommandResult.of(
        Map.of(
            "SINTER_URL",
            url.toString(),
            "SINTER_TOKEN",
            lake.server.adminToken(),
            "SINTER_DATA_DIR",
            folder.resolve("elsewhere").toString()),
        Stream.concat(Stream.of("tables"), Stream.of(flags)).toArray(String[]::new));
  }

  private HttpResponse<String> config(URI base, String user) throws Exception {
    return http.send(
        HttpRequest.newBuilder(URI.create(base + "/v1/config?warehouse=warehouse"))
            .header("Authorization", "Bearer " + catalog.issuer().tokenFor(user))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
