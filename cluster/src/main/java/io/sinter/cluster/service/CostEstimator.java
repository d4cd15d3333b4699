package io.sinter.cluster.service;

import io.sinter.cluster.api.CostEstimate;
import io.sinter.cluster.api.CostEstimate.Cost;
import io.sinter.cluster.api.CostEstimate.Impact;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.catalog.TableOrNamespace;
import io.sinter.cluster.schedule.Eligibility;
import io.sinter.cluster.schedule.JobRequests;
import io.sinter.cluster.schedule.Jobs;
import io.sinter.cluster.store.Store;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.CompactionBacklog;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.JobDescriptor;
import io.sinter.engine.internal.policy.JobRegistry;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Plans the runs that one change of policy would start, as the scheduler would have them planned. A
 * job whose plan is the same without the change costs nothing.
 */
final class CostEstimator {
  /** What some jobs would do on a table. */
  private record Work(Map<RunType, Cost> costs, Set<String> notes) {
    Work() {
      this(new TreeMap<>(JobRegistry.ORDER), new LinkedHashSet<>());
    }
  }

  private record SpeedKey(String catalog, RunType type) {}

  private final Catalogs catalogs;
  private final Jobs jobs;
  private final @Nullable Store store;
  private final Clock clock;
  private final PolicyEdit edit;
  private final RunProgress progress;
  private final BiFunction<TableName, TableId, CleanupContext> contexts;
  private final Map<SpeedKey, JobSpeed> speeds = new ConcurrentHashMap<>();

  CostEstimator(
      Catalogs catalogs,
      Jobs jobs,
      @Nullable Store store,
      Clock clock,
      PolicyEdit edit,
      RunProgress progress) {
    this.catalogs = catalogs;
    this.jobs = jobs;
    this.store = store;
    this.clock = clock;
    this.edit = edit;
    this.progress = progress;
    this.contexts = jobs.contexts(catalogs, store).forManyPreviews();
  }

  static CostEstimate.OfTable without(TableName name, Impact impact, List<String> notes) {
    return new CostEstimate.OfTable(name, impact, List.of(), Cost.NONE, notes);
  }

  /** {@code place} is where the edit is made: the table, or a place from which it inherits. */
  CostEstimate.OfTable estimate(TableName name, TableOrNamespace place) {
    Table table = catalogs.load(name);
    PolicyStack stack = PolicyStack.of(catalogs, name, table);
    int depth = stack.depthOf(place);
    PolicyStack edited = stack.withLayer(depth, edit::applyTo);
    Policy after = edited.policy();
    // No job runs on a table whose policy cannot be read.
    Policy before = stack.problem().isEmpty() ? stack.policy() : null;
    List<String> notes = new ArrayList<>(overrides(edited, depth));
    after.historyWarnings().stream()
        .filter(warning -> edit.keyNames().stream().anyMatch(warning::startsWith))
        .forEach(notes::add);
    List<String> changed =
        edit.keyNames().stream()
            .filter(key -> before == null || differs(before, after, key))
            .toList();
    if (changed.isEmpty()) {
      return without(name, notes.isEmpty() ? Impact.UNCHANGED : Impact.OVERRIDDEN, notes);
    } else if (!after.get(PolicyKeys.ENABLED)) {
      return without(name, Impact.DISABLED, notes);
    }

    Map<RunType, Cost> costs = new TreeMap<>(JobRegistry.ORDER);
    for (List<RunType> family : families()) {
      if (before == null || changed.stream().anyMatch(key -> bearsOn(key, family))) {
        Work work = plan(name, table, family, after);
        work.notes().stream().filter(note -> !notes.contains(note)).forEach(notes::add);
        if (!work.costs().isEmpty()
            && (before == null
                || !work.costs().equals(plan(name, table, family, before).costs()))) {
          costs.putAll(work.costs());
        }
      }
    }
    return new CostEstimate.OfTable(
        name,
        costs.isEmpty() ? Impact.NOTHING : Impact.WORK,
        List.copyOf(costs.keySet()),
        costs.values().stream().reduce(Cost.NONE, Cost::plus),
        notes);
  }

  List<CostEstimate.Speed> speedsOf(List<CostEstimate.OfTable> tables) {
    return tables.stream()
        .flatMap(table -> table.jobs().stream().map(type -> speed(table.table(), type)))
        .distinct()
        .sorted(Comparator.comparing(JobSpeed::type, JobRegistry.ORDER))
        .map(JobSpeed::describe)
        .toList();
  }

  /** The compactions take each other's files, so they are planned together, the widest first. */
  private static List<List<RunType>> families() {
    List<List<RunType>> families = new ArrayList<>();
    families.add(
        JobRegistry.scheduledTypes().stream()
            .filter(RunType::isCompaction)
            .sorted(JobRegistry.ORDER.reversed())
            .toList());
    JobRegistry.types().stream()
        .filter(type -> !type.isCompaction())
        .forEach(type -> families.add(List.of(type)));
    return families;
  }

