package io.sinter.cluster.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.sinter.cluster.catalog.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tables of one catalog that are in or below one namespace. A null field selects all. */
@JsonInclude(NON_NULL)
public record TableSelection(@Nullable String catalog, @Nullable List<String> namespace) {
  /** The catalog that a request means when it names a namespace and no catalog. */
  public static final String DEFAULT_CATALOG = "default";

  public boolean covers(TableName table) {
    return (catalog == null || catalog.equals(table.catalog())) && table.isUnder(levels());
  }

  /** The levels of the namespace, which are empty if there is none. */
  public List<String> levels() {
    return requireNonNullElse(namespace, List.of());
  }

  /** The catalog, or the default one if only a namespace is given. */
  public @Nullable String impliedCatalog() {
    return catalog == null && !levels().isEmpty() ? DEFAULT_CATALOG : catalog;
  }
}
