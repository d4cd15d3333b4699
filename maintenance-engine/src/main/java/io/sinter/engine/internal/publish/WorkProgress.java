package io.sinter.engine.internal.publish;

import io.sinter.engine.internal.rewrite.Checkpoint;
import java.util.concurrent.atomic.DoubleAccumulator;

/** Counts the bytes of some planned work as done while it goes on, and each of them once. */
public final class WorkProgress {
  /** What has been written must still be closed and verified. */
  private static final double MOST_BEFORE_THE_END = 0.99;

  private final RunProgress run;
  private final long bytes;
  private long counted;
  private boolean finished;

  public WorkProgress(RunProgress run, long bytes) {
    this.run = run;
    this.bytes = bytes;
  }

  /** The checkpoint of the whole work. */
  public Checkpoint checkpoint() {
    return ofPart(1, run::checkpoint);
  }

  /** The checkpoint of one of so many equal parts. */
  public Checkpoint ofPart(int parts, Runnable stop) {
    DoubleAccumulator furthest = new DoubleAccumulator(Math::max, 0);
    return Checkpoint.of(stop, share -> advance(furthest, share, bytes / parts));
  }

  public synchronized void finish(int groups) {
    finished = true;
    run.addFinished(groups, bytes - counted);
  }

  private synchronized void advance(DoubleAccumulator furthest, double share, long partBytes) {
    long before = (long) (furthest.get() * partBytes);
    furthest.accumulate(Math.min(share, MOST_BEFORE_THE_END));
    long more = (long) (furthest.get() * partBytes) - before;
    if (more > 0 && !finished) {
      counted += more;
      run.addFinished(0, more);
    }
  }
}
