package io.sinter.cluster.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sinter.engine.policy.Layer;
import io.sinter.engine.storage.Causes;
import io.sinter.testing.SmallFiles;
import io.sinter.testing.standin.Dialect;
import io.sinter.testing.standin.Issuer;
import io.sinter.testing.standin.StandIn;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class IdentityTest {
  private static final TableIdentifier NAME = TableIdentifier.of("sales", "orders");

  private StandIn catalog;
  private Issuer issuer;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    catalog = new StandIn(Dialect.POLARIS, folder, null);
    issuer = catalog.issuer();
    try (RESTCatalog behind = catalog.reference().client()) {
      SmallFiles.create(behind, NAME, 0);
    }
  }

  @AfterEach
  void reset() {
    issuer.setDown(false);
    issuer.setLifetime(Duration.ofHours(1));
    catalog.reset();
  }

  @AfterAll
  void stop() {
    catalog.close();
  }

  @Test
  @Tag("slow")
  void tokenIsRefreshedUnasked() {
    issuer.setLifetime(Duration.ofSeconds(1));
    try (Connection connection = connect(catalog.properties("patient"))) {
      Table table = connection.client().loadTable(NAME);

      await().until(() -> issuer.issuedTo("patient") >= 3);

      table.refresh();
    }
  }

  @Test
  void commitWithARevokedTokenLandsOnceWithANewOne() {
    try (Connection connection = connect(catalog.properties("revoked"))) {
      TableOperations table =
          ((HasTableOperations) connection.client().loadTable(NAME)).operations();
      issuer.revoke("revoked");
      catalog.reset();

      table.commit(
          table.current(),
          TableMetadata.buildFrom(table.current()).setProperties(Map.of("owner", "sales")).build());

      assertThat(catalog.seen())
          .filteredOn(seen -> seen.path().endsWith("/orders"))
          .extracting(StandIn.Seen::status)
          .containsExactly(401, 200);
    }
  }

  @Test
  @Tag("slow")
  void tableOfARunOutlastsAnOutageOfTheIdentityProvider() {
    issuer.setLifetime(Duration.ofSeconds(2));
    try (Connection connection = connect(catalog.properties("stranded"))) {
      Table table = connection.client().loadTable(NAME);
      int before = issuer.refusals();
      issuer.setDown(true);
      // Iceberg asks seven times, and then never again.
      await().atMost(Duration.ofSeconds(30)).until(() -> issuer.refusals() >= before + 7);
      issuer.setDown(false);
      catalog.reset();

      table.refresh();

      assertThat(catalog.seen())
          .extracting(StandIn.Seen::status)
          .containsSubsequence(401, 200, 200);
    }
  }

  @Test
  void wrongSecretIsNamedAndNotQuoted() {
    Map<String, String> properties = catalog.properties("sinter");
    properties.put("credential", "sinter:mistyped");
    try (Connection connection = connect(properties)) {
      assertThatThrownBy(connection::client)
          .satisfies(
              failure ->
                  assertThat(Causes.describe(failure))
                      .contains("invalid_client")
                      .doesNotContain("mistyped"));
    }
  }

  @Test
  void staticTokenIsNeverRenewed() {
    Map<String, String> properties = catalog.properties("fixed");
    properties.remove("credential");
    properties.put("token", issuer.tokenFor("fixed"));
    try (Connection connection = connect(properties)) {
      Table table = connection.client().loadTable(NAME);
      issuer.revoke("fixed");

      assertThatThrownBy(table::refresh).isInstanceOf(NotAuthorizedException.class);
      assertThat(catalog.seen()).noneMatch(seen -> seen.path().contains("oauth"));
    }
  }

  private Connection connect(Map<String, String> properties) {
    return new Connection(
        new CatalogSettings(
            "default", catalog.uri(), properties, new Layer("catalog default", Map.of())),
        merged -> {});
  }
}
