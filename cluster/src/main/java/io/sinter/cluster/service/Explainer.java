package io.sinter.cluster.service;

import static java.util.Objects.requireNonNull;

import io.sinter.cluster.api.Explanation;
import io.sinter.cluster.api.Explanation.State;
import io.sinter.cluster.api.RefusalReport;
import io.sinter.cluster.api.RunSummary;
import io.sinter.cluster.api.Timetable;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.TableStatus;
import io.sinter.cluster.schedule.Blocker;
import io.sinter.cluster.schedule.Blocker.Rule;
import io.sinter.cluster.schedule.Eligibility;
import io.sinter.cluster.schedule.JobRequests;
import io.sinter.cluster.schedule.QueuePriority;
import io.sinter.cluster.schedule.Scheduler;
import io.sinter.cluster.store.PageRequest;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunHistory;
import io.sinter.cluster.store.Store;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.JobRegistry;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.reads.Payoff;
import io.sinter.engine.internal.storage.Causes;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Explains one table. It decides nothing itself: it asks the parts that the scheduler and the runs
 * ask, and puts their answers in order.
 */
final class Explainer {
  private record Loaded(Table table, TableId id, Policy policy) {}

  private final ExplanationService sources;
  private final Store store;
  private final TableStatus status;
  private final TableName name;
  private final Instant now;
  private final List<Blocker> common = new ArrayList<>();
  private final List<Run> latest;
  private final List<Scheduler.Due> due;
  private final Eligibility eligibility;

  Explainer(ExplanationService sources, TableStatus status) {
    this.sources = sources;
    this.store = sources.store();
    this.status = status;
    this.name = status.name();
    this.now = sources.clock().instant();
    this.eligibility = new Eligibility(store, sources.clock());
    // What is due leaves that list after it has become a run, so this order misses neither.
    this.due =
        sources.scheduler().due().stream()
            .filter(work -> work.slot().table().equals(name))
            .toList();
    this.latest = store.history().latest(status.id().stream().toList(), JobRegistry.types());
  }

  /** {@code asked} may spell the name otherwise than the catalog does. */
  Explanation explain(TableName asked) {
    Loaded loaded = read();
    Optional<String> down = sources.clusterProblem().get();
    down.ifPresent(why -> common.add(Blocker.of(Rule.CLUSTER, why, "Start the missing nodes.")));
    if (loaded != null) {
      common.addAll(eligibility.tableBlockers(name, loaded.id(), loaded.policy()));
    } else {
      status.id().ifPresent(id -> common.addAll(eligibility.tableBlockers(name, id, null)));
    }
    List<Explanation.OfType> types =
        JobRegistry.scheduledTypes().stream().map(type -> explain(type, loaded)).toList();
    Optional<Run> active = latest.stream().filter(run -> !run.status().hasEnded()).findAny();
    RefusalReport refused = loaded == null || status.problem() != null ? null : refusals(loaded);
    return new Explanation(
        asked,
        refused == null ? summary(types) : refused.appendTo(summary(types)),
        common,
        active.map(RunSummary::of).orElse(null),
        active
            .filter(run -> run.status() == Run.Status.QUEUED)
            .map(run -> sources.queue().order().indexOf(run.id()) + 1)
            .filter(place -> place > 0)
            .orElse(null),
        status.id().flatMap(this::lastError).orElse(null),
        Timetable.earliest(types.stream().map(Explanation.OfType::nextCheck)),
        loaded == null ? null : eligibility.budgets().usageToday(loaded.id(), loaded.policy()),
        refused,
        status.erasure().map(erasure -> Explanation.Erasure.of(erasure, now)).orElse(null),
        types);
  }

  private RefusalReport refusals(Loaded table) {
    return RefusalReport.of(
        sources.jobs().runner().refusedFiles(table.table(), store.refusals().of(table.id())));
  }

  /** Null if the table or its policy cannot be read. */
  private @Nullable Loaded read() {
    String problem = status.problem();
    Loaded loaded = null;
    try {
      Catalogs catalogs = sources.finder().catalogs();
      Table table = catalogs.load(name);
      loaded = new Loaded(table, TableId.of(name.catalog(), table), catalogs.policy(name, table));
    } catch (RuntimeException e) {
      problem = Causes.describe(e);
    }
    if (problem != null) {
      common.add(
          Blocker.of(Rule.PROBLEM, problem, "Fix that. Maintenance then goes on by itself."));
    }
    return loaded;
  }

