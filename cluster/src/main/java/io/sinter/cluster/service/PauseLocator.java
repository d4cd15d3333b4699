package io.sinter.cluster.service;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import io.sinter.cluster.catalog.CaseVariants;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.CatalogProbe;
import io.sinter.cluster.discovery.TableStatus;
import io.sinter.cluster.store.Pause;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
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

  private final Cache<Pause.Scope, Boolean> answers =
      Caffeine.newBuilder()
          // Polling finds a table that comes back, but keeps no record of namespaces.
          .expireAfter(
              Expiry.writing(
                  (Pause.Scope scope, Boolean exists) ->
                      exists || scope.name() == null ? Duration.ofSeconds(3) : Duration.ofHours(1)))
          .build();

  public PauseLocator(TableFinder finder) {
    this.finder = finder;
  }

  /** The scope with its table's present name; empty if the pause is dormant. */
  public Optional<Pause.Scope> locate(Pause.Scope scope) {
    String catalog = scope.catalog();
    if (catalog == null) {
      return Optional.of(scope);
    }
    boolean served = finder.catalogs().names().contains(catalog);
    if (scope.name() != null && scope.tableUuid() != null) {
      TableName name = new TableName(catalog, scope.namespace(), scope.name());
      TableId id = new TableId(catalog, scope.tableUuid());
      Optional<TableName> known = finder.currentName(name, id);
      if (known.isPresent()) {
        return Optional.of(Pause.Scope.ofTable(known.get(), id, scope.deletes()));
      }
      // Polling may not have seen it yet.
      return Optional.of(scope)
          .filter(
              same ->
                  served
                      && mayExist(catalog, scope, () -> finder.catalogs().idOf(name).equals(id)));
    }
    return Optional.of(scope)
        .filter(same -> served && (scope.namespace().isEmpty() || hasNamespace(catalog, scope)));
  }

  private boolean hasNamespace(String catalog, Pause.Scope scope) {
    Supplier<Boolean> question =
        () -> {
          finder.catalogs().requireNamespace(catalog, scope.namespace());
          return true;
        };
    return finder.statuses().statuses().stream()
            .map(TableStatus::name)
            .anyMatch(
                table ->
                    table.catalog().equals(catalog)
                        && CaseVariants.isUnder(table, scope.namespace()))
        || mayExist(catalog, scope, question);
  }

  /** Only a catalog's clear denial counts. One that is failing is not asked. */
  private boolean mayExist(String catalog, Pause.Scope scope, Supplier<Boolean> question) {
    return answers.get(
        scope, key -> finder.poller().problem(catalog).isPresent() || ask(catalog, question));
  }

  private boolean ask(String catalog, Supplier<Boolean> question) {
    CatalogProbe probe = finder.poller().probe();
    return probe
        .ask(question)
        .orTimeout(PATIENCE.toNanos(), TimeUnit.NANOSECONDS)
        .exceptionally(
            failure -> {
              Throwable cause = failure.getCause();
              if (cause instanceof NoSuchTableException
                  || cause instanceof NoSuchNamespaceException) {
                return false;
              }
              probe.start(catalog);
              return true;
            })
        .join();
  }
}
