package io.sinter.cluster.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.cleanup.Footprint;
import io.sinter.engine.policy.Layer;
import io.sinter.testing.ReferenceCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SurveyTest {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));
  private static final TableName NAME = new TableName("default", List.of("db"), "orders");

  @Test
  void slowSurveyIsNotReusedForANewTableUnderAnOldName(@TempDir Path folder) throws IOException {
    AtomicLong seconds = new AtomicLong();
    Survey slow = new Survey(() -> Instant.ofEpochSecond(seconds.addAndGet(6)));
    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder);
        RESTCatalog client = upstream.client();
        Catalogs catalogs = new Catalogs(new Layer("the configuration", Map.of()))) {
      catalogs.add(
          new CatalogSettings(
              "default", upstream.uri(), Map.of(), new Layer("the catalog", Map.of())),
          properties -> {});
      Custodian custodian = new Custodian(catalogs, slow, null);
      client.createNamespace(Namespace.of("db"));
      Table first = client.createTable(NAME.identifier(), SCHEMA);
      assertThat(neighbours(custodian, first)).isEmpty();
      client.renameTable(NAME.identifier(), TableIdentifier.of("db", "former"));

      Table second = client.createTable(NAME.identifier(), SCHEMA);

      assertThat(neighbours(custodian, second))
          .extracting(Footprint::owner)
          .containsExactly("table db.former of catalog default");
    }
  }

  private static List<Footprint> neighbours(Custodian custodian, Table table) {
    return custodian.of(NAME, TableId.of("default", table), null).protection().get().neighbours();
  }
}
