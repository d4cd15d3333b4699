package io.sinter.engine.policy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;

/** The settings that hold for one table, each with the layer that it came from. */
public final class Policy {
  private static final String DEFAULT = "the default";
  private static final Map<Key<?>, Setting> DEFAULTS = defaults();

  /** A key's value, as written and as read, and where it was set. */
  public record Setting(String text, Object value, String source, Layer.Kind kind) {
    public Setting(String text, Object value, String source) {
      this(text, value, source, Layer.Kind.ORDINARY);
    }

    /** Whether a person gave it for one run. */
    public boolean isOfRun() {
      return kind == Layer.Kind.RUN;
    }

    /** Whether the two are one value, however it is written. */
    public boolean agreesWith(Setting other) {
      return value.equals(other.value) || text.equalsIgnoreCase(other.text);
    }
  }

  private final Map<Key<?>, Setting> settings;
  private final Set<Key<?>> fixed;
  private final OwnHistory history;
  private final Holds holds;

  private Policy(
      Map<Key<?>, Setting> settings, Set<Key<?>> fixed, OwnHistory history, Holds holds) {
    this.holds = holds;
    this.settings = settings;
    this.fixed = fixed;
    this.history = history;
  }

  /**
   * Reads the layers; a later one wins, key by key. A key of a fixed layer is not even read in the
   * others.
   *
   * @throws PolicyException if any layer has an unknown key or a value that cannot be read, or a
   *     run's gives a fixed key another value
   */
  public static Policy of(List<Layer> layers) {
    Map<Key<?>, Setting> fixed = new HashMap<>();
    layers.stream()
        .filter(layer -> layer.kind() == Layer.Kind.FIXED)
        .forEach(layer -> fixed.putAll(read(layer, Set.of())));
    Map<Key<?>, Setting> settings = new HashMap<>(DEFAULTS);
    for (Layer layer : layers) {
      if (layer.kind() == Layer.Kind.RUN) {
        requireAgreement(layer, fixed);
      }
      settings.putAll(read(layer, fixed.keySet()));
    }
    settings.putAll(fixed);
    Setting target = settings.computeIfAbsent(Keys.TARGET_FILE_SIZE, key -> icebergTarget(layers));
    long targetBytes = (Long) target.value();
    Setting small =
        settings.computeIfAbsent(Keys.SMALL_FILE_SIZE, key -> size(targetBytes / 8, DEFAULT));
    if ((Long) small.value() > targetBytes) {
      throw new PolicyException(
          Keys.SMALL_FILE_SIZE.property(),
          small.source(),
          small.text()
              + " is above the target file size, "
              + target.text()
              + ". Use a smaller size.");
    }
    return new Policy(settings, Set.copyOf(fixed.keySet()), OwnHistory.NONE, Holds.of(layers));
  }

  /** The policy of a table's own properties alone. */
  public static Policy of(Table table) {
    return of(List.of(new Layer(table.name(), table.properties())));
  }

  public <T> T get(Key<T> key) {
    return find(key)
        .orElseThrow(() -> new IllegalStateException(key.property() + " has no default"));
  }

  public <T> Optional<T> find(Key<T> key) {
    return setting(key).map(setting -> key.type().cast(setting.value()));
  }

  public Optional<Setting> setting(Key<?> key) {
    Setting layered = settings.get(key);
    return history
        .setting(key)
        .filter(
            own -> layered == null || (historyCounts(key) && OwnHistory.keepsMore(own, layered)))
        .or(() -> Optional.ofNullable(layered));
  }

  /** The value at which the catalog's {@code fixed-policy} holds the key, if it does. */
  public <T> Optional<T> fixed(Key<T> key) {
    return Optional.ofNullable(settings.get(key))
        .filter(setting -> fixed.contains(key))
        .map(setting -> key.type().cast(setting.value()));
  }

  /** With the {@link OwnHistory} of a table that has these properties. */
  public Policy withOwnHistory(Map<String, String> properties) {
    return new Policy(settings, fixed, new OwnHistory(properties), holds);
  }

  /** Why nothing may expire: the table asks for a history, and how much cannot be read. */
  public Optional<String> historyProblem() {
    return OwnHistory.KEYS.stream()
        .filter(this::historyCounts)
        .flatMap(key -> history.problem(key).stream())
        .findFirst();
  }

  /** A sentence for each key whose value gives way to the table's own history. */
  public List<String> historyWarnings() {
    List<String> warnings = new ArrayList<>();
    for (Key<?> key : OwnHistory.KEYS) {
      Setting layered = settings.get(key);
      Setting inForce = setting(key).orElse(layered);
      if (layered != null && inForce != null && !inForce.equals(layered)) {
        warnings.add(
            "%s is %s, from %s. The %s of %s does not shorten that."
                .formatted(
                    key.name(),
                    inForce.text(),
                    inForce.source(),
                    layered.text(),
                    layered.source()));
      }
    }
    return warnings;
  }

