package io.sinter.engine.internal.storage;

import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MetadataBudgetTest {
  private static final long MB = 1 << 20;
  private static final Duration EVER = Duration.ofMinutes(1);

  /** A pool of 20 MB, and 40 MB for one table. */
  private final MetadataBudget budget = new MetadataBudget(120 * MB);

  @Test
  void sharesThatAllGrowToTheLimitAllFinishWithinHalfOfTheSetting() {
    AtomicLong held = new AtomicLong();
    AtomicLong peak = new AtomicLong();
    Runnable reader =
        () -> {
          try (MetadataBudget.Share share = budget.newShare()) {
            for (int megabytes = 1; megabytes <= 40; megabytes++) {
              assertThat(share.hold("t", megabytes * MB, EVER)).isTrue();
              peak.accumulateAndGet(held.incrementAndGet(), Math::max);
            }
            held.addAndGet(-40);
          }
        };
    List<CompletableFuture<Void>> readers =
        Stream.generate(() -> CompletableFuture.runAsync(reader, task -> new Thread(task).start()))
            .limit(32)
            .toList();

    readers.forEach(CompletableFuture::join);
    assertThat(peak.get()).isBetween(40L, 60L);
  }

  @Test
  void smallTablePassesLargeOnesThatWait() {
    MetadataBudget.Share largest = budget.newShare();
    assertThat(largest.hold("a", 40 * MB, ZERO)).isTrue();
    assertThat(budget.newShare().hold("b", 15 * MB, ZERO)).isTrue();

    assertThat(budget.newShare().hold("c", 3 * MB, ZERO)).isFalse();
    assertThat(budget.newShare().holdUsual("small", ZERO)).isTrue();
    largest.close();
    assertThat(budget.newShare().hold("c", 30 * MB, ZERO)).isTrue();
  }

  @Test
  void tableThatWasLargeWaitsBeforeItIsLoaded() {
    MetadataBudget.Share first = budget.newShare();
    first.remember("large", 30 * MB);

    assertThat(first.holdUsual("large", ZERO)).isTrue();
    assertThat(budget.newShare().holdUsual("large", ZERO)).isFalse();
    assertThat(first.roomFor("large")).isEqualTo(40 * MB);
    assertThat(first.roomFor("second table of a transaction")).isEqualTo(10 * MB);
  }

  @Test
  void loadThatOutlivesItsCommitTakesNothing() {
    MetadataBudget.Share share = budget.newShare();
    share.close();

    assertThat(share.hold("t", 30 * MB, EVER)).isFalse();
    assertThat(budget.newShare().hold("t", 30 * MB, ZERO)).isTrue();
  }
}
