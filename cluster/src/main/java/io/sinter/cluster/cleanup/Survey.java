package io.sinter.cluster.cleanup;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.Listing;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.cleanup.Footprint;
import io.sinter.engine.cleanup.Protection;
import io.sinter.engine.storage.Causes;
import io.sinter.engine.storage.Parallel;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;

/** Finds the locations of every table and view of every catalog, enabled or not. */
public final class Survey {
  /** A survey is made anew each time, unless the catalogs are so large that it takes this long. */
  private static final Duration SLOW = Duration.ofSeconds(5);

  private static final Duration LONGEST_REUSE = Duration.ofMinutes(10);
  private static final int MAX_ROUNDS = 5;

  private record Name(TableName name, boolean view) {}

  /** A view has no id. */
  private record Occupant(@Nullable TableId id, Footprint footprint) {}

  private record Found(
      Map<Name, Occupant> occupants,
      List<String> warehouses,
      List<String> catalogs,
      Instant usableUntil) {
    boolean shows(Name name, TableId id) {
      Occupant occupant = occupants.get(name);
      return occupant != null && id.equals(occupant.id());
    }
  }

  private final InstantSource time;
  private @Nullable Found last;

  public Survey(InstantSource time) {
    this.time = time;
  }

  /** All but the named table. Throws unless every one of them could be listed and loaded. */
  synchronized Protection around(Catalogs catalogs, TableName table, TableId id) {
    Name self = new Name(table, false);
    Found found = last;
    // After a rename, an older survey would show the table as its own neighbour, or take the
    // former holder of its name for it.
    if (found == null
        || !time.instant().isBefore(found.usableUntil())
        || !found.shows(self, id)
        || !found.catalogs().equals(catalogs.names())) {
      try {
        found = make(catalogs);
      } catch (RuntimeException e) {
        throw new IllegalStateException(
            "No file is deleted until the locations of all tables and views are known: "
                + Causes.describe(e),
            e);
      }
      last = found;
    }
    return new Protection(
        found.occupants().entrySet().stream()
            .filter(entry -> !entry.getKey().equals(self))
            .map(entry -> entry.getValue().footprint())
            .toList(),
        found.warehouses(),
        Set.of(),
        Set.of());
  }

  private Found make(Catalogs catalogs) {
    Instant start = time.instant();
    Map<Name, Occupant> occupants = new ConcurrentHashMap<>();
    List<String> warehouses = new ArrayList<>();
    List<String> surveyed = catalogs.names();
    for (String catalog : surveyed) {
      RESTCatalog client = catalogs.client(catalog);
      List<Namespace> namespaces = List.of();
      Set<Name> tried = new HashSet<>();
      // A table that is renamed while the others load turns up only in a further listing.
      for (int round = 0; round < MAX_ROUNDS; round++) {
        Listing listing = Listing.of(catalogs, catalog);
        if (listing.problem() != null) {
          throw new IllegalStateException(
              "Cannot list catalog " + catalog + ": " + listing.problem());
        }
        namespaces = listing.namespaces();
        List<Name> fresh = names(client, catalog, listing).filter(tried::add).toList();
        if (fresh.isEmpty()) {
          break;
        }
        Parallel.map(fresh, name -> load(client, name).map(occupant -> Map.entry(name, occupant)))
            .forEach(
                loaded ->
                    loaded.ifPresent(entry -> occupants.put(entry.getKey(), entry.getValue())));
      }
      Stream.concat(
              Stream.of(client.properties().get(CatalogProperties.WAREHOUSE_LOCATION)),
              Parallel.map(namespaces, namespace -> location(client, namespace)).stream()
                  .flatMap(Optional::stream))
          .filter(
              location -> location != null && (location.startsWith("/") || location.contains(":/")))
          .forEach(warehouses::add);
    }
    Instant end = time.instant();
    Duration took = Duration.between(start, end);
    Duration reuse =
        took.compareTo(SLOW) < 0
            ? Duration.ZERO
            : Collections.min(List.of(took.multipliedBy(10), LONGEST_REUSE));
    return new Found(occupants, warehouses, surveyed, end.plus(reuse));
  }

  private static Stream<Name> names(RESTCatalog client, String catalog, Listing listing) {
    List<Name> names = new ArrayList<>();
    listing.tables().forEach(table -> names.add(new Name(table, false)));
    for (Namespace namespace : listing.namespaces()) {
      try {
        client
            .listViews(namespace)
            .forEach(view -> names.add(new Name(TableName.of(catalog, view), true)));
      } catch (NoSuchNamespaceException e) {
        // It was dropped just now, and only an empty one can be.
      }
    }
    return names.stream();
  }

  private static Optional<Occupant> load(RESTCatalog client, Name name) {
    TableIdentifier identifier = name.name().identifier();
    String owner =
        (name.view() ? "view " : "table ") + name.name() + " of catalog " + name.name().catalog();
    try {
      if (name.view()) {
        return Optional.of(
            new Occupant(null, Footprint.ofView(owner, client.loadView(identifier))));
      }
      Table table = client.loadTable(identifier);
      return Optional.of(
          new Occupant(TableId.of(name.name().catalog(), table), Footprint.ofTable(owner, table)));
    } catch (RuntimeException e) {
      // Catalogs also answer 404 for a table whose metadata file is missing, and go on listing it.
      if ((e instanceof NoSuchTableException
              || e instanceof NoSuchViewException
              || e instanceof NoSuchNamespaceException)
          && !isListed(client, name)) {
        return Optional.empty();
      }
      throw new IllegalStateException("Cannot load " + owner, e);
    }
  }

  private static boolean isListed(RESTCatalog client, Name name) {
    TableIdentifier identifier = name.name().identifier();
    try {
      return (name.view()
              ? client.listViews(identifier.namespace())
              : client.listTables(identifier.namespace()))
          .contains(identifier);
    } catch (NoSuchNamespaceException e) {
      return false;
    }
  }

  private static Optional<String> location(RESTCatalog client, Namespace namespace) {
    try {
      return Optional.ofNullable(client.loadNamespaceMetadata(namespace).get("location"));
    } catch (NoSuchNamespaceException | UnsupportedOperationException e) {
      return Optional.empty();
    }
  }
}
