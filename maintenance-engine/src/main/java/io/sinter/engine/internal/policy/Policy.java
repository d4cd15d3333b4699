package io.sinter.engine.internal.policy;

import io.sinter.engine.api.RunType;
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
  private static final Map<PolicyKey<?>, Entry> DEFAULTS = defaults();

  /** A key's value, as written and as read, and where it was set. */
  public record Entry(String text, Object value, String source, PolicyLayer.Kind kind) {
    public Entry(String text, Object value, String source) {
      this(text, value, source, PolicyLayer.Kind.ORDINARY);
    }

    /** Whether a person gave it for one run. */
    public boolean isOfRun() {
      return kind == PolicyLayer.Kind.RUN;
    }

    /** Whether the two are one value, however it is written. */
    public boolean hasSameValue(Entry other) {
      return value.equals(other.value) || text.equalsIgnoreCase(other.text);
    }
  }

  private final Map<PolicyKey<?>, Entry> settings;
  private final Set<PolicyKey<?>> fixed;
  private final IcebergHistorySettings history;
  private final SnapshotHolds holds;

  private Policy(
      Map<PolicyKey<?>, Entry> settings,
      Set<PolicyKey<?>> fixed,
      IcebergHistorySettings history,
      SnapshotHolds holds) {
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
  public static Policy of(List<PolicyLayer> layers) {
    Map<PolicyKey<?>, Entry> fixed = new HashMap<>();
    layers.stream()
        .filter(layer -> layer.kind() == PolicyLayer.Kind.FIXED)
        .forEach(layer -> fixed.putAll(read(layer, Set.of())));
    Map<PolicyKey<?>, Entry> settings = new HashMap<>(DEFAULTS);
    for (PolicyLayer layer : layers) {
      if (layer.kind() == PolicyLayer.Kind.RUN) {
        requireNoFixedOverride(layer, fixed);
      }
      settings.putAll(read(layer, fixed.keySet()));
    }
    settings.putAll(fixed);
    Entry target =
        settings.computeIfAbsent(PolicyKeys.TARGET_FILE_SIZE, key -> icebergTargetSize(layers));
    long targetBytes = (Long) target.value();
    Entry small =
        settings.computeIfAbsent(PolicyKeys.SMALL_FILE_SIZE, key -> size(targetBytes / 8, DEFAULT));
    if ((Long) small.value() > targetBytes) {
      String problem =
          "%s is above the target file size, %s. Use a smaller size."
              .formatted(small.text(), target.text());
      throw new PolicyException(PolicyKeys.SMALL_FILE_SIZE.property(), small.source(), problem);
    }
    return new Policy(
        settings,
        Set.copyOf(fixed.keySet()),
        IcebergHistorySettings.NONE,
        SnapshotHolds.of(layers));
  }

  /** The policy of a table's own properties alone. */
  public static Policy of(Table table) {
    return of(List.of(new PolicyLayer(table.name(), table.properties())));
  }

  public <T> T get(PolicyKey<T> key) {
    return find(key)
        .orElseThrow(() -> new IllegalStateException(key.property() + " has no default"));
  }

  public <T> Optional<T> find(PolicyKey<T> key) {
    return setting(key).map(setting -> key.type().cast(setting.value()));
  }

  public Optional<Entry> setting(PolicyKey<?> key) {
    Entry layered = settings.get(key);
    return history
        .setting(key)
        .filter(
            own ->
                layered == null
                    || (icebergHistoryApplies(key)
                        && IcebergHistorySettings.keepsMore(own, layered)))
        .or(() -> Optional.ofNullable(layered));
  }

  /** The value at which the catalog's {@code fixed-policy} holds the key, if it does. */
  public <T> Optional<T> fixedValue(PolicyKey<T> key) {
    return Optional.ofNullable(settings.get(key))
        .filter(setting -> fixed.contains(key))
        .map(setting -> key.type().cast(setting.value()));
  }

  /** As if the run had been given these values, apart from those of keys that are fixed. */
  public Policy withValues(Map<PolicyKey<?>, String> values) {
    Map<PolicyKey<?>, Entry> all = new HashMap<>(settings);
    values.forEach(
        (key, text) -> {
          if (!fixed.contains(key)) {
            all.put(
                key, new Entry(text, key.parser().apply(text), "the run", PolicyLayer.Kind.RUN));
          }
        });
    return new Policy(all, fixed, history, holds);
  }

  /** With the {@link IcebergHistorySettings} of a table that has these properties. */
  public Policy withIcebergHistory(Map<String, String> properties) {
    return new Policy(settings, fixed, new IcebergHistorySettings(properties), holds);
  }

  /** Why nothing may expire: the table asks for a history, and how much cannot be read. */
  public Optional<String> historyProblem() {
    return IcebergHistorySettings.KEYS.stream()
        .filter(this::icebergHistoryApplies)
        .flatMap(key -> history.problem(key).stream())
        .findFirst();
  }

  /** A sentence for each key whose value gives way to the table's own history. */
  public List<String> historyWarnings() {
    List<String> warnings = new ArrayList<>();
    for (PolicyKey<?> key : IcebergHistorySettings.KEYS) {
      Entry layered = settings.get(key);
      Entry inForce = setting(key).orElse(layered);
      if (layered != null && inForce != null && !inForce.equals(layered)) {
        warnings.add(
            "%s is %s, from %s. The value %s from %s is ignored, because it would keep less history."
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
    PolicyLayer own = new PolicyLayer(table.name(), table.properties());
    // An unreadable hold stops the run here, as it would have at its start.
    read(own, fixed);
    return new Policy(settings, fixed, history, holds.with(own));
  }

  /**
   * Holds the policy against a table's columns, as should be done before it is saved.
   *
   * @throws PolicyException if {@code sinter.layout} names a column that is unknown or unsortable
   */
  public void validateAgainst(Schema schema) {
    layoutColumns(schema);
  }

  /** Throws if the run was given an argument that its job would ignore. */
  public void requireOnlyArgumentsOf(RunType type) {
    settings.forEach(
        (key, given) -> {
          if (key.isRunArgument()
              && given.isOfRun()
              && !JobRegistry.describe(type).keys().contains(key)) {
            throw new IllegalArgumentException(
                "The job %s does not take %s. Leave it out.".formatted(type, key.name()));
          }
        });
  }

  /** The field ids that {@code sinter.layout} names. It throws as {@link #validateAgainst} does. */
  public List<Integer> layoutColumns(Schema schema) {
    try {
      return get(PolicyKeys.LAYOUT).columnIds(schema);
    } catch (IllegalArgumentException e) {
      throw new PolicyException(
          PolicyKeys.LAYOUT.property(),
          setting(PolicyKeys.LAYOUT).orElseThrow().source(),
          e.getMessage());
    }
  }

  public FileSizes fileSizes() {
    return new FileSizes(get(PolicyKeys.TARGET_FILE_SIZE), get(PolicyKeys.SMALL_FILE_SIZE));
  }

  /** Whether a window or a budget can hold this type, and so cut a run of it short. */
  public boolean hasWindowOrBudget(RunType type) {
    return type.isCompaction() && (hasBudget() || find(PolicyKeys.window(type)).isPresent());
  }

  public boolean hasBudget() {
    return budget(PolicyKeys.TABLE_BUDGET).isPresent()
        || budget(PolicyKeys.CATALOG_BUDGET).isPresent();
  }

  /** In bytes; empty if it is unset or lifted. */
  public Optional<Long> budget(PolicyKey<DailyBudget> key) {
    return find(key).filter(budget -> !budget.equals(DailyBudget.NONE)).map(DailyBudget::bytes);
  }

  private boolean icebergHistoryApplies(PolicyKey<?> key) {
    Entry layered = settings.get(key);
    return layered == null || fixed.contains(key) || !history.isOverriddenBy(key, layered);
  }

  /** Whoever starts a run is there to be told, unlike the owner of a table. */
  private static void requireNoFixedOverride(PolicyLayer run, Map<PolicyKey<?>, Entry> fixed) {
    read(run, Set.of())
        .forEach(
            (key, given) -> {
              Entry held = fixed.get(key);
              if (held != null && !held.hasSameValue(given)) {
                throw new PolicyException(key, held);
              }
            });
  }

  private static Map<PolicyKey<?>, Entry> read(PolicyLayer layer, Set<PolicyKey<?>> ignored) {
    Map<PolicyKey<?>, Entry> settings = new HashMap<>();
    for (Map.Entry<String, String> given : new TreeMap<>(layer.properties()).entrySet()) {
      String property = given.getKey();
      String text = given.getValue();
      String name = Units.normalize(property);
      if (!name.startsWith(PolicyKey.PREFIX)) {
        continue;
      }
      PolicyKey<?> key = PolicyKeys.named(name.substring(PolicyKey.PREFIX.length())).orElse(null);
      if (key == null) {
        throw new PolicyException(
            property, layer.source(), "there is no such key. docs/configuration.md lists them.");
      } else if (key.isRunArgument() && layer.kind() != PolicyLayer.Kind.RUN) {
        throw new PolicyException(
            property, layer.source(), "it can only be given for one run. Remove it.");
      } else if (ignored.contains(key)) {
        continue;
      }
      Object value = parse(key.parser(), property, text, layer);
      Entry setting = new Entry(text.strip(), value, layer.source(), layer.kind());
      Entry duplicate = settings.put(key, setting);
      if (duplicate != null && !duplicate.text().equalsIgnoreCase(setting.text())) {
        throw new PolicyException(
            key.property(),
            layer.source(),
            "it is set twice, under names that differ only in case or spacing. Remove one.");
      }
    }
    return settings;
  }

  private static Entry icebergTargetSize(List<PolicyLayer> layers) {
    String property = TableProperties.WRITE_TARGET_FILE_SIZE_BYTES;
    Entry target = size(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT, DEFAULT);
    for (PolicyLayer layer : layers) {
      String text = layer.properties().get(property);
      if (text != null) {
        // Iceberg has no floor for this, and a table that never names Sinter must not be an error.
        long bytes = Math.max(1024, parse(Units::parseSize, property, text, layer));
        target = size(bytes, property + " of " + layer.source());
      }
    }
    return target;
  }

  private static <T> T parse(
      Function<String, T> parser, String property, String text, PolicyLayer layer) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new PolicyException(property, layer.source(), e.getMessage());
    }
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
