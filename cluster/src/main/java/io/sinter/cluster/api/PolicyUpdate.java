package io.sinter.cluster.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request to set and unset policy keys, either on tables or on one namespace.
 *
 * @param catalog the catalog of the namespace, and of each table that names none
 */
@JsonInclude(NON_NULL)
public record PolicyUpdate(
    @Nullable List<Target> tables,
    @Nullable String catalog,
    @Nullable List<String> namespace,
    @Nullable Map<String, String> set,
    @Nullable List<String> unset,
    boolean dryRun) {
  /** A table to change. */
  @JsonInclude(NON_NULL)
  public record Target(
      @Nullable String catalog, @Nullable List<String> namespace, @Nullable String name) {}
}
