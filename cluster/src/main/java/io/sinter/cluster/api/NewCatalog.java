package io.sinter.cluster.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request to test a catalog and add it. The name and the URI are required. A replacement that
 * leaves out the storage roots or the fixed policy keeps the former ones.
 */
@JsonInclude(NON_NULL)
public record NewCatalog(
    @Nullable String name,
    @Nullable String uri,
    @Nullable Map<String, String> properties,
    @Nullable Map<String, String> policy,
    @Nullable List<String> storageRoots,
    @Nullable Map<String, String> fixedPolicy,
    boolean replace,
    boolean dryRun) {
  /** Leaves the URI and the properties out, since they can hold secrets. */
  @Override
  public String toString() {
    return String.valueOf(name);
  }
}
