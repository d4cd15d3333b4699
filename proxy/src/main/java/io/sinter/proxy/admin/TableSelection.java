package io.sinter.proxy.admin;

import io.sinter.cluster.Node;
import io.sinter.cluster.catalog.NoSuchCatalogException;
import io.sinter.cluster.watch.Poller;
import io.sinter.cluster.watch.TableStatus;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The known tables of a catalog and under a namespace; null stands for all. */
record TableSelection(Node node, @Nullable String catalog, @Nullable List<String> namespace) {
  List<TableStatus> tables() {
    List<String> catalogs = catalogs();
    return node.directory().statuses().stream()
        .filter(table -> catalogs.contains(table.name().catalog()))
        .filter(table -> namespace == null || table.name().isUnder(namespace))
        .toList();
  }

  /** Why tables may be missing. */
  List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    for (String name : catalogs()) {
      Poller.Round round = node.poller().lastRound(name).orElse(null);
      if (round == null) {
        warnings.add("Catalog " + name + " is still being listed.");
      } else if (round.problem() != null) {
        warnings.add("Cannot list all tables of catalog " + name + ": " + round.problem());
      }
      if (node.poller().pace(name).isBackingOff()) {
        warnings.add("Catalog " + name + " answers 429, so polling has slowed down.");
      }
    }
    return warnings;
  }

  List<String> catalogs() {
    List<String> all = node.catalogs().names();
    if (catalog != null && !all.contains(catalog)) {
      throw new NoSuchCatalogException(catalog, all);
    }
    return catalog == null ? all : List.of(catalog);
  }
}
