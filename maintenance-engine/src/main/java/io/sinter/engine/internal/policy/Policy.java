package io.sinter.engine.internal.policy;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.storage.Causes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;

/** The settings that hold for one table, each with the layer that it came from. */
public final class Policy {
  private static final int PROBLEMS_NAMED = 5;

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
  private final List<PolicyException> problems;

  private Policy(
      Map<PolicyKey<?>, Entry> settings,
      Set<PolicyKey<?>> fixed,
      IcebergHistorySettings history,
      SnapshotHolds holds,
      List<PolicyException> problems) {
    this.problems = problems;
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
    Policy policy = asStored(layers);
    if (!policy.problems.isEmpty()) {
      throw policy.problems.get(0);
    }
    return policy;
  }

  /**
   * What can be read of the layers, for showing and never for a job. A key that cannot be read has
   * its default, and {@link #problem} names it.
   */
  public static Policy asStored(List<PolicyLayer> layers) {
    PolicyReader read = new PolicyReader(layers);
    return new Policy(
        read.settings(),
        read.fixedKeys(),
        IcebergHistorySettings.NONE,
        SnapshotHolds.of(layers),
        read.problems());
  }

  /** The policy of a table's own properties alone. */
  public static Policy of(Table table) {
    return of(List.of(new PolicyLayer(table.name(), table.properties())));
  }

  /** Why the policy cannot be read, and so no job runs. */
  public Optional<String> problem() {
    return problems.stream()
        .limit(PROBLEMS_NAMED)
        .map(Causes::describe)
        .reduce((first, next) -> first + " " + next);
  }

  /** Why a layer's value for this key cannot be read, even one that is overridden. */
  public Optional<String> problemWith(PolicyKey<?> key) {
    return problems.stream().filter(one -> one.isAbout(key)).findFirst().map(Causes::describe);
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
    return new Policy(all, fixed, history, holds, problems);
  }

  /** With the {@link IcebergHistorySettings} of a table that has these properties. */
  public Policy withIcebergHistory(Map<String, String> properties) {
    return new Policy(settings, fixed, new IcebergHistorySettings(properties), holds, problems);
  }

  /** Why nothing may expire: the policy, or how much history the table asks for, is unreadable. */
  public Optional<String> historyProblem() {
    if (!problems.isEmpty()) {
      return problem().map(why -> "No snapshot expires until the policy is repaired. " + why);
    }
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
    PolicyReader.requireReadable(own, fixed);
    return new Policy(settings, fixed, history, holds.with(own), problems);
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
}