  /** The holds that readers have declared, by name. */
  public Map<String, HoldPoint> holds() {
    return holds.byName();
  }

  /** With the holds that a newer version of the table declares too. */
  public Policy withHoldsOf(Table table) {
    Layer own = new Layer(table.name(), table.properties());
    // An unreadable hold stops the run here, as it would have at its start.
    read(own, fixed);
    return new Policy(settings, fixed, history, holds.and(own));
  }

  /**
   * Holds the policy against a table's columns, as should be done before it is saved.
   *
   * @throws PolicyException if {@code sinter.layout} names a column that is unknown or unsortable
   */
  public void check(Schema schema) {
    layoutColumns(schema);
  }

  /** The field ids that {@code sinter.layout} names. It throws as {@link #check} does. */
  public List<Integer> layoutColumns(Schema schema) {
    try {
      return get(Keys.LAYOUT).columnIds(schema);
    } catch (IllegalArgumentException e) {
      throw new PolicyException(
          Keys.LAYOUT.property(), setting(Keys.LAYOUT).orElseThrow().source(), e.getMessage());
    }
  }

  public FileSizes fileSizes() {
    return new FileSizes(get(Keys.TARGET_FILE_SIZE), get(Keys.SMALL_FILE_SIZE));
  }

  /** Whether a window or a budget can hold this type, and so cut a run of it short. */
  public boolean rations(RunType type) {
    return type.isCompaction() && (hasBudget() || find(Keys.window(type)).isPresent());
  }

  public boolean hasBudget() {
    return budget(Keys.TABLE_BUDGET).isPresent() || budget(Keys.CATALOG_BUDGET).isPresent();
  }

  /** In bytes; empty if it is unset or lifted. */
  public Optional<Long> budget(Key<Budget> key) {
    return find(key).filter(budget -> !budget.equals(Budget.NONE)).map(Budget::bytes);
  }

  private boolean historyCounts(Key<?> key) {
    Setting layered = settings.get(key);
    return layered == null || fixed.contains(key) || !history.yieldsTo(key, layered);
  }

  /** Whoever starts a run is there to be told, unlike the owner of a table. */
  private static void requireAgreement(Layer run, Map<Key<?>, Setting> fixed) {
    read(run, Set.of())
        .forEach(
            (key, given) -> {
              Setting held = fixed.get(key);
              if (held != null && !held.agreesWith(given)) {
                throw new PolicyException(key, held);
              }
            });
  }

  private static Map<Key<?>, Setting> read(Layer layer, Set<Key<?>> ignored) {
    Map<Key<?>, Setting> settings = new HashMap<>();
    new TreeMap<>(layer.properties())
        .forEach(
            (property, text) -> {
              String name = Values.normal(property);
              if (!name.startsWith(Key.PREFIX)) {
                return;
              }
              Key<?> key =
                  Keys.named(name.substring(Key.PREFIX.length()))
                      .orElseThrow(
                          () ->
                              new PolicyException(
                                  property,
                                  layer.source(),
                                  "there is no such key. docs/configuration.md lists them."));
              if (ignored.contains(key)) {
                return;
              }
              Setting setting =
                  new Setting(
                      text.strip(),
                      parse(key.parser(), property, text, layer),
                      layer.source(),
                      layer.kind());
              Setting twin = settings.put(key, setting);
              if (twin != null && !twin.text().equalsIgnoreCase(setting.text())) {
                throw new PolicyException(
                    key.property(),
                    layer.source(),
                    "it is set twice, in different spellings. Remove one.");
              }
            });
    return settings;
  }

  private static Setting icebergTarget(List<Layer> layers) {
    String property = TableProperties.WRITE_TARGET_FILE_SIZE_BYTES;
    Setting target = size(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT, DEFAULT);
    for (Layer layer : layers) {
      String text = layer.properties().get(property);
      if (text != null) {
        // Iceberg has no floor for this, and a table that never names Sinter must not be an error.
        long bytes = Math.max(1024, parse(Values::size, property, text, layer));
        target = size(bytes, property + " of " + layer.source());
      }
    }
    return target;
  }

  private static <T> T parse(
      Function<String, T> parser, String property, String text, Layer layer) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new PolicyException(property, layer.source(), e.getMessage());
    }
  }

  private static Setting size(long bytes, String source) {
    return new Setting(Values.formatSize(bytes), bytes, source);
  }

  private static Map<Key<?>, Setting> defaults() {
    Map<Key<?>, Setting> defaults = new HashMap<>();
    for (Key<?> key : Keys.all()) {
      String text = key.fallback();
      if (text != null) {
        defaults.put(key, new Setting(text, key.parser().apply(text), DEFAULT));
      }
    }
    return Map.copyOf(defaults);
  }
}
