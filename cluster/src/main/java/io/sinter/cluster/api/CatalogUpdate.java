package io.sinter.cluster.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request to change an added catalog. What it leaves out stays as it is.
 *
 * @param set properties to add or replace
 * @param unset properties to remove
 */
@JsonInclude(NON_NULL)
public record CatalogUpdate(
    @Nullable String uri,
    @Nullable Map<String, String> set,
    @Nullable List<String> unset,
    @Nullable List<String> storageRoots,
    @Nullable Map<String, String> fixedPolicy) {

  /** Leaves the URI and the properties out, since they can hold secrets. */
  @Override
  public String toString() {
    return "a change of a catalog";
  }
}
