package io.sinter.cluster.api;

import io.sinter.cluster.discovery.CatalogPoller;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of polling in each catalog. */
public record PollingStatus(List<Entry> catalogs) {
  /** One catalog. The rate is in requests a second. */
  public record Entry(
      String catalog, double rate, boolean backingOff, CatalogPoller.@Nullable Round lastRound) {}
}
