package io.sinter.cli.server;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether this process is broken in a way that only a restart mends. A long queue, a slow catalog
 * or a failed run is no such thing.
 */
final class Liveness {
  /**
   * Counted in turns of {@link #pingEventLoops} and not in time, so that a process that stood still
   * as a whole, for the garbage collector or for lack of CPU, is not taken for a stuck one.
   */
  static final int MAX_UNANSWERED = 60;

  private static final Logger LOG = LoggerFactory.getLogger(Liveness.class);

  private record EventLoop(Executor thread, AtomicInteger unanswered) {}

  private final List<EventLoop> eventLoops;
  private final List<Supplier<Optional<String>>> checks;
  private volatile boolean eventLoopDied;
  private @Nullable String logged;

  /** Each check gives its problem, and waits for nothing. */
  Liveness(List<? extends Executor> eventLoops, List<Supplier<Optional<String>>> checks) {
    this.eventLoops =
        eventLoops.stream().map(loop -> new EventLoop(loop, new AtomicInteger())).toList();
    this.checks = checks;
  }

  /** To be called once a second. */
  void pingEventLoops() {
    for (EventLoop loop : eventLoops) {
      try {
        if (loop.unanswered().getAndIncrement() == 0) {
          loop.thread().execute(() -> loop.unanswered().set(0));
        }
      } catch (RejectedExecutionException e) {
        eventLoopDied = true;
      }
    }
    // The probe's own event loop may be the one that is stuck.
    Optional<String> unused = problem();
  }

  synchronized Optional<String> problem() {
    Optional<String> problem =
        eventLoopProblem()
            .or(() -> checks.stream().flatMap(check -> check.get().stream()).findFirst());
    if (problem.isPresent() && !problem.get().equals(logged)) {
      LOG.error("This node is broken, and needs a restart. {}", problem.get());
    }
    logged = problem.orElse(null);
    return problem;
  }

  private Optional<String> eventLoopProblem() {
    if (eventLoopDied) {
      return Optional.of("A thread that serves the ports has died.");
    }
    return eventLoops.stream().anyMatch(loop -> loop.unanswered().get() > MAX_UNANSWERED)
        ? Optional.of("A thread that serves the ports has been stuck for over a minute.")
        : Optional.empty();
  }
}
