package io.sinter.cluster.schedule;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.ErasureStatus;
import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.cluster.discovery.TableRefresher;
import io.sinter.cluster.discovery.TableStatus;
import io.sinter.cluster.discovery.TableStatusCache;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.member.MapScanLimiter;
import io.sinter.cluster.member.SharedMap;
import io.sinter.cluster.store.Pause;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunInProgressException;
import io.sinter.cluster.store.RunInterruptedException;
import io.sinter.cluster.store.Store;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.health.TableHealth;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.JobRegistry;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Turns schedules and commits into runs. What falls due waits until its table is free. */
public final class Scheduler implements TableRefresher.Listener {
  private static final Duration AFTER_FAILURE = Duration.ofMinutes(1);
  private static final String CURSOR = "scheduled-until";

  /** The most that the number of files can shorten Lite's interval to. */
  private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(10);

  /**
   * Work that is wanted for a table.
   *
   * @param earlyAt for a Lite that waits out its interval, how many fragments and delete files the
   *     table must have for it to start sooner
   * @param intervalStart for such a Lite, when the last one was queued
   */
  public record Due(
      Slot slot, Instant notBefore, @Nullable Long earlyAt, @Nullable Instant intervalStart) {
    Due(Slot slot, Instant notBefore) {
      this(slot, notBefore, null, null);
    }

    /** Sooner than {@link #notBefore} if the policy has shortened the interval since. */
    public Instant startsAt(Policy policy) {
      return intervalStart == null
          ? notBefore
          : Collections.min(
              List.of(notBefore, intervalStart.plus(policy.get(PolicyKeys.LITE_MIN_INTERVAL))));
    }
  }

  /** Whatever falls due for the same slot counts once. */
  public record Slot(TableName table, RunType type, Run.Trigger trigger) {}

  /** The run that a table gets next, and what else that settles. */
  private record Choice(TableId table, Due work, List<Slot> covered, Instant turn) {}

  /** All that a plan for Lite depends on, but the time. */
  private record Planned(long metadataMillis, long snapshotId, int settingsHash) {}

  private final TableStatusCache statuses;
  private final RunQueue queue;
  private final Store store;
  private final Jobs jobs;
  private final Clock clock;
  private final Eligibility eligibility;
  private final QueuePriority priority;
  private final SharedMap<Due> due;
  private final SharedMap<Instant> cursor;
  private final MapScanLimiter scans = new MapScanLimiter();

