package io.sinter.cluster.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.testing.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class BackgroundWorkTest {
  private final ManualClock clock = new ManualClock(Instant.EPOCH);
  private final BackgroundWork<String, String> work =
      new BackgroundWork<>("test", clock, Duration.ofMillis(1));
  private final CompletableFuture<String> result = new CompletableFuture<>();
  private final List<RunProgress> started = new CopyOnWriteArrayList<>();

  @Test
  void workOutlastsAnyNumberOfRequestsAndIsDoneOnce() {
    await().until(() -> ask().bytes() == 7);
    for (int request = 0; request < 100; request++) {
      clock.advance(Duration.ofSeconds(50));
      assertThat(ask().result()).isNull();
      started.get(0).checkpoint();
    }
    result.complete("done");

    await().until(() -> "done".equals(ask().result()));
    assertThat(started).hasSize(1);
  }

  @Test
  void workThatNobodyAsksForIsStopped() {
    await().until(() -> ask().bytes() == 7);
    clock.advance(Duration.ofMinutes(2));

    assertThatThrownBy(started.get(0)::checkpoint).isInstanceOf(CancellationException.class);
    result.complete("done");
    await().until(() -> "done".equals(ask().result()));
    assertThat(started).hasSize(2);
  }

  private BackgroundWork.State<String> ask() {
    return work.await(
        "key",
        progress -> {
          started.add(progress);
          progress.addFinished(1, 7);
          return result.join();
        });
  }
}
