package io.sinter.cluster.insight;

import io.sinter.cluster.Node;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.insight.Block.Rule;
import io.sinter.cluster.insight.Explanation.State;
import io.sinter.cluster.run.CatalogLimits;
import io.sinter.cluster.run.Ranking;
import io.sinter.cluster.run.Rationing;
import io.sinter.cluster.run.Scheduler;
import io.sinter.cluster.store.History;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Window;
import io.sinter.cluster.watch.TableStatus;
import io.sinter.engine.plan.Decision;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.policy.Values;
import io.sinter.engine.storage.Causes;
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
public final class Explainer {
  private record Loaded(Table table, TableId id, Policy policy) {}

  private final Node node;
  private final TableStatus status;
  private final TableName name;
  private final Instant now;
  private final List<Block> common = new ArrayList<>();
  private final List<Run> latest;
  private final List<Scheduler.Due> due;
  private final List<CatalogLimits.Limit> limits;
  private final Rationing rationing;

  private Explainer(Node node, TableStatus status) {
    this.node = node;
    this.status = status;
    this.name = status.name();
    this.now = node.clock().instant();
    this.rationing = new Rationing(node.store().spending(), node.clock());
    // What is due leaves that list after it has become a run, so this order misses neither.
    this.due =
        node.scheduler().due().stream().filter(work -> work.slot().table().equals(name)).toList();
    this.latest =
        node.store().history().latest(status.id().stream().toList(), List.of(RunType.values()));
    this.limits =
        status.id().map(new CatalogLimits(node.store().runs(), node.clock())::of).orElse(List.of());
  }

  /** Looks at the table first, so that the answer is of now. */
  public static Explanation explain(Node node, TableName name) {
    return new Explainer(node, node.tables().refresh(name)).explain();
  }

  private Explanation explain() {
    Loaded loaded = read();
    node.reads().save();
    Gating.of(node)
        .ifPresent(
            reason -> common.add(Block.of(Rule.CLUSTER, reason, "Start the missing nodes.")));
    status
        .id()
        .flatMap(id -> node.store().pauses().ofRuns(name, id))
        .ifPresent(reason -> common.add(Block.of(Rule.PAUSE, reason, "Resume it.")));
    if (loaded != null && !loaded.policy().get(Keys.ENABLED)) {
      common.add(Block.switchedOff(loaded.policy(), Keys.ENABLED, "The table is only observed"));
    }
    List<Explanation.OfType> types =
        Stream.of(RunType.values()).map(type -> explain(type, loaded)).toList();
    Optional<Run> active = latest.stream().filter(run -> !run.status().hasEnded()).findAny();
    RefusalReport refused = loaded == null || status.problem() != null ? null : refusals(loaded);
    return new Explanation(
        refused == null ? summary(types) : refused.appendTo(summary(types)),
        common,
        active.map(BriefRun::of).orElse(null),
        active
            .filter(run -> run.status() == Run.Status.QUEUED)
            .map(run -> node.queue().order().indexOf(run.id()) + 1)
            .filter(place -> place > 0)
            .orElse(null),
        status.id().flatMap(this::lastError).orElse(null),
        Timetable.earliest(types.stream().map(Explanation.OfType::nextCheck)),
        loaded == null ? null : rationing.today(loaded.id(), loaded.policy()),
        refused,
        types);
  }

  private RefusalReport refusals(Loaded table) {
    return RefusalReport.of(
        node.jobs().compaction().refused(table.table(), node.store().refusals().of(table.id())));
  }

  /** Null if the table or its policy cannot be read. */
  private @Nullable Loaded read() {
    String problem = status.problem();
    Loaded loaded = null;
    try {
      Table table = node.catalogs().load(name);
      loaded =
          new Loaded(
              table,
              TableId.of(name.catalog(), table),
              node.catalogs().policy(name, table, List.of()));
    } catch (RuntimeException e) {
      problem = Causes.describe(e);
    }
    if (problem != null) {
      common.add(Block.of(Rule.PROBLEM, problem, "Mend that. Maintenance then goes on by itself."));
    }
    return loaded;
  }

  private Explanation.OfType explain(RunType type, @Nullable Loaded table) {
    BriefRun last =
        latest.stream().filter(run -> run.type() == type).map(BriefRun::of).findAny().orElse(null);
    if (table == null) {
      return new Explanation.OfType(
          type, State.BLOCKED, common.get(0).reason(), List.of(), null, null, null, null, last);
    }
    Policy policy = table.policy();
    List<Block> blocks = barriers(type, table);
    Explanation.Work work =
        type.isCompaction() && status.problem() == null ? plan(type, table, blocks) : null;
    Instant dueAt =
        Timetable.earliest(
            due.stream().filter(one -> one.slot().type() == type).map(Scheduler.Due::notBefore));
    if (dueAt != null && dueAt.isAfter(now) && Timetable.followsCommits(policy, type)) {
      blocks.add(interval(policy, dueAt));
    }
    Optional<Rationing.Hold> hold = rationing.hold(table.id(), type, policy);
    hold.ifPresent(why -> blocks.add(Block.held(policy, why)));
    Optional<Block> strongest =
        Stream.concat(blocks.stream(), common.stream())
            .max(Comparator.comparing(block -> block.rule().state));
    State state =
        strongest
            .map(block -> block.rule().state)
            .orElse(dueAt == null ? State.SCHEDULED : State.DUE);
    Instant nextCheck =
        state == State.OFF
            ? null
            : Timetable.earliest(Stream.of(dueAt, Timetable.next(policy, type, now).orElse(null)));
    if (nextCheck != null && hold.isPresent() && nextCheck.isBefore(hold.get().until())) {
      nextCheck = hold.get().until();
    }
    String summary =
        strongest
            .map(Block::reason)
            .orElse(waiting(state, Timetable.followsCommits(policy, type), work));
    if (last != null && !last.status().hasEnded()) {
      state = last.status() == Run.Status.RUNNING ? State.RUNNING : State.QUEUED;
      summary = "Run %s is %s.".formatted(last.id(), last.status());
    }
    return new Explanation.OfType(
        type,
        state,
        summary,
        blocks,
        policy.get(Keys.schedule(type)).toString(),
        nextCheck != null && nextCheck.isBefore(now) ? now : nextCheck,
        work,
        work == null
            ? null
            : new Ranking(node.directory(), node.store()).payoff(name, type, now).orElse(null),
        last);
  }

