package io.sinter.engine.internal.publish;

import io.sinter.engine.internal.rewrite.FileOwnership;
import java.time.Clock;
import java.util.concurrent.Executor;

/**
 * What a run needs from whoever hosts it.
 *
 * @param groupThreads the threads on which the groups of a compaction are done, or waited for
 */
public record RunContext(
    RunJournal journal,
    CommitGate gate,
    RunProgress progress,
    Executor groupThreads,
    Clock clock,
    GroupExecutor executor,
    FileOwnership ownership) {

  /** For a run that does all its groups in this process. */
  public RunContext(
      RunJournal journal, CommitGate gate, RunProgress progress, Executor groups, Clock clock) {
    this(journal, gate, progress, groups, clock, GroupExecutor.HERE, FileOwnership.ALL_OWN);
  }

  /** For a run on the calling thread, with no server and no store. */
  public static RunContext standalone() {
    return new RunContext(
        new MemoryRunJournal(),
        CommitGate.NONE,
        RunProgress.SILENT,
        Runnable::run,
        Clock.systemUTC());
  }

  public RunContext withJournal(RunJournal other) {
    return new RunContext(other, gate, progress, groupThreads, clock, executor, ownership);
  }

  public RunContext withGate(CommitGate other) {
    return new RunContext(journal, other, progress, groupThreads, clock, executor, ownership);
  }

  public RunContext withProgress(RunProgress other) {
    return new RunContext(journal, gate, other, groupThreads, clock, executor, ownership);
  }

  public RunContext withExecutor(GroupExecutor other, Executor threads) {
    return new RunContext(journal, gate, progress, threads, clock, other, ownership);
  }

  public RunContext withOwnership(FileOwnership other) {
    return new RunContext(journal, gate, progress, groupThreads, clock, executor, other);
  }
}
