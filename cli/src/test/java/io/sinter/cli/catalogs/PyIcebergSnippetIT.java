package io.sinter.cli.catalogs;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.outside.Python;
import io.sinter.testing.simulated.Dialect;
import io.sinter.testing.simulated.SimulatedCatalog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class PyIcebergSnippetIT {
  @Test
  void snippetWithItsCredentialFilledInReadsATable(@TempDir Path folder) throws Exception {
    try (SimulatedCatalog polaris =
            new SimulatedCatalog(Dialect.POLARIS, folder.resolve("polaris"), null);
        MultiCatalogServer sinter =
            new MultiCatalogServer(
                folder,
                Map.of("EU-west", MultiCatalogServer.Entry.of(polaris, Map.of())),
                Map.of());
        RESTCatalog owner = polaris.inspector()) {
      Table orders = SmallFileTables.create(owner, TableIdentifier.of("sales", "orders"), 3);
      String snippet =
          sinter.admin.get("/api/v1/catalogs/EU-west/engines").at("/snippets/3/text").asText();
      String credential = polaris.properties(MultiCatalogServer.ENGINE).get("credential");
      Files.writeString(
          folder.resolve(".pyiceberg.yaml"),
          snippet.replace("YOUR_CLIENT_ID:YOUR_CLIENT_SECRET", credential));

      assertThat(Python.run(folder, "configured_reader.py", "eu_west", "sales.orders"))
          .endsWith(String.valueOf(Rows.ids(orders).size()));
    }
  }
}
