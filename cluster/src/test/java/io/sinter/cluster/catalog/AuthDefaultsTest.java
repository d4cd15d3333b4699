package io.sinter.cluster.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.simulated.Dialect;
import io.sinter.testing.simulated.SimulatedCatalog;
import io.sinter.testing.simulated.TokenIssuer;
import java.nio.file.Path;
import java.time.Clock;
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
class AuthDefaultsTest {
  private static final TableIdentifier NAME = TableIdentifier.of("sales", "orders");

  private SimulatedCatalog catalog;
  private TokenIssuer issuer;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    catalog = new SimulatedCatalog(Dialect.POLARIS, folder, null);
    issuer = catalog.issuer();
    try (RESTCatalog behind = catalog.reference().client()) {
      SmallFileTables.create(behind, NAME, 0);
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
    try (CatalogConnection connection = connect(catalog.properties("patient"))) {
      Table table = connection.client().loadTable(NAME);

      await().until(() -> issuer.issuedTo("patient") >= 3);

      table.refresh();
    }
  }

  @Test
  void commitWithARevokedTokenLandsOnceWithANewOne() {
    try (CatalogConnection connection = connect(catalog.properties("revoked"))) {
      TableOperations table =
          ((HasTableOperations) connection.client().loadTable(NAME)).operations();
      issuer.revoke("revoked");
      catalog.reset();

      table.commit(
          table.current(),
          TableMetadata.buildFrom(table.current()).setProperties(Map.of("owner", "sales")).build());

      assertThat(catalog.requests())
          .filteredOn(seen -> seen.path().endsWith("/orders"))
          .extracting(SimulatedCatalog.RecordedRequest::status)
          .containsExactly(401, 200);
    }
  }

  @Test
  @Tag("slow")
  void tableOfARunOutlastsAnOutageOfTheIdentityProvider() {
    issuer.setLifetime(Duration.ofSeconds(2));
    try (CatalogConnection connection = connect(catalog.properties("stranded"))) {
      Table table = connection.client().loadTable(NAME);
      int before = issuer.refusals();
      issuer.setDown(true);
      // Iceberg asks seven times, and then never again.
      await().atMost(Duration.ofSeconds(30)).until(() -> issuer.refusals() >= before + 7);
      issuer.setDown(false);
      catalog.reset();

      table.refresh();

      assertThat(catalog.requests())
          .extracting(SimulatedCatalog.RecordedRequest::status)
          .containsSubsequence(401, 200, 200);
    }
  }

  @Test
  void wrongSecretIsNamedAndNotQuoted() {
    Map<String, String> properties = catalog.properties("sinter");
    properties.put("credential", "sinter:mistyped");
    try (CatalogConnection connection = connect(properties)) {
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
    try (CatalogConnection connection = connect(properties)) {
      Table table = connection.client().loadTable(NAME);
      issuer.revoke("fixed");

      assertThatThrownBy(table::refresh).isInstanceOf(NotAuthorizedException.class);
      assertThat(catalog.requests()).noneMatch(seen -> seen.path().contains("oauth"));
    }
  }

  private CatalogConnection connect(Map<String, String> properties) {
    return new CatalogConnection(
        new CatalogSettings(
            "default", catalog.uri(), properties, new PolicyLayer("catalog default", Map.of())),
        merged -> {},
        new MetadataReader(64 << 20),
        Clock.systemUTC());
  }
}