  /** What keeps this type from starting by itself. */
  private List<Block> barriers(RunType type, Loaded table) {
    Policy policy = table.policy();
    List<Block> blocks = new ArrayList<>();
    if (!type.isCompaction() && !policy.get(Keys.enabled(type))) {
      blocks.add(Block.switchedOff(policy, Keys.enabled(type), "The job is off"));
    }
    if (!Timetable.hasOccasion(policy, type, now)) {
      String key = Keys.schedule(type).name();
      blocks.add(
          new Block(
              Rule.SCHEDULE,
              "Its schedule is never.",
              key,
              "never",
              "a cron expression",
              "Set " + key + ", or start a run by hand."));
    }
    for (CatalogLimits.Limit limit : limits) {
      if (limit.types().contains(type)) {
        blocks.add(
            Block.of(
                Rule.CATALOG_LIMIT,
                "It waits until %s. %s"
                    .formatted(limit.until().truncatedTo(ChronoUnit.SECONDS), limit.reason()),
                "Make the catalog allow it, then start a run by hand."));
      }
    }
    node.scheduler()
        .heldBack(table.id(), type)
        .ifPresent(reason -> blocks.add(Block.of(Rule.BACK_OFF, reason, "Mend the last error.")));
    return blocks;
  }

  /** Null if there is no work, for a reason that it adds to the blocks. */
  private Explanation.@Nullable Work plan(RunType type, Loaded table, List<Block> blocks) {
    Decision decision = decide(table, node.requests().automatic(table.id(), type, table.policy()));
    if (decision instanceof Decision.Work work) {
      return Explanation.Work.of(work);
    }
    // The planner's reason names the key that decided.
    String reason = ((Decision.Skip) decision).reason();
    Policy policy = table.policy();
    if (reason.contains(Keys.minFiles(type).property())) {
      blocks.add(
          Block.below(
              Rule.THRESHOLD, reason, policy, Keys.minFiles(type), bestGain(type, table), "Lower"));
    } else if (reason.contains(Keys.minAge(type).property())) {
      blocks.add(
          Block.below(
              Rule.THRESHOLD, reason, policy, Keys.minAge(type), sinceLastCommit(), "Lower"));
    } else if (reason.contains(Keys.MAX_INPUT_FILES.property())) {
      blocks.add(Block.below(Rule.THRESHOLD, reason, policy, Keys.MAX_INPUT_FILES, null, "Raise"));
    } else {
      blocks.add(Block.of(Rule.NO_WORK, reason, null));
    }
    return null;
  }

  private Decision decide(Loaded table, Request request) {
    return node.jobs().compaction().plan(table.table(), request, now);
  }

  private @Nullable String bestGain(RunType type, Loaded table) {
    Request waived = node.requests().manual(table.id(), type, table.policy());
    return decide(table, waived) instanceof Decision.Work work
        ? work.partitions().stream()
            .map(Decision.Candidate::gain)
            .max(Long::compare)
            .map(String::valueOf)
            .orElse(null)
        : null;
  }

  private @Nullable String sinceLastCommit() {
    return Optional.ofNullable(status.loaded())
        .map(TableStatus.Loaded::lastCommitTime)
        .map(this::since)
        .orElse(null);
  }

  private Block interval(Policy policy, Instant dueAt) {
    return Block.below(
        Rule.INTERVAL,
        "It has work, and waits until %s to keep its distance from the last run."
            .formatted(dueAt.truncatedTo(ChronoUnit.SECONDS)),
        policy,
        Keys.LITE_MIN_INTERVAL,
        since(dueAt.minus(policy.get(Keys.LITE_MIN_INTERVAL))),
        "Lower");
  }

  private String since(Instant time) {
    return Values.formatDuration(
        Duration.ofSeconds(Math.max(0, Duration.between(time, now).toSeconds())));
  }

  private Optional<BriefRun> lastError(TableId id) {
    return node
        .store()
        .history()
        .list(History.Filter.of(id, Run.Status.FAILED), new Window(false, 0, 1))
        .runs()
        .stream()
        .map(BriefRun::of)
        .findAny();
  }

  private static String waiting(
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
