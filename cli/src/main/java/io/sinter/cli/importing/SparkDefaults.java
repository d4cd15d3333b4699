package io.sinter.cli.importing;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads {@code spark-defaults.conf}. */
final class SparkDefaults {
  private static final String PREFIX = "spark.sql.catalog.";

  private SparkDefaults() {}

  static List<ImportedCatalog> read(Map<String, String> settings) {
    Map<String, Map<String, String>> catalogs = new TreeMap<>();
    settings.forEach(
        (key, value) -> {
          if (key.startsWith(PREFIX)) {
            String[] parts = key.substring(PREFIX.length()).split("\\.", 2);
            Map<String, String> options =
                catalogs.computeIfAbsent(parts[0], name -> new HashMap<>());
            if (parts.length == 2) {
              options.put(parts[1], value);
            } else if (!value.contains("iceberg")) {
              // Delta and JDBC plug in under the same keys.
              options.put("catalog-impl", value);
            }
          }
        });
    return catalogs.entrySet().stream()
        .map(catalog -> ImportedCatalog.ofJava(catalog.getKey(), catalog.getValue()))
        .toList();
  }
}
