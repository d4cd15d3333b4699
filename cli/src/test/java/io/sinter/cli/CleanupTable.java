package io.sinter.cli;

import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;

/** A table with something for each cleanup job. */
final class CleanupTable {
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "day", Types.DateType.get()));

  private CleanupTable() {}

  /** Three commits. The rows 0 and 1 are of today, and 2 and 3 are a year old. */
  static Table create(RESTCatalog catalog, String namespace) {
    catalog.createNamespace(Namespace.of(namespace));
    Table table = catalog.createTable(TableIdentifier.of(namespace, "events"), SCHEMA);
    TableWriter writer = new TableWriter(table);
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    writer.append(writer.row(0L, today));
    writer.append(writer.row(1L, today), writer.row(2L, today.minusYears(1)));
    writer.append(writer.row(3L, today.minusYears(1)));
    return table;
  }

  static Path orphan(Table table, String name) throws IOException {
    Path path = Files.writeString(Path.of(table.location(), "data", name), "old");
    return Files.setLastModifiedTime(path, FileTime.from(Instant.now().minus(Duration.ofDays(9))));
  }

  /** The files that no snapshot needs, apart from metadata files and row maps. */
  static List<String> strays(Table table) {
    Set<String> reachable = TableFiles.reachable(table);
    return TableFiles.onDisk(table).stream()
        .filter(
            file ->
                !reachable.contains(file)
                    && !file.endsWith(".metadata.json")
                    && !file.endsWith(".rowmap"))
        .toList();
  }
}
