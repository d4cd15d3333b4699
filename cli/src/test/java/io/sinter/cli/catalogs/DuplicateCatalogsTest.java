package io.sinter.cli.catalogs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.ReferenceCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DuplicateCatalogsTest {
  @Test
  void warehouseIsMaintainedUnderOneNameOnly(@TempDir Path folder) throws IOException {
    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder)) {
      MultiCatalogServer.Entry entry =
          new MultiCatalogServer.Entry(upstream.uri().toString(), Map.of(), Map.of());
      assertThatThrownBy(
              () -> new MultiCatalogServer(folder, Map.of("one", entry, "two", entry), Map.of()))
          .hasMessageContaining("maintained twice");
      try (MultiCatalogServer lake = new MultiCatalogServer(folder, Map.of(), Map.of())) {
        lake.admin
            .send(
                "POST", "/api/v1/catalogs", Json.write(Map.of("name", "added", "uri", entry.uri())))
            .expect(201);
      }

      try (MultiCatalogServer lake =
          new MultiCatalogServer(folder, Map.of("default", entry), Map.of())) {
        assertThatThrownBy(() -> lake.server.node().catalogs().client("added"))
            .hasMessageContaining("maintained twice");
        assertThat(lake.admin.get("/api/v1/catalogs").path("catalogs").findValuesAsText("name"))
            .containsExactly("added", "default");
        lake.admin.send("DELETE", "/api/v1/catalogs/added", "").expect(200);
      }
    }
  }
}
