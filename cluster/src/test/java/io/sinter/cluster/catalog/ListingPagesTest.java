package io.sinter.cluster.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.simulated.Dialect;
import io.sinter.testing.simulated.SimulatedCatalog;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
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
}
