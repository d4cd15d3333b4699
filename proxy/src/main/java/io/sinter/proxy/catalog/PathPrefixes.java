package io.sinter.proxy.catalog;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.proxy.http.PathNames;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTUtil;
import org.jspecify.annotations.Nullable;

/** What a catalog's config replies have said about each of its path prefixes. */
final class PathPrefixes {
  private static final int MAX_PREFIXES = 10_000;

  private record Prefix(
      String key, String separator, @Nullable String warehouse, boolean forReference) {
    static Prefix of(Map<String, String> config, @Nullable String warehouse, boolean forReference) {
      String separator = config.getOrDefault(RESTCatalogProperties.NAMESPACE_SEPARATOR, "");
      return new Prefix(
          PathPrefixes.normalize(config.getOrDefault("prefix", "")),
          separator.isEmpty() ? PathNames.DEFAULT_SEPARATOR : separator,
          warehouse,
          forReference);
    }
  }

  private final Cache<String, Prefix> learned =
      Caffeine.newBuilder().maximumSize(MAX_PREFIXES).executor(Runnable::run).build();
  private volatile @Nullable Prefix maintained;
  private volatile TenantHeaders tenant = TenantHeaders.UNNAMED;

  /** One spelling for a prefix, which clients escape in different ways. */
  static String normalize(String prefix) {
    String trimmed = RESTUtil.stripTrailingSlash(prefix);
    try {
      return PathNames.decode(trimmed);
    } catch (IllegalArgumentException e) {
      return trimmed;
    }
  }

  /**
   * Takes note of a config reply.
   *
   * @param config its defaults, under its overrides
   * @param warehouse the one that the client asked for
   * @param forReference whether the client asked for one of Nessie's branches or tags
   */
  void recordConfig(Map<String, String> config, @Nullable String warehouse, boolean forReference) {
    Prefix prefix = Prefix.of(config, warehouse, forReference);
    learned.put(prefix.key, prefix);
  }

  /** Takes note of the properties of Sinter's own client. */
  void setMaintainedWarehouse(Map<String, String> properties) {
    tenant = TenantHeaders.ofClient(properties);
    maintained = Prefix.of(properties, properties.get(CatalogProperties.WAREHOUSE_LOCATION), false);
  }

  /** Whether Sinter's own client has connected, so that its prefix is known. */
  boolean knowsOwnPrefix() {
    return maintained != null;
  }

  /** How surely a request is for the tables that Sinter maintains here: 2 surely, 1 maybe, or 0. */
  int matchStrength(String key, TenantHeaders asked) {
    Prefix own = maintained;
    if (own == null || !own.key.equals(key) || tenant.conflictsWith(asked)) {
      return 0;
    }
    return tenant.equals(asked) ? 2 : 1;
  }

  boolean isKnown(String key) {
    return find(key).isPresent();
  }

  Optional<String> separator(String key) {
    return find(key).map(Prefix::separator);
  }

  /**
   * Whether a request is known to be for other tables than those that Sinter maintains. In doubt it
   * is not: a needless hint costs one load, and a missed commit costs a writer its protection.
   */
  boolean isOtherWarehouse(String key, TenantHeaders asked) {
    if (tenant.conflictsWith(asked)) {
      return true;
    }
    Prefix own = maintained;
    Prefix other = learned.getIfPresent(key);
    if (own == null || other == null || own.key.equals(key)) {
      return false;
    }
    return other.forReference
        || (own.warehouse != null
            && other.warehouse != null
            && !own.warehouse.equals(other.warehouse));
  }

  private Optional<Prefix> find(String key) {
    return Optional.ofNullable(learned.getIfPresent(key))
        .or(() -> Optional.ofNullable(maintained).filter(own -> own.key.equals(key)));
  }
}
