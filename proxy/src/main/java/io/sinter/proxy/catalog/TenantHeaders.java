package io.sinter.proxy.catalog;

import io.vertx.core.MultiMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The headers that choose among tenants whose paths look alike: Polaris's realms and Lakekeeper's
 * projects.
 */
record TenantHeaders(Map<String, String> headers) {
  static final TenantHeaders UNNAMED = new TenantHeaders(Map.of());

  private static final List<String> NAMES = List.of("Polaris-Realm", "x-project-id");

  static TenantHeaders ofRequest(MultiMap headers) {
    return of(headers::get);
  }

  static TenantHeaders ofClient(Map<String, String> properties) {
    Map<String, String> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    anyCase.putAll(properties);
    return of(name -> anyCase.get("header." + name));
  }

  /** A missing header means the catalog's default tenant, which may be the one that is named. */
  boolean conflictsWith(TenantHeaders other) {
    return headers.entrySet().stream()
        .anyMatch(
            own ->
                !other.headers.getOrDefault(own.getKey(), own.getValue()).equals(own.getValue()));
  }

  private static TenantHeaders of(Function<String, @Nullable String> header) {
    Map<String, String> found = new HashMap<>();
    for (String name : NAMES) {
      String value = header.apply(name);
      if (value != null && !value.isBlank()) {
        found.put(name, value.strip());
      }
    }
    return new TenantHeaders(found);
  }
}