  /** The tables in which Lite found no work, so that a poll need not read their manifests again. */
  private final Cache<TableId, Planned> idle =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofDays(1)).build();

  public Scheduler(
      Cluster cluster,
      TableStatusCache statuses,
      RunQueue queue,
      Store store,
      Jobs jobs,
      Clock clock) {
    this.statuses = statuses;
    this.queue = queue;
    this.store = store;
    this.jobs = jobs;
    this.clock = clock;
    this.eligibility = new Eligibility(store, clock);
    this.priority = new QueuePriority(statuses, store);
    this.due = cluster.map("due", Due.class);
    this.cursor = cluster.map("scheduler", Instant.class);
  }

  public List<Due> due() {
    return due.values();
  }

  /** Only a Lite that has work is queued, so that an idle one does not use up the interval. */
  @Override
  public void onRefreshed(
      MaintainedTable maintained, Table table, Policy policy, TableHealth health) {
    scheduleErasure(maintained);
    Slot slot = new Slot(maintained.name(), RunType.LITE, Run.Trigger.COMMIT);
    boolean mayHaveWork =
        health.counts().fragments() > 1 || health.counts().files().deleteFiles() > 0;
    Snapshot head = table.currentSnapshot();
    if (!mayHaveWork || head == null || !Eligibility.followsCommits(policy, RunType.LITE)) {
      return;
    }
    long files = health.counts().fragments() + health.counts().files().deleteFiles();
    Optional<Due> waiting = due.get(slot);
    if (waiting.isPresent()) {
      bringForward(waiting.get(), files, policy);
      return;
    }
    long updated = FrozenTable.of(table).metadata().lastUpdatedMillis();
    Planned planned = new Planned(updated, head.snapshotId(), maintained.settings().hashCode());
    if (planned.equals(idle.getIfPresent(maintained.id()))
        || store.runs().active(maintained.id()).isPresent()
        || isBackingOff(maintained.id(), RunType.LITE)) {
      return;
    }
    Instant now = clock.instant();
    Optional<Run> last = store.runs().latest(maintained.id(), Run.Trigger.COMMIT);
    if (last.filter(run -> failedRecently(run, now)).isPresent()) {
      return;
    }
    OptionalLong gain = gainOfLite(maintained.id(), table, policy);
    if (gain.isPresent()) {
      Instant notBefore =
          last.map(run -> run.createdAt().plus(policy.get(PolicyKeys.LITE_MIN_INTERVAL)))
              .orElse(now);
      // The files that this Lite would leave do not count, or it would run without pause.
      Due work =
          new Due(
              slot,
              notBefore,
              files - gain.getAsLong() + policy.get(PolicyKeys.LITE_MAX_FILES),
              last.map(Run::createdAt).orElse(null));
      due.putIfAbsent(slot, work);
      bringForward(work, files, policy);
    } else if (isPastMinAge(head, policy, now)) {
      idle.put(maintained.id(), planned);
    }
  }

  /** The end of a run refreshes its table, which brings the time of the next. */
  private void scheduleErasure(MaintainedTable table) {
    if (!table.settings().containsKey(PolicyKeys.ERASE_WITHIN.name())) {
      return;
    }
    Slot slot = new Slot(table.name(), RunType.ERASE, Run.Trigger.DEADLINE);
    statuses
        .status(table.name())
        .flatMap(TableStatus::erasure)
        .map(ErasureStatus::nextRun)
        .ifPresentOrElse(
            time ->
                due.update(
                    slot,
                    known ->
                        known
                            .filter(old -> isRipe(old) && !time.isAfter(clock.instant()))
                            .or(() -> Optional.of(new Due(slot, time)))),
            () -> due.remove(slot));
  }

  /** Such work keeps its place among what waits for the table. */
  private boolean isRipe(Due work) {
    return !work.notBefore().isAfter(clock.instant());
  }

  private void bringForward(Due work, long files, Policy policy) {
    Duration saved = policy.get(PolicyKeys.LITE_MIN_INTERVAL).minus(SHORTEST_INTERVAL);
    if (work.earlyAt() != null && files >= work.earlyAt() && !saved.isNegative()) {
      // Never into the past, where it would pass work that has waited longer.
      Instant soonest = Collections.max(List.of(work.notBefore().minus(saved), clock.instant()));
      Due sooner =
          new Due(
              work.slot(),
              Collections.min(List.of(soonest, work.notBefore())),
              null,
              work.intervalStart());
      due.update(work.slot(), known -> known.map(old -> old.equals(work) ? sooner : old));
    }
  }

  /** A scheduled run that a window or a budget has cut short goes on when they let it. */
  public void onRunEnded(Run run) {
    if (run.trigger() == Run.Trigger.SCHEDULE && BudgetLimiter.wasCutShort(run)) {
      Slot slot = new Slot(run.name(), run.type(), run.trigger());
      // A firing is known by its time, which must be none of the schedule's.
      due.putIfAbsent(slot, new Due(slot, clock.instant().minusNanos(1)));
    }
  }

  /** The leader's turn. */
  public void tick() {
    Instant now = clock.instant();
    readSchedules(now.truncatedTo(ChronoUnit.MINUTES));
    if (scans.allowsScan()) {
      List<Due> all = due.values();
      Map<TableName, List<Due>> ripe =
          all.stream()
              .filter(work -> isReady(work, now))
              .collect(groupingBy(work -> work.slot().table()));
      List<Pause> pauses = ripe.isEmpty() ? List.of() : store.pauses().all();
      // The best first, since an idle worker takes a run as soon as it is queued.
      ripe.entrySet().stream()
          .flatMap(table -> chooseRun(table.getKey(), table.getValue(), pauses, now).stream())
          .sorted(Comparator.comparing(Choice::turn))
          .forEach(this::start);
      scans.recordScan(all.size());
    }
  }

  private boolean isBackingOff(TableId table, RunType type) {
    return !eligibility.backoffs(table, type).isEmpty();
  }

  /** Until then, time alone can give Lite work. */
  private static boolean isPastMinAge(Snapshot head, Policy policy, Instant now) {
    Duration minAge = policy.get(PolicyKeys.minAge(RunType.LITE));
    return minAge.isZero()
        || Instant.ofEpochMilli(head.timestampMillis()).plus(minAge).isBefore(now);
  }

  /** Its work is still there, so with a short interval it would be tried again without pause. */
  private static boolean failedRecently(Run run, Instant now) {
    return (run.status() == Run.Status.FAILED || run.status() == Run.Status.CANCELLED)
        && now.isBefore(requireNonNull(run.endedAt()).plus(AFTER_FAILURE));
  }

  /** How many files it would save. Empty if it has no work. */
  private OptionalLong gainOfLite(TableId id, Table table, Policy policy) {
    try {
      JobRequest request = new JobRequests(store).automatic(id, RunType.LITE, policy);
      JobPlan plan = jobs.planCompaction(table, request, clock);
      return plan.hasWork()
          ? OptionalLong.of(plan.partitions().stream().mapToLong(Preview.PartitionWork::gain).sum())
          : OptionalLong.empty();
    } catch (RunInterruptedException e) {
      // That is no fault of the table's, and the next refresh asks again.
      throw e;
    } catch (RuntimeException e) {
      // The run will meet the same fault, and record it where an admin looks.
      return OptionalLong.of(0);
    }
  }

  private boolean isReady(Due work, Instant now) {
    return !work.notBefore().isAfter(now)
        || (work.intervalStart() != null
            && statuses
                .maintained(work.slot().table())
                .map(table -> !work.startsAt(table.policy()).isAfter(now))
                .orElse(true));
  }

  private void readSchedules(Instant minute) {
    Instant last = cursor.get(CURSOR).orElse(null);
    if (last != null && !minute.isAfter(last)) {
      return;
    }
    if (last != null) {
      // Tables share a few policies, and a cron expression is slow to evaluate.
      Map<Map<String, String>, Map<RunType, Instant>> byPolicy = new HashMap<>();
      for (MaintainedTable table : statuses.maintained()) {
        byPolicy
            .computeIfAbsent(table.settings(), key -> scheduled(table.policy(), last, minute))
            .forEach(
                (type, time) -> {
                  Slot slot = new Slot(table.name(), type, Run.Trigger.SCHEDULE);
                  due.putIfAbsent(slot, new Due(slot, time));
                });
      }
    }
    cursor.put(CURSOR, minute);
  }

  /** For each type that fell due, the schedule's own last time, on which all leaders agree. */
  private static Map<RunType, Instant> scheduled(Policy policy, Instant after, Instant until) {
    Map<RunType, Instant> times = new HashMap<>();
    for (RunType type : JobRegistry.scheduledTypes()) {
      if (Eligibility.isEnabled(policy, type)) {
        Function<Instant, Optional<Instant>> next =
            time -> Eligibility.nextScheduled(policy, type, time);
        Stream.iterate(next.apply(after), Optional::isPresent, time -> time.flatMap(next))
            .map(Optional::orElseThrow)
            .takeWhile(time -> !time.isAfter(until))
            .forEach(time -> times.put(type, time));
      }
    }
    return times;
  }

  private Optional<Choice> chooseRun(
      TableName name, List<Due> wanted, List<Pause> pauses, Instant now) {
    MaintainedTable table = statuses.maintained(name).orElse(null);
    if (table == null || statuses.duplicateProblem(table.id()).isPresent()) {
      wanted.stream().map(Due::slot).forEach(due::remove);
      return Optional.empty();
    }
    List<Due> ripe = new ArrayList<>();
    for (Due work : wanted) {
      Optional<Blocker> block = eligibility.dueWorkBlocker(table, work.slot().type(), pauses);
      if (block.isEmpty()) {
        ripe.add(work);
      } else if (!block.get().rule().defers()) {
        due.remove(work.slot());
      }
    }
    if (ripe.isEmpty() || store.runs().active(table.id()).isPresent()) {
      return Optional.empty();
    }
    List<Slot> slots = ripe.stream().map(Due::slot).toList();
    List<Slot> refused =
        slots.stream().filter(slot -> isBackingOff(table.id(), slot.type())).toList();
    if (!refused.isEmpty()) {
      // The others have their turn at the next tick.
      refused.forEach(due::remove);
      return Optional.empty();
    }
    // The longest wait goes first, so that a stream of Lites cannot starve cleanup.
    Comparator<Due> byWait =
        Comparator.comparing(Due::notBefore)
            .thenComparing(work -> work.slot().type(), JobRegistry.ORDER);
    Slot oldest = Collections.min(ripe, byWait).slot();
    // The highest compaction does the work of the lower ones.
    List<Slot> compactions =
        slots.stream()
            .filter(slot -> oldest.type().isCompaction() && slot.type().isCompaction())
            .toList();
    Slot first =
        compactions.stream()
            .max(Comparator.comparing(Slot::type, JobRegistry.ORDER).thenComparing(Slot::trigger))
            .orElse(oldest);
    Instant turn = priority.priorityTime(name, table.id(), first.type(), now);
    return Optional.of(new Choice(table.id(), ripe.get(slots.indexOf(first)), compactions, turn));
  }

  private void start(Choice choice) {
    Slot first = choice.work().slot();
    try {
      if (first.trigger() != Run.Trigger.SCHEDULE) {
        queue.submit(first.table(), choice.table(), first.type(), first.trigger(), Map.of());
      } else if (!queue.submitScheduled(
          first.table(), choice.table(), first.type(), choice.work().notBefore())) {
        // That run is over, and may not have seen what the others fell due for.
        due.remove(first);
        return;
      }
      // The chosen one goes last, so that a leader who takes over midway chooses the same.
      choice.covered().stream().filter(slot -> !slot.equals(first)).forEach(due::remove);
      due.remove(first);
    } catch (RunInProgressException e) {
      // A person was quicker, and this stays due.
    }
  }
}
