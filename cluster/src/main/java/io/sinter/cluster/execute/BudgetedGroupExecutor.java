package io.sinter.cluster.execute;

import io.sinter.cluster.schedule.Blocker;
import io.sinter.cluster.schedule.BudgetLimiter;
import io.sinter.cluster.store.CostCounters;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunInterruptedException;
import io.sinter.cluster.store.StoreException;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.internal.plan.GroupBatch;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.publish.GroupExecutor;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.rewrite.Checkpoint;
import io.sinter.engine.internal.rewrite.StagedWork;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a run's groups begin while its window is open and its budgets last. The others stay undone,
 * and the run publishes what it has.
 */
final class BudgetedGroupExecutor implements GroupExecutor {
  private final GroupExecutor executor;
  private final BudgetLimiter budgets;
  private final CostCounters costs;
  private final Run run;
  private final Policy policy;
  private final RunProgress progress;
  private final AtomicReference<@Nullable Blocker> putOff = new AtomicReference<>();
  private final AtomicLong groupsPutOff = new AtomicLong();

  /** By the label of each divided sort, whose parts are of use only together. */
  private final Map<String, Boolean> admittedSorts = new ConcurrentHashMap<>();

  BudgetedGroupExecutor(
      RunContext context, BudgetLimiter budgets, CostCounters costs, Run run, Policy policy) {
    this.executor = context.executor();
    this.progress = context.progress();
    this.budgets = budgets;
    this.costs = costs;
    this.run = run;
    this.policy = policy;
  }

  @Override
  public List<StagedWork> execute(
      TableVersion version,
      GroupBatch batch,
      Supplier<List<StagedWork>> here,
      Checkpoint checkpoint) {
    checkpoint.run();
    GroupBatch rewrites = batch.rewrites();
    BooleanSupplier decide =
        () -> !run.type().isCompaction() || rewrites.groups().isEmpty() || admitOrCount(rewrites);
    if (!batch
        .part()
        .map(part -> admittedSorts.computeIfAbsent(part.label(), label -> decide.getAsBoolean()))
        .orElseGet(decide::getAsBoolean)) {
      return List.of();
    }
    return executor.execute(
        version, batch, () -> costs.measure(batch, checkpoint, here), checkpoint);
  }

  @Override
  public int workers() {
    return executor.workers();
  }

  /** The engine takes a group that gave nothing for one that was not worth doing. */
  Outcome withDeferredWork(Outcome outcome) {
    Blocker block = putOff.get();
    return block == null
        ? outcome
        : (outcome.status() == Outcome.Status.SKIPPED ? block.asSkipped() : outcome)
            .withCounts(Map.of(BudgetLimiter.GROUPS_PUT_OFF, groupsPutOff.get()));
  }

  private boolean admitOrCount(GroupBatch batch) {
    boolean admitted = admits(batch);
    groupsPutOff.addAndGet(admitted ? 0 : batch.groups().size());
    return admitted;
  }

  private boolean admits(GroupBatch batch) {
    if (putOff.get() != null) {
      return false;
    }
    Optional<Blocker> hold;
    try {
      hold = budgets.charge(run, policy, batch.bytes());
    } catch (StoreException e) {
      throw RunInterruptedException.storeUnavailable(e);
    }
    if (hold.isPresent() && putOff.compareAndSet(null, hold.get())) {
      progress.log("The remaining groups are deferred. " + hold.get().reason());
    }
    return hold.isEmpty();
  }
}