  /** A key that starts with one job's name says nothing to the others. */
  private static boolean bearsOn(String key, List<RunType> family) {
    return JobRegistry.types().stream()
        .filter(type -> key.startsWith(type + "."))
        .allMatch(family::contains);
  }

  private static boolean differs(Policy before, Policy after, String name) {
    return !before.holds().equals(after.holds())
        || PolicyKeys.all().stream()
            .filter(key -> key.name().equals(name))
            .anyMatch(key -> !sameValue(before.setting(key), after.setting(key)));
  }

  private static boolean sameValue(Optional<Policy.Entry> one, Optional<Policy.Entry> other) {
    return one.map(value -> other.filter(value::hasSameValue).isPresent()).orElse(other.isEmpty());
  }

  private List<String> overrides(PolicyStack stack, int depth) {
    List<String> notes = new ArrayList<>();
    for (String key : edit.keyNames()) {
      stack.layers().stream()
          .skip(depth + 1L)
          .flatMap(
              layer ->
                  PolicyStack.values(layer, key)
                      .map(value -> "%s stays %s, from %s.".formatted(key, value, layer.source())))
          .reduce((weaker, stronger) -> stronger)
          .ifPresent(notes::add);
    }
    return notes;
  }

  private Work plan(TableName name, Table table, List<RunType> family, Policy policy) {
    Instant now = clock.instant();
    TableId id = TableId.of(name.catalog(), table);
    CompactionBacklog backlog =
        new CompactionBacklog(jobs.runner().fileCache().ofHead(FrozenTable.of(table)), now);
    Work work = new Work();
    for (RunType type : family) {
      if (!Eligibility.startsByItself(policy, type, now)) {
        continue;
      }
      progress.checkpoint();
      JobRequest request = new JobRequests(store).automatic(id, type, policy);
      if (type.isCompaction()) {
        add(work, speed(name, type), backlog.add(request, progress::checkpoint));
      } else {
        CleanupContext cleanup = contexts.apply(name, id);
        add(work, speed(name, type), PreviewService.plan(jobs, table, request, cleanup, clock));
      }
    }
    return work;
  }

  private static void add(Work work, JobSpeed speed, CompactionBacklog.Share share) {
    Optional.ofNullable(share.unsupported()).ifPresent(work.notes()::add);
    if (speed.type() != RunType.LITE && share.converted().dataFiles() > 0) {
      work.notes()
          .add(
              "%s reads %s to convert equality deletes, and then also rewrites those that turn out to be heavily deleted."
                  .formatted(
                      JobRegistry.describe(speed.type()).label(),
                      Units.describe(
                          share.converted().dataFiles(), share.converted().dataBytes())));
    }
    Totals read = share.rewritten().plus(share.converted());
    if (read.dataFiles() + share.deleteFiles() > 0) {
      work.costs()
          .put(
              speed.type(),
              new Cost(
                  share.partitions(),
                  share.rewritten().dataFiles(),
                  share.rewritten().dataBytes(),
                  share.deleteFiles(),
                  0,
                  0,
                  0,
                  0,
                  speed.seconds(read.dataFiles() + share.deleteFiles(), read.dataBytes())));
    }
  }

  private static void add(Work work, JobSpeed speed, JobPlan plan) {
    RunType type = speed.type();
    Map<String, Long> counts = new HashMap<>(plan.counts());
    // The files in the deletion queue go whatever the policy says.
    counts.keySet().removeIf(count -> count.startsWith("due-"));
    if (plan.code() == ReasonCode.REFUSED || plan.code() == ReasonCode.UNSUPPORTED) {
      work.notes().add("No %s: %s".formatted(type, plan.summary()));
    } else if (plan.hasWork() && counts.values().stream().anyMatch(count -> count > 0)) {
      boolean deletes = JobSpeed.onlyDeletes(type);
      boolean removesRows = JobRegistry.describe(type).has(JobDescriptor.Effect.REMOVES_ROWS);
      if (!deletes) {
        work.notes().add("%s: %s".formatted(JobRegistry.describe(type).label(), plan.summary()));
      }
      work.costs()
          .put(
              type,
              new Cost(
                  0,
                  counts.getOrDefault("files-to-rewrite", 0L),
                  counts.getOrDefault("bytes-to-rewrite", 0L),
                  counts.getOrDefault("delete-files-to-drop", 0L),
                  counts.getOrDefault(deletes ? "files" : "files-to-delete", 0L),
                  counts.getOrDefault(deletes ? "bytes" : "bytes-to-delete", 0L),
                  plan.snapshots().size(),
                  removesRows ? counts.getOrDefault("rows", 0L) : 0,
                  speed.seconds(counts)));
    }
  }

  private JobSpeed speed(TableName table, RunType type) {
    return speeds.computeIfAbsent(
        new SpeedKey(table.catalog(), type), key -> JobSpeed.measure(store, key.catalog(), type));
  }
}