  private Explanation.OfType explain(RunType type, @Nullable Loaded table) {
    Optional<Run> lastRun = latest.stream().filter(run -> run.type() == type).findAny();
    RunSummary last = lastRun.map(RunSummary::of).orElse(null);
    if (table == null) {
      return new Explanation.OfType(
          type, State.BLOCKED, common.get(0).reason(), List.of(), null, null, null, null, last);
    }
    Policy policy = table.policy();
    List<Blocker> blocks = eligibility.jobBlockers(table.id(), type, policy);
    Explanation.Work work =
        type.isCompaction() && status.problem() == null ? plan(type, table, blocks) : null;
    Instant dueAt =
        Timetable.earliest(
            due.stream().filter(one -> one.slot().type() == type).map(Scheduler.Due::notBefore));
    if (dueAt != null && dueAt.isAfter(now) && Eligibility.followsCommits(policy, type)) {
      blocks.add(interval(policy, dueAt));
    }
    Optional<Instant> deferredUntil =
        blocks.stream()
            .filter(block -> block.rule() == Rule.WINDOW || block.rule() == Rule.BUDGET)
            .map(Blocker::until)
            .findAny();
    Optional<Blocker> strongest =
        Stream.concat(blocks.stream(), common.stream())
            .max(Comparator.comparing(block -> State.under(block.rule())));
    State state =
        strongest
            .map(block -> State.under(block.rule()))
            .orElse(dueAt == null ? State.SCHEDULED : State.DUE);
    Instant nextCheck =
        state == State.OFF
            ? null
            : Timetable.earliest(
                Stream.of(dueAt, Eligibility.nextScheduled(policy, type, now).orElse(null)));
    if (nextCheck != null && deferredUntil.isPresent() && nextCheck.isBefore(deferredUntil.get())) {
      nextCheck = deferredUntil.get();
    }
    String summary =
        strongest
            .map(Blocker::reason)
            .orElse(describeWait(state, Eligibility.followsCommits(policy, type), work));
    if (last != null && !last.status().hasEnded()) {
      state = last.status() == Run.Status.RUNNING ? State.RUNNING : State.QUEUED;
      summary = "Run %s is %s.".formatted(last.id(), last.status());
    }
    Instant next = nextCheck != null && nextCheck.isBefore(now) ? now : nextCheck;
    QueuePriority priority = new QueuePriority(sources.finder().statuses(), store);
    Payoff payoff = work == null ? null : priority.payoff(name, type, now).orElse(null);
    String schedule = policy.get(PolicyKeys.schedule(type)).toString();
    return new Explanation.OfType(type, state, summary, blocks, schedule, next, work, payoff, last);
  }

  /** Null if there is no work, for a reason that it adds to the blocks. */
  private Explanation.@Nullable Work plan(RunType type, Loaded table, List<Blocker> blocks) {
    Policy policy = table.policy();
    JobPlan plan = plan(table, new JobRequests(store).automatic(table.id(), type, policy));
    if (plan.hasWork()) {
      return Explanation.Work.of(plan);
    }
    String why = plan.summary();
    blocks.add(
        switch (requireNonNull(plan.code())) {
          case BELOW_MIN_FILES ->
              below(PolicyKeys.minFiles(type), bestGain(type, table), why, policy);
          case BELOW_MIN_AGE -> below(PolicyKeys.minAge(type), sinceLastCommit(), why, policy);
          case INPUT_LIMIT ->
              Blocker.ofKey(Rule.THRESHOLD, why, policy, PolicyKeys.MAX_INPUT_FILES, null, "Raise");
          default -> Blocker.of(Rule.NO_WORK, why, null);
        });
    return null;
  }

  private static Blocker below(PolicyKey<?> key, @Nullable String has, String why, Policy policy) {
    return Blocker.ofKey(Rule.THRESHOLD, why, policy, key, has, "Lower");
  }

  private JobPlan plan(Loaded table, JobRequest request) {
    return sources.jobs().planCompaction(table.table(), request, sources.clock());
  }

  private @Nullable String bestGain(RunType type, Loaded table) {
    return plan(table, new JobRequests(store).manual(table.id(), type, table.policy()))
        .partitions()
        .stream()
        .map(Preview.PartitionWork::gain)
        .max(Long::compare)
        .map(String::valueOf)
        .orElse(null);
  }

  private @Nullable String sinceLastCommit() {
    return Optional.ofNullable(status.loaded())
        .map(TableStatus.Loaded::lastCommitTime)
        .map(this::since)
        .orElse(null);
  }

  private Blocker interval(Policy policy, Instant dueAt) {
    return Blocker.ofKey(
        Rule.INTERVAL,
        "It has work, and waits until %s so that the minimum interval since the last run has passed."
            .formatted(dueAt.truncatedTo(ChronoUnit.SECONDS)),
        policy,
        PolicyKeys.LITE_MIN_INTERVAL,
        since(dueAt.minus(policy.get(PolicyKeys.LITE_MIN_INTERVAL))),
        "Lower");
  }

  private String since(Instant time) {
    return Units.formatDuration(
        Duration.ofSeconds(Math.max(0, Duration.between(time, now).toSeconds())));
  }

  private Optional<RunSummary> lastError(TableId id) {
    RunHistory.Filter failed = RunHistory.Filter.of(id, Run.Status.FAILED);
    List<Run> newest = store.history().list(failed, new PageRequest(false, 0, 1)).runs();
    return newest.stream().map(RunSummary::of).findAny();
  }

  private static String describeWait(
      State state, boolean followsCommits, Explanation.@Nullable Work work) {
    String when =
        state == State.DUE
            ? "It starts as soon as the table is free."
            : followsCommits
                ? "It waits for a commit or its schedule."
                : "It waits for its schedule.";
    return work == null ? when : when + " " + work.describe();
  }

  private String summary(List<Explanation.OfType> types) {
    // A cleanup job that only waits for its time says little about the table.
    Explanation.OfType first =
        types.stream()
            .filter(type -> type.type().isCompaction() || type.state().compareTo(State.DUE) <= 0)
            .min(
                Comparator.comparing(type -> type.state() == State.IDLE ? State.OFF : type.state()))
            .orElseThrow();
    if (first.state() == State.RUNNING || first.state() == State.QUEUED) {
      return "A run of %s is %s.".formatted(first.type(), first.state());
    }
    return common.isEmpty()
        ? "The table is enabled, and %s is %s. %s"
            .formatted(first.type(), first.state(), first.summary())
        : "Nothing starts by itself. " + common.get(0).reason();
  }
}
