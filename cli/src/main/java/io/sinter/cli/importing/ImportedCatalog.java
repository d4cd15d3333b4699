package io.sinter.cli.importing;

import io.sinter.cli.config.Placeholders;
import io.sinter.cluster.catalog.ClientProperties;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A catalog as another program's file describes it.
 *
 * @param type {@code rest}, or whatever else the file says
 * @param properties as Iceberg's Java client takes them, with {@code uri} among them
 * @param leftOut the file's keys that look as if they mattered, and that were not taken
 */
public record ImportedCatalog(
    String name, String type, Map<String, String> properties, List<String> leftOut) {
  static final String REST = "rest";
  static final String URI = "uri";

  /** They tune an engine, or choose what Sinter chooses for itself. */
  private static final Pattern FOR_ENGINES =
      Pattern.compile(
          "type|catalog-impl|io-impl|default-namespace|snapshot-loading-mode|scan-planning-mode"
              + "|rest-metrics-reporting-enabled|rest\\.sigv4-enabled"
              + "|(cache|rest-table-cache|(table|view)-(default|override))[.-].*");

  /** From the properties of Iceberg's Java client, as Spark and Kafka Connect pass them on. */
  static ImportedCatalog ofJava(String name, Map<String, String> properties) {
    String implementation = properties.getOrDefault("catalog-impl", "");
    String type =
        implementation.isEmpty()
            ? properties.getOrDefault("type", "hive")
            : implementation.replaceAll(".*\\.|Catalog$", "");
    return of(name, type, properties, List.of());
  }

  static ImportedCatalog of(
      String name, String type, Map<String, String> given, List<String> unknown) {
    Map<String, String> properties = new TreeMap<>();
    Set<String> leftOut = new TreeSet<>(unknown);
    given.forEach(
        (key, value) -> {
          // Forms save the fields that nobody filled in. An empty header does turn a default off.
          boolean blank = value.isEmpty() && !key.startsWith(ClientProperties.HEADER);
          if (blank || FOR_ENGINES.matcher(key).matches()) {
            return;
          }
          if (key.startsWith("hadoop.") || ClientProperties.namesClassOrFile(key, value)) {
            leftOut.add(key);
          } else {
            properties.put(key, value);
          }
        });
    if (isTrue(given.get("rest.sigv4-enabled"))) {
      properties.put(ClientProperties.AUTH_TYPE, "sigv4");
    }
    String region = properties.remove("s3.region");
    if (region != null) {
      // Other clients know it by that name, and Java's by this one.
      properties.putIfAbsent("client.region", region);
    }
    return new ImportedCatalog(
        name, type.toLowerCase(Locale.ROOT), properties, List.copyOf(leftOut));
  }

  /** Python's spellings, which take in the others'. */
  static boolean isTrue(@Nullable String text) {
    return text != null && text.matches("(?i)true|t|yes|y|on|1");
  }

  /**
   * The keys whose values name a variable or a file. A file from elsewhere could name any secret of
   * this machine, and a URI to send it to, so none is filled in unasked.
   */
  public List<String> keysWithPlaceholders() {
    return properties.entrySet().stream()
        .filter(
            property ->
                Placeholders.occurIn(property.getValue())
                    || ClientProperties.referencesVariable(property.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  public boolean isRest() {
    return type.equals(REST);
  }

  /** Leaves the properties out, since they can hold secrets. */
  @Override
  public String toString() {
    return name + " (" + type + ")";
  }
}
