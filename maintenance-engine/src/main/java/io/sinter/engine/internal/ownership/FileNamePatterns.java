package io.sinter.engine.internal.ownership;

import io.sinter.engine.internal.storage.Locations;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Table;

/** What the name of a file or a folder tells about who made it. */
public final class FileNamePatterns {
  private static final String UUID = "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";

  /**
   * Iceberg's Java library, PyIceberg, Trino and Sinter. Exports by Spark, Hive or Arrow match
   * none.
   */
  private static final Pattern OF_ICEBERG =
      Pattern.compile(
          String.join(
              "|",
              "\\d{5,}-\\d+-.*" + UUID + ".*\\.(?:parquet|orc|avro|puffin)",
              "\\d{8}_\\d{6}_\\d{5}_\\w{5}-" + UUID + "\\.(?:parquet|orc|avro|puffin|stats)",
              "sinter-.*" + UUID + "\\.(?:parquet|orc|avro|puffin)",
              "snap--?\\d+-\\d+-" + UUID + "\\.avro",
              UUID + "-m\\d+\\.avro",
              "-?\\d+-" + UUID + "\\.stats",
              "partition-stats--?\\d+-" + UUID + "\\.(?:parquet|avro)",
              "optimized-m-" + UUID + "\\.avro",
              "\\d{5,}-" + UUID + "(?:\\.gz)?\\.metadata\\.json",
              UUID + "[.-]rowmap"));

  private static final Pattern TABLE_FORMAT =
      Pattern.compile(".*\\.(?:parquet|parq|orc|avro|puffin|stats)", Pattern.DOTALL);

  /** Its writers give 1 as the partition id, and the time as the task id. */
  private static final Pattern OF_KAFKA_CONNECT = Pattern.compile("00001-\\d{13}-" + UUID + "-.*");

  private static final Pattern UNIQUE = Pattern.compile("[-_](?:\\p{XDigit}{16,32}|" + UUID + ")$");

  private FileNamePatterns() {}

  public static boolean isFromIcebergWriter(String location) {
    return OF_ICEBERG.matcher(Locations.name(location)).matches();
  }

  /**
   * Whether the location is one that a catalog makes up for this table: from its namespace and
   * name, or from its UUID. An owner can choose any other, even a folder that is in use.
   */
  static boolean hasGeneratedLocation(Table table) {
    String path = Locations.canonical(table.location()).toLowerCase(Locale.ROOT);
    String name = table.name().toLowerCase(Locale.ROOT);
    String namespace = Locations.name(Locations.parent(path)).replaceFirst("\\.db$", "");
    return path.endsWith("/" + table.uuid())
        || Stream.of(Locations.name(path), UNIQUE.matcher(Locations.name(path)).replaceFirst(""))
            .anyMatch(last -> name.endsWith("." + namespace + "." + last));
  }

  static boolean isParquet(String location) {
    return location.endsWith(".parquet") || location.endsWith(".parq");
  }

  static boolean isOrcOrAvro(String location) {
    return location.endsWith(".orc") || location.endsWith(".avro");
  }

  public static boolean hasTableFormat(String location) {
    return TABLE_FORMAT.matcher(Locations.name(location)).matches();
  }

  public static boolean isFromKafkaConnect(String location) {
    return OF_KAFKA_CONNECT.matcher(Locations.name(location)).matches();
  }
}
