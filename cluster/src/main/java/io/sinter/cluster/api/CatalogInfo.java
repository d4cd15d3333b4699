package io.sinter.cluster.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.ClientProperties;
import io.sinter.cluster.registry.CatalogRegistry;
import io.sinter.cluster.registry.ConnectionTest;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A catalog as the API shows it, with its secrets masked.
 *
 * @param path where the catalog port serves it
 * @param source {@code api} if it was added, and otherwise {@code configuration}
 */
public record CatalogInfo(
    String name,
    String uri,
    String path,
    String source,
    Map<String, String> properties,
    Map<String, String> policy,
    List<String> storageRoots,
    Map<String, String> fixedPolicy) {
  /** One page of catalogs. */
  public record Page(List<Listed> catalogs, int total) {}

  /** A catalog with what its last polling round found, which is null before the first one. */
  public record Listed(
      @JsonUnwrapped CatalogInfo catalog, @Nullable Integer tables, @Nullable String problem) {}

  /** A catalog with the result of a connection test. */
  public record Tested(@JsonUnwrapped CatalogInfo catalog, ConnectionTest test) {}

  public static CatalogInfo of(CatalogRegistry.Entry entry) {
    CatalogSettings catalog = entry.settings();
    return new CatalogInfo(
        catalog.name(),
        catalog.uri().toString(),
        catalog.name().equals(TableSelection.DEFAULT_CATALOG) ? "/" : "/catalogs/" + catalog.name(),
        entry.added() ? "api" : "configuration",
        ClientProperties.masked(catalog.properties()),
        new TreeMap<>(catalog.policy().properties()),
        catalog.storageRoots(),
        new TreeMap<>(catalog.fixedPolicy().properties()));
  }
}
