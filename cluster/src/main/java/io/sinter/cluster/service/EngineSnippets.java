package io.sinter.cluster.service;

import static java.util.stream.Collectors.joining;

import io.sinter.cluster.api.EngineSetup;
import io.sinter.cluster.api.TableSelection;
import io.sinter.cluster.catalog.ClientProperties;
import io.sinter.engine.internal.storage.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Writes a catalog's settings in the format of each engine. */
final class EngineSnippets {
  private static final String TRINO = "iceberg.rest-catalog.";
  private static final Map<String, String> TRINO_OAUTH =
      Map.of(
          "credential",
          "credential",
          "token",
          "token",
          "scope",
          "scope",
          "oauth2-server-uri",
          "server-uri");

  /** What an engine has a catalog or a database of already. */
  private static final Set<String> TAKEN =
      Set.of("system", "spark_catalog", "default_catalog", "session");

  private final String name;
  private final Map<String, String> properties;

  /** {@code properties} are named as Iceberg's REST clients name them. */
  EngineSnippets(String catalog, Map<String, String> properties) {
    this.name = identifier(catalog);
    this.properties = properties;
  }

  /** {@code local} is whether the tables are on the engine's own disk. */
  List<EngineSetup.Snippet> all(boolean local) {
    return List.of(
        new EngineSetup.Snippet("Spark", "conf/spark-defaults.conf", spark()),
        new EngineSetup.Snippet("Trino", "etc/catalog/" + name + ".properties", trino(local)),
        new EngineSetup.Snippet("Flink", "the SQL client", flink()),
        new EngineSetup.Snippet("PyIceberg", "~/.pyiceberg.yaml", pyIceberg()));
  }

  /** Spark takes no dot in a catalog's name, Trino no capital, and no SQL a bare hyphen. */
  private static String identifier(String catalog) {
    String plain = catalog.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]", "_");
    if (plain.equals(TableSelection.DEFAULT_CATALOG)) {
      return "sinter";
    }
    return TAKEN.contains(plain) || !plain.matches("[a-z].*") ? "sinter_" + plain : plain;
  }

  private String spark() {
    String catalog = "spark.sql.catalog." + name;
    Map<String, String> lines = new LinkedHashMap<>();
    lines.put(
        "spark.sql.extensions",
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions");
    lines.put(catalog, "org.apache.iceberg.spark.SparkCatalog");
    lines.put(catalog + ".type", "rest");
    properties.forEach((key, value) -> lines.put(catalog + "." + key, value));
    return propertiesFile(lines);
  }

  private String trino(boolean local) {
    Map<String, String> lines = new LinkedHashMap<>();
    lines.put("connector.name", "iceberg");
    lines.put("iceberg.catalog.type", "rest");
    properties.forEach(
        (key, value) -> {
          if (key.startsWith(ClientProperties.HEADER)) {
            String header = key.substring(ClientProperties.HEADER.length()) + ": " + value;
            lines.merge(TRINO + "http-headers", header, (first, next) -> first + ", " + next);
          } else if (TRINO_OAUTH.containsKey(key)) {
            lines.put(TRINO + "security", "OAUTH2");
            lines.put(TRINO + "oauth2." + TRINO_OAUTH.get(key), value);
          } else {
            lines.put(TRINO + key, value);
          }
        });
    if (local) {
      // Trino's other file systems take no location without a scheme.
      lines.put("fs.hadoop.enabled", "true");
    }
    return propertiesFile(lines);
  }

  private String flink() {
    return properties.entrySet().stream()
        .map(entry -> ",\n  " + sqlText(entry.getKey()) + " = " + sqlText(entry.getValue()))
        .collect(
            joining(
                "",
                "CREATE CATALOG `"
                    + name
                    + "` WITH (\n  'type' = 'iceberg',\n  'catalog-type' = 'rest'",
                "\n);\n"));
  }

  /** A string of JSON is also one of YAML, and keeps a name such as "no" from becoming false. */
  private String pyIceberg() {
    return properties.entrySet().stream()
        .map(entry -> "    " + entry.getKey() + ": " + Json.write(entry.getValue()) + "\n")
        .collect(joining("", "catalog:\n  " + Json.write(name) + ":\n    type: rest\n", ""));
  }

  private static String sqlText(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** In ASCII, since Spark reads such a file as UTF-8 and Trino as Latin-1. */
  private static String propertiesFile(Map<String, String> lines) {
    StringBuilder text = new StringBuilder();
    lines.forEach(
        (key, value) -> {
          text.append(key).append('=');
          for (char letter : value.replace("\\", "\\\\").toCharArray()) {
            text.append(letter < ' ' || letter > '~' ? "\\u%04x".formatted((int) letter) : letter);
          }
          text.append('\n');
        });
    return text.toString();
  }
}
