package io.sinter.cluster.catalog;

import org.apache.iceberg.Table;

/** A table's identity, which a rename keeps and a table created under the same name does not. */
public record TableId(String catalog, String uuid) {
  public static TableId of(String catalog, Table table) {
    return new TableId(catalog, table.uuid().toString());
  }

  @Override
  public String toString() {
    return catalog + "/" + uuid;
  }
}
