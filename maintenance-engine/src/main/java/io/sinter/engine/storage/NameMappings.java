package io.sinter.engine.storage;

import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;

/** Reads a table's name mapping. */
public final class NameMappings {
  private NameMappings() {}

  public static Optional<NameMapping> of(Table table) {
    try {
      return Optional.ofNullable(table.properties().get(TableProperties.DEFAULT_NAME_MAPPING))
          .map(NameMappingParser::fromJson);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(
          "The table property "
              + TableProperties.DEFAULT_NAME_MAPPING
              + " is not a valid name mapping. Mend or remove it",
          e);
    }
  }
}
