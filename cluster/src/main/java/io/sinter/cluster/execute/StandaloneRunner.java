package io.sinter.cluster.execute;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.schedule.Jobs;
import io.sinter.cluster.store.PlanFolder;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunStore;
import io.sinter.cluster.store.SavedPlan;
import io.sinter.cluster.store.Store;
import io.sinter.engine.api.RunType;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Runs in a command, with no server. They take no gate, so writers have only Iceberg's ordinary
 * guarantees.
 */
public final class StandaloneRunner {
  private static final String PROCESS =
      "process:" + Optional.ofNullable(System.getenv("HOSTNAME")).orElse("") + ":";

  private final Catalogs catalogs;
  private final Store store;
  private final Jobs jobs;
  private final Clock clock;
  private final TableLocator locator;

  public StandaloneRunner(Catalogs catalogs, Store store, Jobs jobs, Clock clock) {
    this.catalogs = catalogs;
    this.store = store;
    this.jobs = jobs;
    this.clock = clock;
    this.locator = new TableLocator(catalogs, id -> List.of());
  }

  /**
   * Does one run, after clearing up what earlier ones left of the table.
   *
   * @param log told of each line of the run's log
   * @throws RunInProgressException if another process with the same store is at work on the table
   */
  public Run run(
      TableName name,
      RunType type,
      Run.Trigger trigger,
      Map<String, String> settings,
      Consumer<String> log) {
    TableId id = catalogs.idOf(name);
    return run(id, owner -> store.runs().create(name, id, type, trigger, settings, owner), log);
  }

  /**
   * The same for a run that confirms a plan.
   *
   * @throws PlanException if the plan is not for this run
   */
  public Run confirm(TableName name, PlanConfirmation order, Consumer<String> log) {
    TableId id = catalogs.idOf(name);
    store.plans().importFrom(order.plan(), PlanFolder.temporary());
    SavedPlan plan = order.check(store.plans(), name, id, clock.instant());
    return run(id, owner -> store.runs().createConfirmed(name, order.plan(), plan, owner), log);
  }

  /** {@code create} records the run for its owner. */
  private Run run(TableId id, Function<String, Run> create, Consumer<String> log) {
    for (RunStore.Claim claim : store.runs().claims()) {
      if (claim.run().table().equals(id)
          && (isDead(claim.owner()) || claim.leaseUntil().isBefore(clock.instant()))) {
        AbandonedRunRecovery.fail(store, claim.run(), "The process that ran it was stopped.");
      }
    }
    new EndedRunCleaner(store, locator, clock).clean(run -> run.table().equals(id));
    Run run = create.apply(PROCESS + ProcessHandle.current().pid());
    RunHost host =
        new RunHost() {
          @Override
          public void onLogLine(String line) {
            log.accept(line);
          }

          @Override
          public String deletionNotice() {
            return "With no server they are left for a later `sinter orphans --force`. To delete at once, give --delete-delay 0s.";
          }
        };
    Run ended = new RunExecution(run, locator, store, jobs, host, clock).run();
    store.counters().flush();
    return ended;
  }

  /** Whether the owner is a local command that has ended. A wrong yes only stops its run. */
  static boolean isDead(String owner) {
    return owner.startsWith(PROCESS)
        && ProcessHandle.of(Long.parseLong(owner.substring(PROCESS.length()))).isEmpty();
  }
}
