package io.sinter.cluster.run;

import io.sinter.cluster.store.Effort;
import io.sinter.cluster.store.Interruption;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.StoreException;
import io.sinter.engine.Outcome;
import io.sinter.engine.plan.Group;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.publish.Crew;
import io.sinter.engine.publish.Progress;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.rewrite.Staged;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a run's groups begin while its window is open and its budgets last. The others stay undone,
 * and the run publishes what it has.
 */
final class RationedCrew implements Crew {
  private final Crew crew;
  private final Rationing rationing;
  private final Effort effort;
  private final Run run;
  private final Policy policy;
  private final Progress progress;
  private final AtomicReference<@Nullable Block> putOff = new AtomicReference<>();
  private final AtomicLong groupsPutOff = new AtomicLong();

  RationedCrew(Surroundings around, Rationing rationing, Effort effort, Run run, Policy policy) {
    this.crew = around.crew();
    this.progress = around.progress();
    this.rationing = rationing;
    this.effort = effort;
    this.run = run;
    this.policy = policy;
  }

  @Override
  public Optional<Staged> stage(
      Basis basis, Group group, Supplier<Optional<Staged>> here, Runnable checkpoint) {
    checkpoint.run();
    if (run.type().isCompaction() && group.rewrites() && !admits(group)) {
      groupsPutOff.incrementAndGet();
      return Optional.empty();
    }
    return crew.stage(basis, group, () -> effort.stage(group, checkpoint, here), checkpoint);
  }

  /** The engine takes a group that gave nothing for one that was not worth doing. */
  Outcome withWhatWasPutOff(Outcome outcome) {
    Block block = putOff.get();
    return block == null
        ? outcome
        : (outcome.status() == Outcome.Status.SKIPPED ? block.skip() : outcome)
            .withCounts(Map.of(Rationing.GROUPS_PUT_OFF, groupsPutOff.get()));
  }

  private boolean admits(Group group) {
    if (putOff.get() != null) {
      return false;
    }
    Optional<Block> hold;
    try {
      hold = rationing.charge(run, policy, group.bytes());
    } catch (StoreException e) {
      throw Interruption.byStore(e);
    }
    if (hold.isPresent() && putOff.compareAndSet(null, hold.get())) {
      progress.log("The remaining groups are deferred. " + hold.get().reason());
    }
    return hold.isEmpty();
  }
}
