package io.sinter.cli.server;

import io.sinter.cli.config.Configuration;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.registry.PropertyCipher;
import io.sinter.cluster.registry.WarehouseId;
import io.sinter.cluster.store.Store;
import io.sinter.proxy.catalog.CatalogPort;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What all nodes of a cluster must have in common, in words that name a difference. */
final class ClusterFacts {
  private ClusterFacts() {}

  static Map<String, String> of(Configuration config, Store store, boolean embedded) {
    Map<String, String> facts = new TreeMap<>();
    facts.put("the store", store.database().describe());
    if (embedded) {
      facts.put("catalog " + CatalogPort.DEFAULT_CATALOG, "embedded in " + config.folder().path());
    } else if (!config.embedded()) {
      for (CatalogSettings catalog : config.catalogs()) {
        String selector = WarehouseId.of(catalog.uri(), catalog.properties()).selector();
        facts.put(
            catalog.toString(),
            "at " + catalog.uri() + (selector.isEmpty() ? "" : " with the warehouse " + selector));
      }
    }
    Optional<String> fingerprint = config.secretKey().map(PropertyCipher::fingerprint);
    fingerprint.ifPresent(text -> facts.put("the secret-key", "one with the fingerprint " + text));
    return facts;
  }
}
