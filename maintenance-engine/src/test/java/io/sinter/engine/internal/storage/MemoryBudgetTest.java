package io.sinter.engine.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  private static final long MEGABYTE = 1 << 20;

  private static final Executor OWN_THREAD = work -> new Thread(work).start();

  private final MemoryBudget budget = new MemoryBudget(4 * MEGABYTE);

  @Test
  void moreThanTheBudgetGetsAllOfIt() {
    try (MemoryBudget.Lease lease = budget.reserve(100 * MEGABYTE, this::giveUp)) {
      assertThat(lease.bytes()).isEqualTo(4 * MEGABYTE);
      assertThatThrownBy(() -> budget.reserve(1, this::giveUp)).hasMessage("it had to wait");
    }
    budget.reserve(4 * MEGABYTE, this::giveUp).close();
  }

  @Test
  void smallRequestsDoNotStarveALargeOne() throws InterruptedException {
    MemoryBudget.Lease first = budget.reserve(2 * MEGABYTE, this::giveUp);
    CountDownLatch waiting = new CountDownLatch(1);
    CompletableFuture<MemoryBudget.Lease> large =
        CompletableFuture.supplyAsync(() -> budget.reserve(3 * MEGABYTE, waiting::countDown));
    waiting.await();

    assertThatThrownBy(() -> budget.reserve(MEGABYTE, this::giveUp)).hasMessage("it had to wait");
    first.close();

    assertThat(large.join().bytes()).isEqualTo(3 * MEGABYTE);
    budget.reserve(MEGABYTE, this::giveUp).close();
  }

  @Test
  void lengthyWorkLendsToBriefWorkAndRestsUntilThatIsDone() throws InterruptedException {
    MemoryBudget.Lease lender = budget.reserveLongRunning(100 * MEGABYTE, this::giveUp);
    CountDownLatch lengthyWaits = new CountDownLatch(1);
    CompletableFuture<MemoryBudget.Lease> lengthy =
        CompletableFuture.supplyAsync(
            () -> budget.reserveLongRunning(100 * MEGABYTE, lengthyWaits::countDown), OWN_THREAD);
    lengthyWaits.await();
    CountDownLatch briefWaits = new CountDownLatch(1);
    CompletableFuture<MemoryBudget.Lease> brief =
        CompletableFuture.supplyAsync(
            () -> budget.reserve(3 * MEGABYTE, briefWaits::countDown), OWN_THREAD);
    briefWaits.await();

    assertThatThrownBy(() -> lender.lend(2 * MEGABYTE, this::giveUp)).hasMessage("it had to wait");
    assertThat(brief.join().bytes()).isEqualTo(2 * MEGABYTE);
    lender.lend(2 * MEGABYTE, this::giveUp);
    lender.close();
    assertThatThrownBy(() -> budget.reserve(1, this::giveUp)).hasMessage("it had to wait");
    assertThat(lengthy).isNotDone();

    brief.join().close();
    lengthy.join().close();
    budget.reserve(4 * MEGABYTE, this::giveUp).close();
  }

  @Test
  void tinyBudgetIsRefused() {
    assertThatThrownBy(() -> new MemoryBudget(1000)).hasMessageContaining("Allow at least 1MB");
  }

  private void giveUp() {
    throw new CancellationException("it had to wait");
  }
}
