package io.sinter.cluster.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableOrNamespace;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What maintenance has saved and cost, with the entries that rewrote the most bytes first.
 *
 * @param unlisted the part of the totals that belongs to no entry, because its tables were dropped,
 *     cannot be loaded or are in a catalog that was removed; null if there is none
 */
public record SavingsReport(
    List<Entry> entries,
    int total,
    @Nullable SavingsAccount unlisted,
    SavingsAccount totals,
    List<String> warnings) {
  public static final String UNLISTED = "Tables no longer listed";

  /** A table, or a namespace with only the tables that are directly in it. */
  public record Entry(
      @JsonUnwrapped TableOrNamespace place, @JsonUnwrapped SavingsAccount account) {}
}
