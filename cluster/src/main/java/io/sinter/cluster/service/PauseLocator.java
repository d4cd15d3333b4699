package io.sinter.cluster.service;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import io.sinter.cluster.catalog.CaseVariants;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.CatalogProbe;
import io.sinter.cluster.discovery.TableStatus;
import io.sinter.cluster.store.Pause;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/**
 * Finds what a pause covers now. A pause whose catalog, namespace or table is gone is dormant: it
 * stops nothing, and is kept because files may still be waiting for deletion when that comes back.
 * Only what is shown goes by this. Runs and deletions heed every stored pause.
 */
public final class PauseLocator {
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  private final TableFinder finder;

  private final AsyncCache<Pause.Scope, Boolean> answers =
      Caffeine.newBuilder()
          // Polling finds a table that comes back, but keeps no record of namespaces.
          .expireAfter(
              Expiry.writing(
                  (Pause.Scope scope, Boolean exists) ->
                      exists || scope.name() == null ? Duration.ofSeconds(3) : Duration.ofHours(1)))
          .buildAsync();

  public PauseLocator(TableFinder finder) {
    this.finder = finder;
  }

  /** Gives each scope that is not dormant, as it is called now. It waits about a second at most. */
  public Map<Pause.Scope, Pause.Scope> locate(List<Pause.Scope> scopes) {
    Map<Pause.Scope, Pause.Scope> located = new HashMap<>();
    Map<String, List<Pause.Scope>> unseen = new HashMap<>();
    for (Pause.Scope scope : Set.copyOf(scopes)) {
      Optional<Pause.Scope> known = lastSeen(scope);
      known.ifPresent(now -> located.put(scope, now));
      if (known.isEmpty() && finder.catalogs().names().contains(scope.catalog())) {
        located.put(scope, scope);
        unseen.computeIfAbsent(scope.catalog(), catalog -> new ArrayList<>()).add(scope);
      }
    }
    // Only a catalog's clear denial counts. One that is failing is not asked.
    unseen.keySet().removeIf(catalog -> finder.poller().problem(catalog).isPresent());
    Map<Pause.Scope, CompletableFuture<Boolean>> asked = new HashMap<>();
    unseen.forEach(
        (catalog, own) -> own.forEach(scope -> asked.put(scope, mayExist(catalog, scope))));
    asked.forEach(
        (scope, answer) -> {
          if (!answer.join()) {
            located.remove(scope);
          }
        });
    return located;
  }

  /** Empty if only the catalog can tell, since polling may not have seen it yet. */
  private Optional<Pause.Scope> lastSeen(Pause.Scope scope) {
    String catalog = scope.catalog();
    if (catalog == null) {
      return Optional.of(scope);
    }
    if (scope.name() != null && scope.tableUuid() != null) {
      TableId id = new TableId(catalog, scope.tableUuid());
      return finder
          .currentName(new TableName(catalog, scope.namespace(), scope.name()), id)
          .map(name -> Pause.Scope.ofTable(name, id, scope.deletes()));
    }
    return Optional.of(scope)
        .filter(same -> finder.catalogs().names().contains(catalog))
        .filter(same -> scope.namespace().isEmpty() || hasTables(catalog, scope.namespace()));
  }

  private boolean hasTables(String catalog, List<String> namespace) {
    return finder.statuses().statuses().stream()
        .map(TableStatus::name)
        .anyMatch(
            table -> table.catalog().equals(catalog) && CaseVariants.isUnder(table, namespace));
  }

  /** An answer that comes too late for this caller is kept for the next. */
  private CompletableFuture<Boolean> mayExist(String catalog, Pause.Scope scope) {
    CatalogProbe probe = finder.poller().probe();
    return answers
        .get(scope, (key, unused) -> probe.ask(() -> ask(catalog, scope)))
        .copy()
        .orTimeout(PATIENCE.toNanos(), TimeUnit.NANOSECONDS)
        .exceptionally(
            silence -> {
              probe.start(catalog);
              return true;
            });
  }

  private boolean ask(String catalog, Pause.Scope scope) {
    try {
      if (scope.name() == null) {
        finder.catalogs().requireNamespace(catalog, scope.namespace());
        return true;
      }
      TableName name = new TableName(catalog, scope.namespace(), scope.name());
      return finder.catalogs().idOf(name).uuid().equals(scope.tableUuid());
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return false;
    } catch (RuntimeException e) {
      finder.poller().probe().start(catalog);
      return true;
    }
  }
}
