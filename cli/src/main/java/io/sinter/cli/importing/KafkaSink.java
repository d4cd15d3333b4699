package io.sinter.cli.importing;

import java.util.Map;
import org.apache.iceberg.util.PropertyUtil;

/** Reads the configuration of Iceberg's sink for Kafka Connect. */
final class KafkaSink {
  private static final String PREFIX = "iceberg.catalog.";

  private KafkaSink() {}

  static boolean describes(Map<String, String> config) {
    return config.keySet().stream().anyMatch(key -> key.startsWith(PREFIX));
  }

  /** It goes by the connector's name, since most sinks leave the catalog's at its default. */
  static Imported read(Map<String, String> config, String connector) {
    return Imported.ofJava(
        connector.isEmpty() ? config.getOrDefault("iceberg.catalog", "iceberg") : connector,
        PropertyUtil.propertiesWithPrefix(config, PREFIX));
  }
}
