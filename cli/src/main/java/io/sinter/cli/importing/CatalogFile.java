package io.sinter.cli.importing;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.sinter.cli.config.SettingsFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The catalogs in a file of Spark, Trino, PyIceberg, Kafka Connect or OLake. Its contents tell
 * which it is, since such files get copied under any name.
 */
public record CatalogFile(Path path, List<ImportedCatalog> catalogs) {
  private static final Pattern JSON_START = Pattern.compile("\\s*([{\\[]|/[/*])");
  private static final Pattern YAML_CATALOGS =
      Pattern.compile("(?im)^[ \\t]*[\"']?catalog[\"']?[ \\t]*:");

  /** Throws {@link IllegalArgumentException} if it cannot be read, or describes no catalog. */
  public static CatalogFile read(Path path) {
    return of(SettingsFile.read(path));
  }

  static CatalogFile of(SettingsFile file) {
    List<ImportedCatalog> catalogs = catalogs(file);
    if (catalogs.isEmpty()) {
      throw file.invalid(
          "it describes no catalog. Give spark-defaults.conf, a Trino catalog's properties, .pyiceberg.yaml, or the JSON of a Kafka Connect sink or an OLake destination.");
    }
    return new CatalogFile(file.path(), catalogs);
  }

  /**
   * The one REST catalog that is meant.
   *
   * @param pick its name in the file
   * @param hint a name that settles a choice, and that the file need not have
   */
  public ImportedCatalog choose(@Nullable String pick, @Nullable String hint) {
    if (pick == null && hint != null && catalogs.stream().anyMatch(isNamed(hint))) {
      return choose(hint, null);
    }
    List<ImportedCatalog> meant =
        catalogs.stream().filter(ImportedCatalog::isRest).filter(isNamed(pick)).toList();

    String all = catalogs.stream().map(ImportedCatalog::toString).collect(joining(", "));
    if (meant.isEmpty()) {
      throw new IllegalArgumentException(
          "%s has no REST catalog%s, only %s. Sinter works with Iceberg REST catalogs."
              .formatted(path, pick == null ? "" : " named " + pick, all));
    }
    if (meant.stream().map(ImportedCatalog::properties).distinct().count() > 1) {
      throw new IllegalArgumentException(
          "%s has several catalogs: %s. Choose one with --pick.".formatted(path, all));
    }
    return meant.get(0);
  }

  private static Predicate<ImportedCatalog> isNamed(@Nullable String name) {
    return catalog -> name == null || catalog.name().equalsIgnoreCase(name);
  }

  private static List<ImportedCatalog> catalogs(SettingsFile file) {
    boolean yamlName = file.path().toString().matches("(?i).*\\.ya?ml");
    if (!yamlName && JSON_START.matcher(file.text()).lookingAt()) {
      List<ImportedCatalog> found = new ArrayList<>();
      search(json(file), "", found);
      return found;
    }
    if (yamlName || YAML_CATALOGS.matcher(file.text()).find()) {
      return PyIcebergConfig.read(file);
    }
    Map<String, String> settings = file.properties();
    if (TrinoCatalog.matches(settings)) {
      return List.of(TrinoCatalog.read(file, settings));
    }
    return KafkaSinkConfig.matches(settings)
        ? List.of(KafkaSinkConfig.read(settings, settings.getOrDefault("name", "")))
        : SparkDefaults.read(settings);
  }

  /** A connector is saved bare, under "config", in a list, or as Connect's API reports it. */
  private static void search(JsonNode node, String outerName, List<ImportedCatalog> found) {
    Map<String, String> settings = new HashMap<>();
    node.forEachEntry(
        (key, value) -> {
          if (value.isValueNode() && !value.isNull()) {
            settings.put(key, value.asText().strip());
          }
        });
    String name = settings.getOrDefault("name", outerName);
    if (KafkaSinkConfig.matches(settings)) {
      found.add(KafkaSinkConfig.read(settings, name));
    } else if (OlakeDestination.matches(settings)) {
      found.add(OlakeDestination.read(settings, name));
    } else {
      node.forEach(child -> search(child, name, found));
    }
  }

  private static JsonNode json(SettingsFile file) {
    try {
      return JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build()
          .readTree(file.text());
    } catch (JsonProcessingException e) {
      // The parser's message quotes the text, which can be a secret.
      JsonLocation place = e.getLocation();
      throw file.invalidAt(
          place == null ? 1 : place.getLineNr(),
          "it is not one JSON value with each key set once. Check the quotes and commas on that line.");
    }
  }
}
