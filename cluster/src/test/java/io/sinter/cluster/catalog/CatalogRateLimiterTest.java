package io.sinter.cluster.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.internal.storage.CatalogAnswer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.ErrorHandler;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.junit.jupiter.api.Test;

class CatalogRateLimiterTest {
  private final SkippedTime time = new SkippedTime();
  private final CatalogRateLimiter limiter = new CatalogRateLimiter(1000, time);
  private final AtomicInteger attempts = new AtomicInteger();

  @Test
  void pausesDoubleAndTheRateHalvesUntilItGivesUp() {

    assertThatThrownBy(() -> limiter.call(() -> answer(Integer.MAX_VALUE, 429)))
        .matches(failure -> CatalogAnswer.of(failure) == CatalogAnswer.THROTTLED);

    assertThat(attempts).hasValue(5);
    assertThat(time.elapsed()).isEqualTo(Duration.ofSeconds(1 + 2 + 4 + 8));
    assertThat(limiter.rate()).isEqualTo(1000.0 / 32);
    assertThat(limiter.isBackingOff()).isTrue();
  }

  @Test
  void answersBringTheRateBack() {
    assertThat(limiter.call(() -> answer(1, 429))).isEqualTo("yes");
    assertThat(limiter.rate()).isLessThan(501);
    assertThat(limiter.isBackingOff()).isFalse();

    IntStream.range(0, 30_000).forEach(request -> limiter.retryWhenThrottled(() -> "yes"));

    assertThat(limiter.rate()).isEqualTo(1000);
  }

  @Test
  void requestsRefusedTogetherCountOnce() {
    limiter.call(
        () -> {
          if (attempts.get() > 0) {
            return "yes";
          }
          limiter.call(() -> answer(1, 429));
          return answer(3, 429);
        });

    assertThat(limiter.pauses()).isEqualTo(1);
  }

  @Test
  void otherFailuresAreNotTriedAgain() {
    assertThatThrownBy(() -> limiter.call(() -> answer(1, 500)))
        .hasMessageContaining("Server error");

    assertThat(attempts).hasValue(1);
    assertThat(limiter.rate()).isEqualTo(1000);
  }

  @Test
  void failureThatOnlyQuotesA429IsNotTriedAgain() {
    assertThatThrownBy(
            () ->
                limiter.call(
                    () -> {
                      attempts.incrementAndGet();
                      throw new RESTException("Unable to process (code: 429, type: Busy): No.");
                    }))
        .isInstanceOf(RESTException.class);

    assertThat(attempts).hasValue(1);
    assertThat(limiter.pauses()).isZero();
  }

  /** Fails as Sinter's client does, so many times. */
  private String answer(int failures, int status) {
    if (attempts.incrementAndGet() <= failures) {
      new StatusErrorHandler((ErrorHandler) ErrorHandlers.tableErrorHandler(), true)
          .accept(ErrorResponse.builder().responseCode(status).withMessage("No.").build());
    }
    return "yes";
  }
}
