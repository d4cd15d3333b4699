package io.sinter.cli.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.cluster.member.PeriodicTasks;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LivenessTest {
  private final Queue<Runnable> eventLoop = new ArrayDeque<>();
  private final Liveness liveness = new Liveness(List.<Executor>of(eventLoop::add), List.of());

  @Test
  void slowEventLoopIsAliveAndAStuckOneIsNotUntilItMoves() {
    for (int round = 0; round < 3; round++) {
      ping(Liveness.MAX_UNANSWERED);
      assertThat(liveness.problem()).isEmpty();
      eventLoop.remove().run();
    }

    ping(Liveness.MAX_UNANSWERED + 1);
    assertThat(liveness.problem()).get().asString().contains("stuck");
    eventLoop.remove().run();
    assertThat(liveness.problem()).isEmpty();
  }

  @Test
  void deadEventLoopIsSeenAtOnce() {
    ExecutorService dead = Executors.newSingleThreadExecutor();
    dead.shutdown();
    Liveness watching = new Liveness(List.of(dead), List.of());

    watching.pingEventLoops();

    assertThat(watching.problem()).get().asString().contains("died");
  }

  @Test
  void taskThatOutlivesAnErrorIsAliveAndOneThatDiesOfItIsNot() {
    PeriodicTasks tasks = new PeriodicTasks();
    Liveness watching = new Liveness(List.of(), List.of(tasks::problem));
    try (tasks) {
      AtomicInteger turns = new AtomicInteger();
      tasks.repeat(
          Duration.ofMillis(1),
          "poll the catalogs",
          () -> {
            turns.incrementAndGet();
            throw new OutOfMemoryError();
          });
      await().until(() -> turns.get() > 2);
      assertThat(watching.problem()).isEmpty();

      tasks.repeat(
          Duration.ofMillis(1),
          "schedule runs",
          () -> {
            throw new NoMemoryForTheMessage();
          });
      assertThat(await().until(watching::problem, Optional::isPresent).orElseThrow())
          .contains("schedule runs");
    }
    assertThat(watching.problem()).isEmpty();
  }

  private void ping(int times) {
    for (int turn = 0; turn < times; turn++) {
      liveness.pingEventLoops();
    }
  }

  private static final class NoMemoryForTheMessage extends OutOfMemoryError {
    @Override
    public String getMessage() {
      throw new OutOfMemoryError();
    }
  }
}
