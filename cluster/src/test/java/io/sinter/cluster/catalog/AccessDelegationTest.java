package io.sinter.cluster.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.testing.ManualClock;
import io.sinter.testing.simulated.Dialect;
import io.sinter.testing.simulated.Quirk;
import io.sinter.testing.simulated.SimulatedCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessDelegationTest {
  private static final TableIdentifier ORDERS = TableIdentifier.of("sales", "orders");

  @TempDir Path folder;
  private final ManualClock clock = new ManualClock(Instant.parse("2026-03-01T00:00:00Z"));
  private SimulatedCatalog catalog;
  private CatalogConnection connection;

  @AfterEach
  void close() {
    connection.close();
    catalog.close();
  }

  @ParameterizedTest
  @CsvSource({
    "POLARIS,   ,                vended-credentials, VENDED_CREDENTIALS, 1",
    "POLARIS,   REFUSES_VENDING, '',                 NONE,               3",
    "GRAVITINO, REFUSES_VENDING, '',                 NONE,               3",
    "NESSIE,    ,                remote-signing,     REMOTE_SIGNING,     2",
    "BIGLAKE,   ,                vended-credentials, VENDED_CREDENTIALS, 1",
    "BIGLAKE,   REFUSES_VENDING, remote-signing,     NONE,               2",
    "GLUE,      ,                vended-credentials, NONE,               2"
  })
  void wayToAskIsFoundOnceAndUsedForCommitsToo(
      Dialect dialect, Quirk quirk, String header, StorageGrant grant, int loads) throws Exception {
    start(dialect, Map.of());
    if (quirk != null) {
      catalog.add(quirk);
    }

    Table table = load();
    assertThat(finding().header()).isEqualTo(header);
    assertThat(finding().grant()).isEqualTo(grant);
    assertThat(finding().refusal() != null).isEqualTo(quirk != null);
    assertThat(loads()).isEqualTo(loads);

    table.refresh();
    Map<String, String> storage = load().io().properties();
    assertThat(loads()).isEqualTo(loads + 2);
    assertThat(storage.containsKey("s3.access-key-id"))
        .isEqualTo(grant == StorageGrant.VENDED_CREDENTIALS);
    assertThat("true".equals(storage.get("s3.remote-signing-enabled")))
        .isEqualTo(grant == StorageGrant.REMOTE_SIGNING);
    table.updateProperties().set("owner", "sales").commit();
    assertThat(load().properties()).containsEntry("owner", "sales");
  }

  @Test
  void signerThatFailsCostsNoLoadAndIsAskedAgain() throws Exception {
    start(Dialect.NESSIE, Map.of());
    catalog.add(Quirk.FAILS_SIGNING);
    assertThat(load().io().properties()).containsEntry("s3.remote-signing-enabled", "false");

    catalog.reset();

    assertThat(load().io().properties()).containsEntry("s3.remote-signing-enabled", "true");
  }

  @Test
  void configuredHeaderIsTheOnlyOneSent() throws Exception {
    start(Dialect.NESSIE, Map.of("header.x-iceberg-access-delegation", "vended-credentials"));
    assertThat(load().io().properties()).containsEntry("s3.remote-signing-enabled", "false");

    catalog.add(Quirk.REFUSES_VENDING);
    assertThatThrownBy(this::load).hasMessageContaining("No credentials are available");
    assertThat(loads()).isEqualTo(2);
  }

  @Test
  void configuredKeysAreNotOverriddenBySigning() throws Exception {
    start(Dialect.NESSIE, Map.of("s3.access-key-id", "own", "s3.secret-access-key", "own-secret"));

    assertThat(load().io().properties()).containsEntry("s3.remote-signing-enabled", "false");
    assertThat(loads()).isOne();
  }

  @Test
  void vendingThatIsTurnedOnIsNoticedWithinAnHour() throws Exception {
    start(Dialect.POLARIS, Map.of());
    catalog.add(Quirk.REFUSES_VENDING);
    load();
    catalog.reset();

    clock.advance(Duration.ofMinutes(59));
    assertThat(load().io().properties()).doesNotContainKey("s3.access-key-id");
    clock.advance(Duration.ofMinutes(1));
    assertThat(load().io().properties()).containsKey("s3.access-key-id");
  }

  @Test
  void vendingThatFailedBrieflyIsBackAsSoon() throws Exception {
    start(Dialect.POLARIS, Map.of());
    load();
    catalog.add(Quirk.REFUSES_VENDING);
    load();
    clock.advance(Duration.ofSeconds(10));
    assertThat(load().io().properties()).doesNotContainKey("s3.access-key-id");
    catalog.reset();

    clock.advance(Duration.ofSeconds(10));
    assertThat(load().io().properties()).containsKey("s3.access-key-id");
  }

  private void start(Dialect dialect, Map<String, String> more) throws Exception {
    catalog = new SimulatedCatalog(dialect, folder, null);
    createOrders();
    Map<String, String> properties = catalog.properties("sinter");
    properties.putAll(more);
    connection =
        new CatalogConnection(
            new CatalogSettings("lake", catalog.uri(), properties, new PolicyLayer("", Map.of())),
            merged -> {},
            new MetadataReader(64 << 20),
            clock);
  }

  private void createOrders() throws IOException {
    try (RESTCatalog behind = catalog.inspector()) {
      behind.createNamespace(ORDERS.namespace());
      behind
          .buildTable(ORDERS, new Schema(Types.NestedField.required(1, "id", Types.LongType.get())))
          .withLocation("s3://lake/sales/orders")
          .withProperty("write.metadata.path", folder.resolve("metadata").toString())
          .create();
    }
  }

  private Table load() {
    return connection.client().loadTable(ORDERS);
  }

  private AccessDelegation.Finding finding() {
    return connection.delegationFor(ORDERS).orElseThrow();
  }

  private long loads() {
    return catalog.requests().stream()
        .filter(seen -> seen.method().equals("GET") && seen.path().endsWith("/orders"))
        .count();
  }
}
