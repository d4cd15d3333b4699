package io.sinter.cluster.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.simulated.Dialect;
import io.sinter.testing.simulated.SimulatedCatalog;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ListingPagesTest {
  private static final List<String> TABLES = List.of("a.one", "a.two", "a.three", "b.one", "c.one");

  @ParameterizedTest
  @CsvSource({"GLUE, 1000", "S3_TABLES, 2"})
  void catalogThatStraysFromTheSpecificationIsListedWhole(
      Dialect dialect, String pageSize, @TempDir Path folder) throws Exception {
    PolicyLayer none = new PolicyLayer("the configuration", Map.of());
    try (SimulatedCatalog catalog = new SimulatedCatalog(dialect, folder, null);
        RESTCatalog behind = catalog.inspector();
        Catalogs catalogs = new Catalogs(none)) {
      TABLES.forEach(name -> SmallFileTables.create(behind, TableIdentifier.parse(name), 0));
      Map<String, String> properties = catalog.properties("sinter");
      properties.put("rest-page-size", pageSize);
      catalogs.add(new CatalogSettings("lake", catalog.uri(), properties, none), merged -> {});

      CatalogListing listing = CatalogListing.of(catalogs, "lake");

      assertThat(listing.problem()).isNull();
      assertThat(listing.tables())
          .map(table -> table.identifier().toString())
          .containsExactlyInAnyOrderElementsOf(TABLES);
      assertThat(catalog.requests())
          .noneMatch(seen -> seen.path().endsWith("/tables") && seen.status() != 200);
    }
  }

  @Test
  void emptyTokenEndsAListing() throws IOException {
    assertThat(namespacesWith(Map.of("", "a", "a", ""))).hasSize(2);
  }

  @Test
  void pagesThatGoRoundFailTheListing() {
    assertThatThrownBy(() -> namespacesWith(Map.of("", "a", "a", "b", "b", "a")))
        .hasMessageContaining("does not end");
  }

  /** Lists a catalog that has one namespace on each page, and follows each token with another. */
  private static List<Namespace> namespacesWith(Map<String, String> nextTokens) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          String token =
              String.valueOf(exchange.getRequestURI().getQuery())
                  .replaceFirst(".*pageToken=(\\w*).*", "$1");
          String body =
              exchange.getRequestURI().getPath().endsWith("/config")
                  ? "{\"defaults\": {}, \"overrides\": {}}"
                  : "{\"namespaces\": [[\"n%s\"]], \"next-page-token\": \"%s\"}"
                      .formatted(token, nextTokens.get(token));
          exchange.sendResponseHeaders(200, body.length());
          exchange.getResponseBody().write(body.getBytes(UTF_8));
          exchange.close();
        });
    server.start();
    URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    try (CatalogConnection connection =
        new CatalogConnection(
            new CatalogSettings("lake", uri, Map.of(), new PolicyLayer("", Map.of())),
            merged -> {},
            new MetadataReader(64 << 20),
            Clock.systemUTC())) {
      return connection.client().listNamespaces();
    } finally {
      server.stop(0);
    }
  }
}
