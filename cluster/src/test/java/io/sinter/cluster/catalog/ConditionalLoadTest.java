package io.sinter.cluster.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConditionalLoadTest {
  private static final TableIdentifier NAME = TableIdentifier.of("db", "t");

  @Test
  void onlyTheCallersOwnEtagSparesALoad(@TempDir Path folder) throws IOException {
    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder);
        RESTCatalog writer = upstream.client();
        Catalogs catalogs = new Catalogs(new PolicyLayer("the configuration", Map.of()))) {
      Table table = SmallFileTables.create(writer, NAME, 1);
      catalogs.add(
          CatalogSettings.of("default", upstream.uri())
              .withConnection(
                  upstream.uri(), Map.of(RESTCatalogProperties.TABLE_CACHE_MAX_ENTRIES, "10")),
          properties -> {});
      RESTCatalog client = catalogs.client("default");
      client.loadTable(NAME);

      String etag = ConditionalLoad.loadIfChanged(client, NAME, null).orElseThrow().etag();
      assertThat(ConditionalLoad.loadIfChanged(client, NAME, etag)).isEmpty();

      SmallFileTables.append(table, 1);
      assertThat(
              ConditionalLoad.loadIfChanged(client, NAME, etag).orElseThrow().table().snapshots())
          .hasSize(2);
    }
  }
}
