package io.sinter.cluster.discovery;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.cluster.catalog.CaseVariants;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** Keeps a table from having a second name in the cache, unless the catalog lists both. */
final class TableNameResolver {
  private final Catalogs catalogs;
  private final TableStatusCache statuses;

  /** Spares the listings for a writer that always uses another spelling. */
  private final Cache<TableName, List<TableName>> recent =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(1)).maximumSize(10_000).build();

  TableNameResolver(Catalogs catalogs, TableStatusCache statuses) {
    this.catalogs = catalogs;
    this.statuses = statuses;
  }

  /**
   * The names of a table that was just loaded under this one. Its other names are forgotten. The
   * first name that a table is seen under is taken on trust, until there is a second.
   */
  List<TableName> resolve(TableName loaded, TableId id) {
    List<TableName> known = statuses.namesOf(id);
    List<TableName> all = Stream.concat(known.stream(), Stream.of(loaded)).distinct().toList();
    if (all.size() == 1) {
      return all;
    }
    Stream<TableName> possible =
        all.stream().filter(name -> name.equals(loaded) || mayStillBeNamed(name, id));
    List<TableName> listed =
        known.equals(recent.getIfPresent(loaded))
            ? known
            : CaseVariants.listedNames(catalogs, possible.toList());
    if (!listed.contains(loaded) && listed.equals(known)) {
      recent.asMap().putIfAbsent(loaded, known);
    }
    all.stream()
        .filter(name -> !listed.contains(name))
        .forEach(name -> move(name, listed.get(0), id));
    return listed;
  }

  /** After a rename the old name is gone, or is another table's. */
  private boolean mayStillBeNamed(TableName name, TableId id) {
    try {
      return catalogs.idOf(name).equals(id);
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return false;
    } catch (RuntimeException e) {
      return true;
    }
  }

  /** Writers stay protected until the table has been refreshed under its listed name. */
  private void move(TableName from, TableName to, TableId id) {
    MaintainedTable table = statuses.maintained(from).orElse(null);
    if (table != null && table.id().equals(id)) {
      Optional<MaintainedTable> known =
          statuses.maintained(to).filter(other -> other.id().equals(id));
      statuses.markMaintained(known.orElse(new MaintainedTable(to, id, table.settings())));
      statuses.unmarkMaintained(from);
    }
    statuses.removeName(from, id);
  }
}
