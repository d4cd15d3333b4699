package io.sinter.cli.catalogs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.CommandResult;
import io.sinter.cli.config.Setting;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.ReferenceCatalog;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

class EngineSetupTest {
  private static final String ENGINES = "/api/v1/catalogs/default/engines";

  @TempDir Path folder;

  @Test
  void embeddedCatalogIsShownAtTheCatalogPort() throws IOException {
    try (MultiCatalogServer sinter = new MultiCatalogServer(folder, Map.of(), Map.of())) {
      String internal = sinter.server.catalogs().entry("default").settings().uri().toString();
      JsonNode listed = sinter.admin.get("/api/v1/catalogs").at("/catalogs/0");

      assertThat(listed.path("engine-uri").asText())
          .isEqualTo(sinter.server.catalogUri().toString());
      assertThat(listed.path("embedded").asBoolean()).isTrue();
      assertThat(listed + sinter.admin.post("/api/v1/catalogs/default/test", Map.of()).body())
          .doesNotContain(internal);
      Map<String, String> environment =
          Map.of("SINTER_DATA_DIR", folder.resolve("data").toString());
      assertThat(CommandResult.of(environment, "catalog", "engines").succeeded().out())
          .contains("\nspark.sql.catalog.sinter.uri=" + sinter.server.catalogUri())
          .doesNotContain("YOUR_TOKEN");
    }
  }

  @Test
  void publicUrlGoesFirstAndTheTokenIsLeftToBeFilledIn() throws IOException {
    Map<Setting, String> settings = Map.of(Setting.PUBLIC_URL, "https://lake.example.com/iceberg/");
    try (MultiCatalogServer sinter = new MultiCatalogServer(folder, Map.of(), settings)) {
      JsonNode setup = sinter.admin.get(ENGINES);

      assertThat(setup.path("uri").asText()).isEqualTo("https://lake.example.com/iceberg");
      assertThat(setup.findValuesAsText("text")).allMatch(text -> text.contains("YOUR_TOKEN"));
      assertThat(setup.toString()).doesNotContain(sinter.admin.token());
    }
  }

  @Test
  void oddNamesAndValuesSurviveEachFormat() throws IOException {
    String warehouse = "it's #1: a\\b \"é\"";
    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder);
        MultiCatalogServer sinter =
            new MultiCatalogServer(
                folder,
                Map.of(
                    "2024.EU-west",
                    new MultiCatalogServer.Entry(
                        upstream.uri().toString(),
                        Map.of("warehouse", warehouse, "header.X-Api-Key", "open-sesame"),
                        Map.of())),
                Map.of())) {
      List<String> texts =
          sinter.admin.get("/api/v1/catalogs/2024.EU-west/engines").findValuesAsText("text");
      String uri = sinter.uri("2024.EU-west").toString();

      assertThat(properties(texts.get(0)))
          .containsEntry("spark.sql.catalog.sinter_2024_eu_west.uri", uri)
          .containsEntry("spark.sql.catalog.sinter_2024_eu_west.warehouse", warehouse);
      assertThat(properties(texts.get(1)))
          .containsEntry("iceberg.rest-catalog.warehouse", warehouse)
          .containsEntry("iceberg.rest-catalog.http-headers", "X-Api-Key: YOUR_VALUE");
      assertThat(texts.get(2)).contains("'warehouse' = 'it''s #1: a\\b \"é\"'");
      JsonNode yaml = Json.MAPPER.valueToTree(new Yaml().load(texts.get(3)));
      assertThat(yaml.at("/catalog/sinter_2024_eu_west/warehouse").asText()).isEqualTo(warehouse);
      assertThat(texts.toString()).doesNotContain("open-sesame");
    }
  }

  private static Properties properties(String text) throws IOException {
    Properties properties = new Properties();
    properties.load(new StringReader(text));
    return properties;
  }
}
