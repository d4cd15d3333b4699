package io.sinter.cluster.api;

import java.util.List;

/** One page of the namespaces that have tables. The warnings say why some may be missing. */
public record NamespacePage(List<Entry> namespaces, int total, List<String> warnings) {
  /** A namespace, and the number of tables in and below it. */
  public record Entry(List<String> namespace, int tables) {}
}
