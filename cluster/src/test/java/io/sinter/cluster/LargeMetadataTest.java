package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.discovery.TableStatus;
import io.sinter.engine.internal.policy.PolicyLayer;
import java.util.Map;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;

class LargeMetadataTest extends NodeFixture {
  @Test
  void tableThatCannotFitSaysWhyUntilItShrinksAndOthersAreScored() {
    node.close();
    catalogs.close();
    catalogs = new Catalogs(new PolicyLayer("the configuration", Map.of()), 3 << 20);
    catalogs.add(CatalogSettings.of(CATALOG, upstream.uri()), properties -> {});
    node = newNode();
    create("small", 0);
    Table large = create("large", 0, "ballast", "x".repeat(1 << 20));

    poll();
    assertThat(status("large").problem())
        .contains("table sales.large", "1.0MB of JSON", "metadata-memory");
    assertThat(status("small").health()).isNotNull();

    large.updateProperties().remove("ballast").commit();
    poll();
    assertThat(status("large").problem()).isNull();
  }

  private TableStatus status(String table) {
    return node.statuses().status(name(table)).orElseThrow();
  }
}
