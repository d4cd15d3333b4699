package io.sinter.cluster.cleanup;

import static java.util.stream.Collectors.toSet;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.IndexedTable;
import io.sinter.cluster.store.ReferenceStore;
import io.sinter.engine.internal.ownership.DeletionProtection;
import io.sinter.engine.internal.ownership.FolderHistory;
import io.sinter.engine.internal.reachable.TableFolders;
import io.sinter.engine.internal.storage.Locations;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The locations of the tables and views of all catalogs, each loaded after one point in time. */
public final class TableLocationIndex {
  private static final int MAX_PASSES = 4;

  private final ReferenceStore store;
  private final ReferenceIndexer indexer;
  private final List<String> catalogs;
  private final List<String> ownFolders;
  private final List<IndexedTable> tables = new ArrayList<>();

  /** The tables of catalogs that Sinter no longer has. What they last named still counts. */
  private final List<IndexedTable> lastSeen = new ArrayList<>();

  private final List<TableFolders> views = new ArrayList<>();
  private final List<String> warehouses = new ArrayList<>();

  /** Brings the reference index up to date. Throws unless all could be listed and loaded. */
  TableLocationIndex(Catalogs all, ReferenceStore store, List<Path> ownFolders, Clock clock) {
    this.ownFolders =
        ownFolders.stream().map(folder -> folder.toAbsolutePath().toString()).toList();
    this.store = store;
    this.indexer = new ReferenceIndexer(all, store, clock);
    this.catalogs = all.names();
    for (String catalog : catalogs) {
      CatalogScan walk = new CatalogScan(all, catalog, store, indexer);
      for (int pass = 1; walk.mayHaveMissedTable(); pass++) {
        if (pass == MAX_PASSES) {
          throw new IllegalStateException(
              "Tables of catalog "
                  + catalog
                  + " were dropped or renamed during every attempt to list them. Try again.");
        }
        walk = new CatalogScan(all, catalog, store, indexer);
      }
      tables.addAll(walk.tables.values());
      views.addAll(walk.views);
      warehouses.addAll(walk.warehouses);
    }
    Set<String> live = tables.stream().map(IndexedTable::uuid).collect(toSet());
    store.catalogs().stream()
        .filter(catalog -> !catalogs.contains(catalog))
        .flatMap(catalog -> store.tablesOf(catalog).stream())
        .filter(table -> !live.contains(table.uuid()))
        .forEach(lastSeen::add);
    tables.sort(Comparator.comparing(table -> table.name().name()));
  }

  public int tableCount() {
    return tables.size();
  }

  /** Whether it was taken of these catalogs, and has this table under this name. */
  boolean covers(List<String> catalogsNow, TableName name, TableId id) {
    return catalogs.equals(catalogsNow)
        && tables.stream()
            .anyMatch(table -> table.name().equals(name) && table.uuid().equals(id.uuid()));
  }

  /** All but one table. A copy of it that is registered under another name is a neighbour. */
  DeletionProtection protectionFor(
      TableName name, TableId id, Set<String> claimed, Set<Long> plannedOn) {
    List<IndexedTable> same =
        tables.stream()
            .filter(table -> table.uuid().equals(id.uuid()))
            .filter(table -> table.name().catalog().equals(id.catalog()))
            .toList();
    // The only one is the table itself, even if it is renamed or spelt otherwise.
    Optional<IndexedTable> self =
        same.stream().filter(table -> same.size() == 1 || table.name().equals(name)).findFirst();
    List<IndexedTable> others =
        tables.stream().filter(table -> self.filter(table::equals).isEmpty()).toList();
    List<TableFolders> neighbours = new ArrayList<>();
    others.forEach(table -> neighbours.add(new TableFolders(table.describe(), table.folders())));
    neighbours.addAll(views);
    sinterFolders(self).forEach(neighbours::add);
    FolderHistory history = self.map(IndexedTable::history).orElse(FolderHistory.NONE);
    IndexedReferences references = new IndexedReferences(others, lastSeen, history, store, indexer);
    return new DeletionProtection(neighbours, references, warehouses, claimed, plannedOn);
  }

  /** The data folder is no neighbour of the embedded catalog's tables, which live inside it. */
  private Stream<TableFolders> sinterFolders(Optional<IndexedTable> self) {
    String location = Locations.resolved(self.map(table -> table.folders().get(0)).orElse("/"));
    return ownFolders.stream()
        .filter(
            folder -> !Locations.isWithin(Locations.parent(location), Locations.resolved(folder)))
        .map(folder -> new TableFolders("Sinter itself", List.of(folder)));
  }
}
