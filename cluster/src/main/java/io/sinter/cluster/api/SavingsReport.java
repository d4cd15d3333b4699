package io.sinter.cluster.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableOrNamespace;
import java.util.List;

/** What maintenance has saved and cost, with the entries that rewrote the most bytes first. */
public record SavingsReport(
    List<Entry> entries, int total, SavingsAccount totals, List<String> warnings) {
  /** A table, or a namespace with only the tables that are directly in it. */
  public record Entry(
      @JsonUnwrapped TableOrNamespace place, @JsonUnwrapped SavingsAccount account) {}
}
