package io.sinter.cluster.catalog;

import java.util.List;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** What a table is called now. Its lasting identity is a {@link TableId}. */
public record TableName(String catalog, List<String> namespace, String name) {
  public TableName {
    namespace = List.copyOf(namespace);
  }

  public static TableName of(String catalog, TableIdentifier table) {
    return new TableName(catalog, List.of(table.namespace().levels()), table.name());
  }

  public TableIdentifier identifier() {
    return TableIdentifier.of(Namespace.of(namespace.toArray(String[]::new)), name);
  }

  /** Whether the table is in this namespace or one below it. */
  public boolean isUnder(List<String> levels) {
    return namespace.size() >= levels.size() && namespace.subList(0, levels.size()).equals(levels);
  }

  /** Such as {@code sales.orders}. */
  @Override
  public String toString() {
    return identifier().toString();
  }
}
