package io.sinter.cluster.service;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cluster.api.TableSelection;
import io.sinter.cluster.catalog.TableOrNamespace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the maps and lists of a request, which may be left out but must not contain null. */
final class RequestFields {
  static final String BAD_NAMESPACE = "Give the namespace as a list of names, such as [\"sales\"].";

  private RequestFields() {}

  /** In the default catalog if none is given. */
  static TableOrNamespace namespace(@Nullable String catalog, @Nullable List<String> levels) {
    return new TableOrNamespace(
        requireNonNullElse(catalog, TableSelection.DEFAULT_CATALOG), namespace(levels), null);
  }

  static List<String> namespace(@Nullable List<String> given) {
    List<String> levels = list(given, "namespace");
    if (levels.isEmpty() || levels.contains("")) {
      throw new IllegalArgumentException(BAD_NAMESPACE);
    }
    return levels;
  }

  static Map<String, String> map(@Nullable Map<String, String> given, String field) {
    Map<String, String> map = requireNonNullElse(given, Map.of());
    list(new ArrayList<>(map.values()), field);
    return map;
  }

  static List<String> list(@Nullable List<String> given, String field) {
    if (given != null && given.stream().anyMatch(Objects::isNull)) {
      throw new IllegalArgumentException(
          "The body's \"" + field + "\" contains a null. Remove it.");
    }
    return requireNonNullElse(given, List.of());
  }
}
