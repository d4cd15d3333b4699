package io.sinter.cli.importing;

import java.util.Map;
import org.apache.iceberg.util.PropertyUtil;

/** Reads the configuration of Iceberg's sink for Kafka Connect. */
final class KafkaSinkConfig {
  private static final String PREFIX = "iceberg.catalog.";

  private KafkaSinkConfig() {}

  static boolean matches(Map<String, String> config) {
    return config.keySet().stream().anyMatch(key -> key.startsWith(PREFIX));
  }

  /** It goes by the connector's name, since most sinks leave the catalog's at its default. */
  static ImportedCatalog read(Map<String, String> config, String connector) {
    return ImportedCatalog.ofJava(
        connector.isEmpty() ? config.getOrDefault("iceberg.catalog", "iceberg") : connector,
        PropertyUtil.propertiesWithPrefix(config, PREFIX));
  }
}
