package io.sinter.testing;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;

/**
 * What a table holds, read with Iceberg alone. Rows are maps from column name to plain values
 * (structs are maps, bytes are {@code "0x…"}) in a fixed order, so two readings compare with {@code
 * isEqualTo}. Reading the current state refreshes the table first.
 */
public final class Rows {
  private Rows() {}

  public static List<Map<String, Object>> of(Table table) {
    return sorted(located(table).stream().map(Row::values));
  }

  /** The rows of one snapshot, in that snapshot's schema. */
  public static List<Map<String, Object>> at(Table table, long snapshotId) {
    return sorted(located(table, snapshotId).stream().map(Row::values));
  }

  /** The rows with {@code _row_id} and {@code _last_updated_sequence_number} as further columns. */
  public static List<Map<String, Object>> withLineage(Table table) {
    return sorted(located(table).stream().map(Rows::valuesAndLineage));
  }

  /** The column {@code id} of every row, ascending, with duplicates. */
  public static List<Long> ids(Table table) {
    return located(table).stream().map(Row::id).sorted().toList();
  }

  /** The rows in scan order, each with its file, position and lineage. */
  public static List<Row> located(Table table) {
    table.refresh();
    return new RowScan(table, table.schema()).read(table.newScan());
  }

  public static List<Row> located(Table table, long snapshotId) {
    var scan = table.newScan().useSnapshot(snapshotId);
    return new RowScan(table, scan.schema()).read(scan);
  }

  private static Map<String, Object> valuesAndLineage(Row row) {
    Map<String, Object> values = row.values();
    values.put("_row_id", row.rowId());
    values.put("_last_updated_sequence_number", row.lastUpdated());
    return values;
  }

  private static List<Map<String, Object>> sorted(Stream<Map<String, Object>> rows) {
    return rows.map(row -> Map.entry(row.toString(), row))
        .sorted(Comparator.comparing(Map.Entry::getKey))
        .map(Map.Entry::getValue)
        .toList();
  }
}
