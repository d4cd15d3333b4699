package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.store.CatalogStore.Registration;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SalesTables;
import io.sinter.testing.SmallFileTables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What owners can and cannot override, in {@code lake}, which fixes keys, and in another. */
class FixedPolicyTest extends ServerFixture {
  private static final String AGE = "expire.older-than";
  private static final String OWN_AGE = "history.expire.max-snapshot-age-ms";
  private static final String YEAR = "31536000000";

  private ReferenceCatalog lake;
  private RESTCatalog owner;

  @BeforeAll
  void addLake(@TempDir Path other) {
    lake = ReferenceCatalog.start(other);
    Map<String, String> fixed = Map.of(AGE, "30d", "layout", "none");
    admin
        .post("/api/v1/catalogs", Map.of("name", "lake", "uri", lake.uri(), "fixed-policy", fixed))
        .expect(201);
    owner = ReferenceCatalog.client(server.catalogUri().resolve("/catalogs/lake"), Map.of());
  }

  @AfterAll
  void closeLake() throws IOException {
    owner.close();
    lake.close();
  }

  @ParameterizedTest
  @CsvSource({
    "sinter.expire.older-than, 0s",
    "' SINTER.Expire.Older-Than', 0s",
    "sinter.expire.older-than, whenever",
    "history.expire.max-snapshot-age-ms, 1000"
  })
  void ownersValueIsIgnoredAndShownAsSuch(String property, String value) {
    Table orders = withHistory(owner, property, value);

    JsonNode run = admin.ended(expire(inLake("orders"), Map.of()).expect(202).path("id").asText());

    assertThat(run.path("status").asText()).as(run.toString()).isEqualTo("skipped");
    orders.refresh();
    assertThat(orders.snapshots()).hasSize(3);
    JsonNode key = key(inLake("orders"), AGE);
    assertThat(key.path("value").asText()).isEqualTo("30d");
    assertThat(key.path("layer").asText()).isEqualTo("fixed");
    assertThat(key.path("fixed").asBoolean()).isTrue();
    assertThat(key.path("overridden").findValuesAsText("layer")).containsExactly("table");
    assertThat(admin.get(inLake("orders") + "/policy").path("problem").isNull()).isTrue();
  }

  @Test
  void namespaceAndBranchCannotShortenItEither() {
    Table orders = withHistory(owner);
    owner.setProperties(Namespace.of(namespace), new HashMap<>(Map.of("sinter." + AGE, "0s")));
    orders.manageSnapshots().setMaxSnapshotAgeMs("main", 1).commit();

    assertThat(preview(inLake("orders")).path("snapshots")).isEmpty();
    assertThat(policy("show").succeeded().out())
        .containsPattern(AGE + " +30d +fixed +the fixed-policy of catalog lake")
        .contains(AGE + " is fixed, so 0s from namespace " + namespace + " is ignored.");
  }

  @Test
  void runCannotOverrideIt() {
    withHistory(owner);
    String table = namespace + ".orders";

    expire(inLake("orders"), Map.of(AGE, "0s")).refused(400, AGE, "fixed-policy", "30d");
    sinter("expire", "--catalog", "lake", "--table", table, "--older-than", "0s")
        .refused(Exit.BAD_INPUT, AGE, "fixed-policy");
    admin.ended(expire(inLake("orders"), Map.of(AGE, "720h")).expect(202).path("id").asText());
  }

  @Test
  void editIsRefusedButAnIgnoredValueCanBeRemoved() {
    Table orders = withHistory(owner, "sinter." + AGE, "0s");

    policy("set", "Sinter." + AGE + "=1d").refused(Exit.BAD_INPUT, "fixed-policy", "30d");
    policy("unset", AGE).succeeded();
    policy("set", "expire.retain-last=2").succeeded();

    orders.refresh();
    assertThat(orders.properties()).doesNotContainKey("sinter." + AGE);
  }

  @Test
  void adviceThatNeedsAnotherLayoutIsNotApplied() {
    Table sales = SalesTables.create(owner, name("sales"), 4);
    SalesTables.scan(sales, Expressions.equal("customer", 500), 10);
    String advice = inLake("sales") + "/advice";
    await().until(() -> admin.get(advice).hasNonNull("suggestion"));

    admin.post(advice, Map.of()).refused(409, "fixed-policy");

    sales.refresh();
    assertThat(sales.sortOrder().isUnsorted()).isTrue();
  }

