package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.config.Configuration;
import io.sinter.cli.terminal.Exit;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Policy that is stored, and cannot be read or does not apply. */
class StoredPolicyTest extends ServerFixture {
  @Test
  void tableWithBadKeysIsListedAsEnabledAndIsNotMaintained() {
    inNamespace(Map.of("sinter.enabled", "true", "sinter.lite.min-files", "few"));
    create(
        "orders",
        3,
        "sinter.lite.min-files",
        "2",
        "sinter.layout",
        "zorder(",
        "sinter.target-file-size",
        "1MB",
        "sinter.expire.older-than",
        "0s");

    JsonNode table = admin.describe(name("orders"));
    assertThat(table.path("enabled").asBoolean()).isTrue();
    assertThat(table.at("/enabled-from/source").asText()).isEqualTo("namespace " + namespace);
    assertThat(table.path("problem").asText()).contains("lite.min-files of namespace", "layout");
    assertThat(admin.get("/api/v1/tables?enabled=true&namespace=" + namespace).path("tables"))
        .hasSize(1);
    assertThat(timetable("lite").path("tables").asInt()).isZero();
    assertThat(key("lite.min-files").path("problem").asText()).contains("\"few\" is not a count");
    assertThat(key("small-file-size").path("value").asText()).isEqualTo("128KB");

    JsonNode history = admin.get(TestAdminClient.table(name("orders")) + "/snapshots");
    assertThat(history.findValuesAsText("expirable")).containsOnly("false");
    assertThat(history.path("warnings").toString()).contains("No snapshot expires");
    sinter("snapshots", "--table", name("orders").toString()).succeeded();
  }

  @Test
  void historyThatNobodyHasSetIsShownAsExpiryKeepsIt() {
    create("orders", 1);

    assertThat(key("expire.older-than").path("value").asText()).isEqualTo("7d");
    assertThat(key("expire.retain-last").path("default").asText()).isEqualTo("1");
  }

  @Test
  void switchThatCannotBeReadIsOffWhateverIsInherited() {
    inNamespace(Map.of("sinter.enabled", "true"));
    create("orders", 1, "sinter.enabled", "flase");

    JsonNode table = admin.describe(name("orders"));
    assertThat(table.path("enabled").asBoolean()).isFalse();
    assertThat(table.path("problem").asText()).contains("\"flase\" is not a boolean");
    sinter("policy", "set", "--table", name("orders").toString(), "enabled=false").succeeded();
    assertThat(admin.describe(name("orders")).path("problem").isNull()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "retention.enabled, true, never inherited",
    "retention.column, day, never inherited",
    "Retention.Keep, 90d, never inherited",
    "retention.epoch-unit, ms, never inherited",
    "retention.allow-empty, yes, never inherited",
    "undo.run, 1, for one run"
  })
  void keyThatNoTableInheritsIsRefusedAboveATable(String key, String value, String why) {
    client.createNamespace(Namespace.of(namespace));
    String pair = key + "=" + value;

    sinter("policy", "set", "--namespace", namespace, pair).refused(Exit.BAD_INPUT, why);
    sinter("policy", "set", "--dry-run", pair).refused(Exit.BAD_INPUT, why);
    admin
        .post(
            "/api/v1/catalogs",
            Map.of("name", "other", "uri", upstream.uri(), "policy", Map.of(key, value)))
        .refused(400, why);
    assertThatThrownBy(
            () -> Configuration.of(onFreePorts(folder.resolve("other")), Map.of(key, value)))
        .hasMessageContaining(why);
  }

  @Test
  void retentionStoredOnANamespaceIsNeitherInForceNorScheduled() {
    inNamespace(Map.of("sinter.retention.enabled", "true", "sinter.retention.keep", "90d"));
    Table table = create("orders", 1, "sinter.enabled", "true", "sinter.retention.column", "id");

    assertThat(admin.describe(name("orders")).path("problem").isNull()).isTrue();
    assertThat(key("retention.enabled").path("value").asText()).isEqualTo("false");
    assertThat(key("retention.keep").path("value").isNull()).isTrue();
    assertThat(retentionIsScheduled()).isFalse();
    assertThat(sinter("policy", "show", "--namespace", namespace).succeeded().out())
        .contains("retention.keep is never inherited, so 90d from namespace");

    table
        .updateProperties()
        .set("sinter.retention.enabled", "true")
        .set("sinter.retention.keep", "30d")
        .set("sinter.retention.epoch-unit", "seconds")
        .commit();
    await().until(this::retentionIsScheduled);

    sinter("policy", "unset", "--namespace", namespace, "retention.keep").succeeded();
    sinter("policy", "set", "--namespace", namespace, "retention.enabled=false").succeeded();
    assertThat(key("retention.keep").path("overridden")).isEmpty();
  }

  @Test
  void fixedRetentionHoldsOnlyForATableThatHasTheKey(@TempDir Path home) throws IOException {
    try (ReferenceCatalog pond = ReferenceCatalog.start(home);
        RESTCatalog owner = ReferenceCatalog.client(pond.uri(), Map.of())) {
      SmallFileTables.create(owner, name("fish"), 1);
      Map<String, String> fixed = Map.of("retention.keep", "365d");
      admin
          .post(
              "/api/v1/catalogs", Map.of("name", "pond", "uri", pond.uri(), "fixed-policy", fixed))
          .expect(201);
      String path = "/api/v1/catalogs/pond/namespaces/" + namespace + "/tables/fish/policy";
      assertThat(having(admin.get(path), "key", "retention.keep").path("value").isNull()).isTrue();

      String set = "policy set --catalog pond --table " + name("fish") + " retention.keep=";
      sinter((set + "1d").split(" ")).refused(Exit.BAD_INPUT, "fixed at 365d");
      sinter((set + "365d").split(" ")).succeeded();
      assertThat(having(admin.get(path), "key", "retention.keep").path("layer").asText())
          .isEqualTo("fixed");
    } finally {
      admin.send("DELETE", "/api/v1/catalogs/pond", "");
    }
  }

  private void inNamespace(Map<String, String> properties) {
    client.createNamespace(Namespace.of(namespace), new HashMap<>(properties));
  }

  private boolean retentionIsScheduled() {
    return timetable("retention").path("enabled").asBoolean();
  }

  private JsonNode timetable(String type) {
    return having(admin.get("/api/v1/status?namespace=" + namespace), "type", type);
  }

  private JsonNode key(String key) {
    return having(admin.get(TestAdminClient.table(name("orders")) + "/policy"), "key", key);
  }

  private static JsonNode having(JsonNode document, String field, String value) {
    List<JsonNode> found = document.findParents(field);
    return found.stream()
        .filter(node -> node.path(field).asText().equals(value))
        .findFirst()
        .orElseThrow();
  }
}
