package io.sinter.proxy.catalog;

import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** A hint that something in the catalog is worth loading again. */
public sealed interface CatalogEvent {
  /** The table was created, registered or committed to. A staged create is none of these. */
  record Changed(TableIdentifier table) implements CatalogEvent {}

  record Renamed(TableIdentifier from, TableIdentifier to) implements CatalogEvent {}

  record Dropped(TableIdentifier table) implements CatalogEvent {}

  /** The namespace's properties were updated. */
  record NamespaceChanged(Namespace namespace) implements CatalogEvent {}
}
