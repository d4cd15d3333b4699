package io.sinter.engine.internal.policy;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The holds of all layers. Unlike other keys they add up, so that an owner cannot lift a
 * namespace's hold by setting one of the same name. Only a run's takes the place of another.
 */
record SnapshotHolds(Map<String, HoldPoint> byName) {
  static SnapshotHolds of(List<PolicyLayer> layers) {
    SnapshotHolds holds = new SnapshotHolds(Map.of());
    for (PolicyLayer layer : layers) {
      holds = holds.with(layer);
    }
    return holds;
  }

  SnapshotHolds with(PolicyLayer layer) {
    String prefix = PolicyKey.PREFIX + PolicyKeys.HOLD;
    Map<String, HoldPoint> all = new TreeMap<>(byName);
    for (Map.Entry<String, String> property : layer.properties().entrySet()) {
      String key = Units.normalize(property.getKey());
      if (key.startsWith(prefix)) {
        String name = key.substring(prefix.length());
        boolean taken = all.containsKey(name) && layer.kind() != PolicyLayer.Kind.RUN;
        read(property.getValue())
            .filter(point -> !point.equals(all.get(name)))
            .ifPresent(point -> all.put(taken ? name + " of " + layer.source() : name, point));
      }
    }
    return new SnapshotHolds(all);
  }

  /** {@link Policy} refuses an unreadable value, unless the key is fixed. */
  private static Optional<HoldPoint> read(String text) {
    try {
      return Optional.of(HoldPoint.parse(text));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }
}
