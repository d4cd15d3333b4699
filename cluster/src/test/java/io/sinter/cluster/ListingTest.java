package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cluster.catalog.CatalogListing;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ListingTest {
  private static final List<String> TOP_LEVEL =
      List.of("a.one", "a.three", "a.two", "b.one", "c.one");

  private ReferenceCatalog upstream;
  private InterceptingCatalog front;
  private Catalogs catalogs;

  @BeforeAll
  void open(@TempDir Path folder) throws IOException {
    upstream = ReferenceCatalog.start(folder);
    try (RESTCatalog client = upstream.client()) {
      Stream.concat(TOP_LEVEL.stream(), Stream.of("b.below.one"))
          .forEach(name -> SmallFileTables.create(client, TableIdentifier.parse(name), 0));
    }
    front = new InterceptingCatalog(upstream.uri());
    catalogs = new Catalogs(new PolicyLayer("the configuration", Map.of()));
    catalogs.add(front.as("plain", Map.of()), properties -> {});
    catalogs.add(front.as("paged", Map.of("rest-page-size", "2")), properties -> {});
  }

  @BeforeEach
  void forget() {
    front.requests.clear();
    front.quirk = (uri, real) -> real;
  }

  @AfterAll
  void close() {
    catalogs.close();
    front.close();
    upstream.close();
  }

  @ParameterizedTest
  @CsvSource({"plain, 1000, 1", "paged, 2, 2"})
  void everyPageIsFollowed(String catalog, int size, int pages) {
    assertThat(tables(CatalogListing.of(catalogs, catalog))).containsAll(TOP_LEVEL).hasSize(6);
    assertThat(front.requests)
        .filteredOn(uri -> uri.startsWith("/v1/namespaces/a/tables"))
        .hasSize(pages)
        .allMatch(uri -> uri.contains("pageSize=" + size));
  }

  @ParameterizedTest
  @CsvSource({
    "400, BadRequestException",
    "400, IllegalArgumentException",
    "404, NoSuchNamespaceException",
    "406, UnsupportedOperationException",
    "501, UnsupportedOperationException"
  })
  void catalogThatRefusesAParentIsListedWhole(int status, String type) {
    front.quirk =
        (uri, real) ->
            uri.contains("parent=") ? InterceptingCatalog.Answer.error(status, type) : real;

    CatalogListing listing = CatalogListing.of(catalogs, "plain");

    assertThat(listing.problem()).isNull();
    assertThat(listing.namespaces()).hasSize(3);
    assertThat(tables(listing)).containsExactlyInAnyOrderElementsOf(TOP_LEVEL);
  }

  @Test
  void failureThatOnlyQuotesA406IsAProblem() {
    String body =
        "{\"error\": {\"code\": 500, \"message\": \"Unable to process (code: 406, type: X)\"}}";
    front.quirk =
        (uri, real) -> uri.contains("parent=") ? new InterceptingCatalog.Answer(500, body) : real;
    assertThat(CatalogListing.of(catalogs, "plain").problem()).contains("answered 500");

    front.quirk =
        (uri, real) ->
            uri.contains("parent=")
                ? new InterceptingCatalog.Answer(418, "(code: 406, type: X)")
                : real;
    assertThat(CatalogListing.of(catalogs, "plain").problem()).contains("418");
  }

  @Test
  void catalogThatIgnoresTheParentIsListedOnce() {
    front.quirk = (uri, real) -> uri.contains("parent=") ? front.real("/v1/namespaces") : real;

    CatalogListing listing = CatalogListing.of(catalogs, "plain");

    assertThat(listing.problem()).isNull();
    assertThat(tables(listing)).containsExactlyInAnyOrderElementsOf(TOP_LEVEL);
    assertThat(front.requests).filteredOn(uri -> uri.contains("/tables")).hasSize(3);
  }

  @Test
  void forbiddenNamespaceHidesNeitherItsNeighboursNorThoseBelowIt() {
    front.quirk =
        (uri, real) ->
            uri.startsWith("/v1/namespaces/b/tables")
                ? InterceptingCatalog.Answer.error(403, "ForbiddenException")
                : real;

    CatalogListing listing = CatalogListing.of(catalogs, "plain");

    assertThat(listing.problem()).contains("Forbidden");
    assertThat(tables(listing)).contains("a.one", "b.below.one", "c.one").doesNotContain("b.one");
  }

  @Test
  void emptyObjectIsAnEmptyListingUnlessItIsTheAnswerToEverything() {
    InterceptingCatalog.Answer empty = new InterceptingCatalog.Answer(200, "{}");
    catalogs.client("plain");

    front.quirk = (uri, real) -> uri.startsWith("/v1/namespaces?") ? empty : real;
    assertThat(CatalogListing.of(catalogs, "plain").problem()).isNull();

    front.quirk = (uri, real) -> empty;
    assertThat(CatalogListing.of(catalogs, "plain").problem()).contains("not a valid Iceberg");
  }

  @ParameterizedTest
  @CsvSource({"200, {}", "200, []", "200, null", "200, <html>", "404, <html>"})
  void nonsenseForAConfigIsAProblemAndIsNotKept(int status, String body) {
    catalogs.put(front.as("late", Map.of()), properties -> {});

    front.quirk =
        (uri, real) ->
            uri.startsWith("/v1/config") ? new InterceptingCatalog.Answer(status, body) : real;
    assertThat(CatalogListing.of(catalogs, "late").problem()).contains("Cannot connect");

    front.quirk = (uri, real) -> real;
    assertThat(tables(CatalogListing.of(catalogs, "late"))).hasSize(6);
  }

  private static List<String> tables(CatalogListing listing) {
    return listing.tables().stream().map(TableName::toString).toList();
  }
}
