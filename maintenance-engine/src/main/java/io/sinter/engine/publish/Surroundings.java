package io.sinter.engine.publish;

import java.time.Clock;
import java.util.concurrent.Executor;

/**
 * What a run needs from whoever hosts it.
 *
 * @param groups where the groups of a compaction are done
 */
public record Surroundings(
    Journal journal, Gate gate, Progress progress, Executor groups, Clock clock) {
  /** For a run on the calling thread, with no server and no store. */
  public static Surroundings alone() {
    return new Surroundings(
        new MemoryJournal(), Gate.NONE, Progress.SILENT, Runnable::run, Clock.systemUTC());
  }

  public Surroundings with(Journal other) {
    return new Surroundings(other, gate, progress, groups, clock);
  }

  public Surroundings withGate(Gate other) {
    return new Surroundings(journal, other, progress, groups, clock);
  }

  public Surroundings withProgress(Progress other) {
    return new Surroundings(journal, gate, other, groups, clock);
  }
}