  @Test
  void addedCatalogKeepsItInTheStore(@TempDir Path other) {
    try (ReferenceCatalog pond = ReferenceCatalog.start(other)) {
      String uri = pond.uri().toString();
      sinter("catalog", "add", "pond", "--uri", uri, "--fixed-policy", "delete-dealy=1d")
          .refused(Exit.BAD_INPUT, "delete-dealy", "fixed-policy of catalog pond");
      sinter("catalog", "add", "pond", "--uri", uri, "--fixed-policy", "delete-delay=1d")
          .succeeded();
      Registration stored = server.node().store().catalogs().all().get(1);
      sinter("catalog", "remove", "pond").succeeded();

      server.node().store().catalogs().save(stored, false);
      server.catalogs().syncFromStore();

      assertThat(sinter("catalog", "list").out()).contains("pond: fixed sinter.delete-delay=1d");
      sinter("catalog", "remove", "pond").succeeded();
    }
  }

  @Test
  void overriddenValueIsSeenFromTheTableAndFromTheNamespace() {
    withHistory(client, "sinter." + AGE, "0s", "sinter.enabled", "true");
    create("same", 1, "sinter." + AGE, "720h", "sinter.enabled", "true");
    sinter("policy", "set", "--namespace", namespace, AGE + "=30d").succeeded();

    assertThat(sinter("policy", "show", "--table", namespace + ".orders").out())
        .contains(AGE + " overrides 30d from namespace " + namespace);
    await()
        .untilAsserted(
            () ->
                assertThat(sinter("policy", "show", "--namespace", namespace).out())
                    .contains(
                        AGE + " differs on 1 maintained table: " + namespace + ".orders (0s)."));
  }

  @Test
  void inheritedAgeDoesNotShortenTheTablesOwnHistory() {
    withHistory(client, OWN_AGE, YEAR);
    sinter("policy", "set", "--namespace", namespace, AGE + "=0s").succeeded();
    String orders = TestAdminClient.table(name("orders"));

    JsonNode preview = preview(orders);

    assertThat(preview.path("snapshots")).isEmpty();
    assertThat(preview.path("warnings").toString()).contains(OWN_AGE, "365d", "0s");
    assertThat(key(orders, AGE).path("value").asText()).isEqualTo("365d");
    assertThat(key(orders, AGE).path("source").asText()).contains(OWN_AGE);
    assertThat(key(orders, AGE).path("overridden").findValuesAsText("value")).containsExactly("0s");
  }

  @Test
  void historyThatIsKeptForEverLeavesTheTableMaintainable() {
    String most = String.valueOf(Long.MAX_VALUE);
    withHistory(owner, OWN_AGE, most, "history.expire.min-snapshots-to-keep", most);

    JsonNode run = admin.post(inLake("orders") + "/runs", Map.of("type", "lite")).expect(202);

    assertThat(admin.ended(run.path("id").asText()).path("status").asText()).isEqualTo("success");
    assertThat(key(inLake("orders"), AGE).path("value").asText()).isEqualTo("36500d");
  }

  /** A table of three snapshots. */
  private Table withHistory(RESTCatalog catalog, String... properties) {
    Table orders = SmallFileTables.create(catalog, name("orders"), 1, properties);
    SmallFileTables.append(orders, 1);
    SmallFileTables.append(orders, 1);
    return orders;
  }

  private String inLake(String table) {
    return TestAdminClient.table(name(table)).replace("/default/", "/lake/");
  }

  private TestAdminClient.Answer expire(String table, Map<String, String> settings) {
    return admin.post(table + "/runs", Map.of("type", "expire", "settings", settings));
  }

  private JsonNode preview(String table) {
    return admin.get(table + "/preview?type=expire");
  }

  private JsonNode key(String place, String name) {
    return admin
        .get(place + "/policy")
        .path("keys")
        .valueStream()
        .filter(key -> key.path("key").asText().equals(name))
        .findAny()
        .orElseThrow();
  }

  private CommandResult policy(String verb, String... keys) {
    List<String> args =
        new ArrayList<>(
            List.of("policy", verb, "--catalog", "lake", "--table", namespace + ".orders"));
    args.addAll(List.of(keys));
    return sinter(args.toArray(String[]::new));
  }
}
