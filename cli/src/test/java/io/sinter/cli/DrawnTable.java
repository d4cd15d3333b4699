package io.sinter.cli;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.sinter.testing.TableWriter;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;

/** A small table of a random shape, with a random policy under which nothing starts by itself. */
final class DrawnTable {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "shop", Types.StringType.get()),
          optional(3, "day", Types.DateType.get()),
          optional(4, "note", Types.StringType.get()));

  /** Some are escaped in a partition's path. */
  private static final List<String> SHOPS = List.of("a", "b c", "d/e=f", "é");

  private DrawnTable() {}

  static Table create(RESTCatalog catalog, TableIdentifier name, Random random) {
    catalog.createNamespace(name.namespace());
    Table table =
        catalog
            .buildTable(name, SCHEMA)
            .withPartitionSpec(
                random.nextInt(4) == 0
                    ? PartitionSpec.unpartitioned()
                    : PartitionSpec.builderFor(SCHEMA).identity("shop").build())
            .withProperties(policy(random))
            .create();
    TableWriter writer = new TableWriter(table);
    AppendFiles append = table.newAppend();
    List<Record> rows = new ArrayList<>();
    boolean tidy = random.nextInt(4) == 0;
    for (String shop : SHOPS.subList(0, 2 + random.nextInt(SHOPS.size() - 1))) {
      for (int files = tidy ? 1 : pick(random, 1, 2, 3, 5, 6); files > 0; files--) {
        List<Record> some =
            TableWriter.rows(
                rows.size(),
                rows.size() + 3L,
                id -> writer.row(id, shop, LocalDate.of(id == 0 ? 2999 : 2001, 1, 1), "n" + id));
        writer.files().data(some).forEach(append::appendFile);
        rows.addAll(some);
      }
    }
    append.commit();
    Record doomed = rows.get(1 + random.nextInt(rows.size() - 1));
    switch (random.nextInt(4)) {
      case 0 -> writer.delete(row -> doomed.getField("id").equals(row.id()));
      case 1 -> writer.deleteKeys(List.of(doomed), "id");
      default -> {}
    }
    if (random.nextInt(5) == 0) {
      table.updateSchema().deleteColumn("note").commit();
    }
    return table;
  }

  @SafeVarargs
  static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static Map<String, String> policy(Random random) {
    Map<String, String> keys = new HashMap<>();
    keys.put("enabled", pick(random, "true", "true", "true", "false"));
    keys.put("lite.on-commit", "false");
    keys.put("layout", pick(random, "", "", "zorder(id,note)"));
    keys.put("max-input-files", pick(random, "", "", "", "1", "4"));
    for (String type : List.of("lite", "medium", "full")) {
      keys.put(type + ".schedule", pick(random, "0 0 1 1 *", "0 0 1 1 *", "0 0 1 1 *", "never"));
      keys.put(type + ".min-files", pick(random, "1", "1", "2", "2", "4", "50"));
      keys.put(type + ".min-age", pick(random, "", "", "", "", "30d"));
      // A server's clock in these tests is never at the last minute of an hour.
      keys.put(type + ".window", pick(random, "", "", "", "", "sun 03:59-04:00"));
    }
    Map<String, String> properties = new HashMap<>();
    keys.values().removeIf(String::isEmpty);
    keys.forEach((key, value) -> properties.put("sinter." + key, value));
    return properties;
  }
}
