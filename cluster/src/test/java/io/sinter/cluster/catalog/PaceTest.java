package io.sinter.cluster.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.junit.jupiter.api.Test;

class PaceTest {
  private final Pace pace = new Pace(1000, Duration.ofMillis(20));
  private final AtomicInteger attempts = new AtomicInteger();

  @Test
  void pausesDoubleAndTheRateHalvesUntilItGivesUp() {
    long start = System.nanoTime();

    assertThatThrownBy(() -> pace.call(() -> answer(Integer.MAX_VALUE, 429)))
        .matches(Pace::isRefusal);

    assertThat(attempts).hasValue(5);
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThan(Duration.ofMillis(20 + 40 + 80 + 160));
    assertThat(pace.rate()).isEqualTo(1000.0 / 32);
    assertThat(pace.isBackingOff()).isTrue();
  }

  @Test
  void answersBringTheRateBack() {
    assertThat(pace.call(() -> answer(1, 429))).isEqualTo("yes");
    assertThat(pace.rate()).isLessThan(501);
    assertThat(pace.isBackingOff()).isFalse();

    IntStream.range(0, 30_000).forEach(request -> pace.persist(() -> "yes"));

    assertThat(pace.rate()).isEqualTo(1000);
  }

  @Test
  void requestsRefusedTogetherCountOnce() {
    pace.call(
        () -> {
          if (attempts.get() > 0) {
            return "yes";
          }
          pace.call(() -> answer(1, 429));
          return answer(3, 429);
        });

    assertThat(pace.pauses()).isEqualTo(1);
  }

  @Test
  void otherFailuresAreNotTriedAgain() {
    assertThatThrownBy(() -> pace.call(() -> answer(1, 500))).hasMessageContaining("Server error");

    assertThat(attempts).hasValue(1);
    assertThat(pace.rate()).isEqualTo(1000);
  }

  /** Fails as Iceberg's client does, so many times. */
  private String answer(int failures, int status) {
    if (attempts.incrementAndGet() <= failures) {
      ErrorHandlers.tableErrorHandler()
          .accept(ErrorResponse.builder().responseCode(status).withMessage("No.").build());
    }
    return "yes";
  }
}
