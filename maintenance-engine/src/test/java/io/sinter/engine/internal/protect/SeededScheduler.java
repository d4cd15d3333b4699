package io.sinter.engine.internal.protect;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;

/** Runs actors one at a time, and hands over between them where a seed says. */
final class SeededScheduler {
  private final Random random;
  private final Runnable afterStep;
  private final List<Semaphore> ready = new ArrayList<>();
  private final Semaphore returned = new Semaphore(0);
  private static final ThreadLocal<Semaphore> OWN = new ThreadLocal<>();
  private volatile Throwable failure;

  SeededScheduler(Random random, Runnable afterStep) {
    this.random = random;
    this.afterStep = afterStep;
  }

  /** Adds an actor, before the run or from another actor. */
  void add(Runnable actor) {
    Semaphore turn = new Semaphore(0);
    ready.add(turn);
    Thread thread =
        new Thread(
            () -> {
              OWN.set(turn);
              turn.acquireUninterruptibly();
              try {
                actor.run();
              } catch (RuntimeException | Error e) {
                failure = e;
              }
              ready.remove(turn);
              returned.release();
            });
    thread.setDaemon(true);
    thread.start();
  }

  /** Lets others run. Outside an actor it does nothing. */
  void pause() {
    Semaphore turn = OWN.get();
    if (turn != null) {
      returned.release();
      turn.acquireUninterruptibly();
    }
  }

  /** As {@link #pause}, for something that may take long. */
  void linger() {
    for (int steps = 1 + random.nextInt(6); steps > 0; steps--) {
      pause();
    }
  }

  /** Until all actors have ended, or one has failed. */
  void run() {
    Semaphore next = null;
    while (!ready.isEmpty()) {
      // Long stretches let statements finish undisturbed, and short ones cut into them.
      if (!ready.contains(next) || random.nextInt(4) == 0) {
        next = ready.get(random.nextInt(ready.size()));
      }
      next.release();
      returned.acquireUninterruptibly();
      if (failure != null) {
        throw new AssertionError(failure.toString(), failure);
      }
      afterStep.run();
    }
  }
}
