package io.sinter.engine.policy;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The holds of all layers. Unlike other keys they add up, so that an owner cannot lift a
 * namespace's hold by setting one of the same name. Only a run's takes the place of another.
 */
record Holds(Map<String, HoldPoint> byName) {
  static Holds of(List<Layer> layers) {
    Holds holds = new Holds(Map.of());
    for (Layer layer : layers) {
      holds = holds.and(layer);
    }
    return holds;
  }

  Holds and(Layer layer) {
    String prefix = Key.PREFIX + Keys.HOLD;
    Map<String, HoldPoint> all = new TreeMap<>(byName);
    layer
        .properties()
        .forEach(
            (property, text) -> {
              String key = Values.normal(property);
              if (key.startsWith(prefix)) {
                String name = key.substring(prefix.length());
                read(text)
                    .filter(point -> !point.equals(all.get(name)))
                    .ifPresent(
                        point ->
                            all.put(
                                all.containsKey(name) && layer.kind() != Layer.Kind.RUN
                                    ? name + " of " + layer.source()
                                    : name,
                                point));
              }
            });
    return new Holds(all);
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
