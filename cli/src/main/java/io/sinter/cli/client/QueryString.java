package io.sinter.cli.client;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parameters of a request, each encoded. */
public record QueryString(List<String> parameters) {
  public QueryString() {
    this(List.of());
  }

  /** A null value adds nothing. */
  public QueryString with(String name, @Nullable Object value) {
    return value == null ? this : withEach(name, List.of(value));
  }

  /** Selects the tables of a catalog that are in and below a namespace. Both are optional. */
  public QueryString within(@Nullable String catalog, List<String> namespace) {
    return with("catalog", catalog)
        .with("namespace", namespace.isEmpty() ? null : AdminClient.namespace(namespace));
  }

  public QueryString withEach(String name, Collection<?> values) {
    List<String> more = new ArrayList<>(parameters);
    values.forEach(value -> more.add(name + "=" + AdminClient.encode(value.toString())));
    return new QueryString(more);
  }

  /** What follows the path. */
  @Override
  public String toString() {
    return parameters.isEmpty() ? "" : "?" + String.join("&", parameters);
  }
}
