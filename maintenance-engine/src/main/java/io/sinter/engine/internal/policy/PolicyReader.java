package io.sinter.engine.internal.policy;

import io.sinter.engine.internal.policy.Policy.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/** Finds each key's value in the layers. It notes what it cannot read, and goes on. */
final class PolicyReader {
  private static final String DEFAULT = "the default";
  private static final Map<PolicyKey<?>, Entry> DEFAULTS = defaults();

  private final Map<PolicyKey<?>, Entry> settings = new HashMap<>();
  private final Map<PolicyKey<?>, Entry> fixed = new HashMap<>();
  private final List<PolicyException> problems = new ArrayList<>();

  /** The keys that the table or the run has, even if they are fixed. */
  private final Set<PolicyKey<?>> own = new HashSet<>();

  PolicyReader(List<PolicyLayer> layers) {
    layers.stream()
        .filter(layer -> layer.kind() == PolicyLayer.Kind.FIXED)
        .forEach(layer -> read(layer, Set.of(), fixed));
    for (PolicyLayer layer : layers) {
      if (layer.kind() == PolicyLayer.Kind.RUN) {
        checkNoFixedOverride(layer);
      }
      if (layer.kind() != PolicyLayer.Kind.FIXED) {
        read(layer, fixed.keySet(), settings);
      }
    }
    fixed.forEach(
        (key, held) -> {
          if (own.contains(key) || !PolicyKeys.needsTable(key.name(), held.text())) {
            settings.put(key, held);
          }
        });
    DEFAULTS.forEach(settings::putIfAbsent);
    deriveSizes(layers);
  }

  Map<PolicyKey<?>, Entry> settings() {
    return settings;
  }

  Set<PolicyKey<?>> fixedKeys() {
    return Set.copyOf(fixed.keySet());
  }

  List<PolicyException> problems() {
    return List.copyOf(problems);
  }

  /** Throws the first problem of a layer, apart from the values of these keys. */
  static void requireReadable(PolicyLayer layer, Set<PolicyKey<?>> ignored) {
    PolicyReader reader = new PolicyReader(List.of());
    reader.read(layer, ignored, new HashMap<>());
    if (!reader.problems.isEmpty()) {
      throw reader.problems.get(0);
    }
  }

  /** Whoever starts a run is there to be told, unlike the owner of a table. */
  private void checkNoFixedOverride(PolicyLayer run) {
    Map<PolicyKey<?>, Entry> given = new HashMap<>();
    read(run, Set.of(), given);
    given.forEach(
        (key, entry) -> {
          Entry held = fixed.get(key);
          if (held != null && !held.hasSameValue(entry)) {
            problems.add(new PolicyException(key, held));
          }
        });
  }

  /** A value that cannot be read still hides those of weaker layers. */
  private void read(PolicyLayer layer, Set<PolicyKey<?>> ignored, Map<PolicyKey<?>, Entry> into) {
    Map<PolicyKey<?>, String> seen = new HashMap<>();
    for (Map.Entry<String, String> given : new TreeMap<>(layer.properties()).entrySet()) {
      PolicyKey<?> key = keyOf(given.getKey(), layer).orElse(null);
      if (key == null) {
        continue;
      } else if (layer.isOwn()) {
        own.add(key);
      }
      if (ignored.contains(key)) {
        continue;
      }
      String text = given.getValue().strip();
      Optional<?> value = parse(key.parser(), given.getKey(), given.getValue(), layer);
      String twin = seen.put(key, text);
      if (value.isEmpty()) {
        into.remove(key);
      } else if (twin != null && !twin.equalsIgnoreCase(text)) {
        note(
            key.property(),
            layer,
            "it is set twice, under names that differ only in case or spacing. Remove one.");
        into.remove(key);
      } else if (layer.kind() != PolicyLayer.Kind.INHERITED
          || !PolicyKeys.needsTable(key.name(), text)) {
        into.put(key, new Entry(text, value.get(), layer.source(), layer.kind()));
      }
    }
  }

  private Optional<PolicyKey<?>> keyOf(String property, PolicyLayer layer) {
    String name = Units.normalize(property);
    if (!name.startsWith(PolicyKey.PREFIX)) {
      return Optional.empty();
    }
    Optional<PolicyKey<?>> key = PolicyKeys.named(name.substring(PolicyKey.PREFIX.length()));
    if (key.isEmpty()) {
      note(property, layer, "there is no such key. docs/configuration.md lists them.");
    } else if (key.get().isRunArgument() && layer.kind() != PolicyLayer.Kind.RUN) {
      note(property, layer, "it can only be given for one run. Remove it.");
      return Optional.empty();
    }
    return key;
  }

  private void deriveSizes(List<PolicyLayer> layers) {
    Entry target =
        settings.computeIfAbsent(PolicyKeys.TARGET_FILE_SIZE, key -> icebergTargetSize(layers));
    long targetBytes = (Long) target.value();
    Entry small = settings.get(PolicyKeys.SMALL_FILE_SIZE);
    if (small != null && (Long) small.value() <= targetBytes) {
      return;
    }
    settings.put(PolicyKeys.SMALL_FILE_SIZE, size(targetBytes / 8, DEFAULT));
    if (small != null
        && problems.stream().noneMatch(problem -> problem.isAbout(PolicyKeys.TARGET_FILE_SIZE))) {
      String problem =
          "%s is above the target file size, %s. Use a smaller size."
              .formatted(small.text(), target.text());
      problems.add(
          new PolicyException(PolicyKeys.SMALL_FILE_SIZE.property(), small.source(), problem));
    }
  }

  private Entry icebergTargetSize(List<PolicyLayer> layers) {
    String property = TableProperties.WRITE_TARGET_FILE_SIZE_BYTES;
    Entry target = size(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT, DEFAULT);
    for (PolicyLayer layer : layers) {
      // Iceberg has no floor for this, and a table that never names Sinter must not be an error.
      target =
          Optional.ofNullable(layer.properties().get(property))
              .flatMap(text -> parse(Units::parseSize, property, text, layer))
              .map(bytes -> size(Math.max(1024, bytes), property + " of " + layer.source()))
              .orElse(target);
    }
    return target;
  }

  private <T> Optional<T> parse(
      Function<String, T> parser, String property, String text, PolicyLayer layer) {
    try {
      return Optional.of(parser.apply(text));
    } catch (IllegalArgumentException e) {
      note(property, layer, e.getMessage());
      return Optional.empty();
    }
  }

  private void note(String property, PolicyLayer layer, @Nullable String problem) {
    problems.add(new PolicyException(property, layer.source(), problem));
  }

  private static Entry size(long bytes, String source) {
    return new Entry(Units.formatSize(bytes), bytes, source);
  }

  private static Map<PolicyKey<?>, Entry> defaults() {
    Map<PolicyKey<?>, Entry> defaults = new HashMap<>();
    for (PolicyKey<?> key : PolicyKeys.all()) {
      String text = key.fallback();
      if (text != null) {
        defaults.put(key, new Entry(text, key.parser().apply(text), DEFAULT));
      }
    }
    return Map.copyOf(defaults);
  }
}
