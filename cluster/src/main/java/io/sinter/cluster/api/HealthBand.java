package io.sinter.cluster.api;

import io.sinter.cluster.discovery.TableStatus;
import java.util.Comparator;
import java.util.Locale;

/** A health score in one word. */
public enum HealthBand {
  HEALTHY,
  DEGRADED,
  SICK,
  UNKNOWN;

  /** The lowest score first, after the tables that have none. */
  public static final Comparator<TableStatus> WORST_FIRST =
      Comparator.comparingInt(
          table -> table.health() == null ? -1 : table.health().score().score());

  public static HealthBand of(TableStatus table) {
    if (table.health() == null) {
      return UNKNOWN;
    }
    int score = table.health().score().score();
    return score >= 90 ? HEALTHY : score >= 70 ? DEGRADED : SICK;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
