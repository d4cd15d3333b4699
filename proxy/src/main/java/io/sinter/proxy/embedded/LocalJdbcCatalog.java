package io.sinter.proxy.embedded;

import io.sinter.engine.internal.storage.StorageIO;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** A {@link JdbcCatalog} that gives each table a folder of its own under a local one. */
final class LocalJdbcCatalog extends JdbcCatalog {
  static final String NAME = "sinter";

  private static final Pattern UNSAFE = Pattern.compile("[^A-Za-z0-9_-]");
  private static final int MAX_NAME_LENGTH = 64;
  private static final int MAX_LEVELS = 8;

  private final Path folder;

  LocalJdbcCatalog(CatalogDatabase database, Path folder) {
    super(null, properties -> database, true);
    this.folder = folder;
    initialize(
        NAME,
        Map.of(
            CatalogProperties.URI,
            "jdbc:sqlite:",
            CatalogProperties.WAREHOUSE_LOCATION,
            folder.toString(),
            CatalogProperties.FILE_IO_IMPL,
            StorageIO.class.getName(),
            "jdbc.schema-version",
            "V1",
            "jdbc.strict-mode",
            "true"));
  }

  /**
   * Clients parse a location as a URI, each in its own way, so a name gives it plain characters
   * only. The suffix keeps a renamed table apart from a new one with its old name.
   */
  @Override
  protected String defaultWarehouseLocation(TableIdentifier table) {
    Path location = folder;
    for (String level : Stream.of(table.namespace().levels()).limit(MAX_LEVELS).toList()) {
      location = location.resolve(safeFolderName(level));
    }
    String suffix = HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits());
    return location.resolve(safeFolderName(table.name()) + "-" + suffix).toString();
  }

  private static String safeFolderName(String name) {
    return UNSAFE
        .matcher(name.substring(0, Math.min(name.length(), MAX_NAME_LENGTH)))
        .replaceAll("_");
  }
}
