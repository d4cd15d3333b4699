package io.sinter.cluster.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.storage.CatalogAnswer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.ErrorHandler;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.junit.jupiter.api.Test;

class PaceTest {
  private final SkippedTime time = new SkippedTime();
  private final Pace pace = new Pace(1000, time);
  private final AtomicInteger attempts = new AtomicInteger();

  @Test
  void pausesDoubleAndTheRateHalvesUntilItGivesUp() {

    assertThatThrownBy(() -> pace.call(() -> answer(Integer.MAX_VALUE, 429)))
        .matches(failure -> CatalogAnswer.of(failure) == CatalogAnswer.THROTTLED);

    assertThat(attempts).hasValue(5);
    assertThat(time.elapsed()).isEqualTo(Duration.ofSeconds(1 + 2 + 4 + 8));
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

  @Test
  void failureThatOnlyQuotesA429IsNotTriedAgain() {
    assertThatThrownBy(
            () ->
                pace.call(
                    () -> {
                      attempts.incrementAndGet();
                      throw new RESTException("Unable to process (code: 429, type: Busy): No.");
                    }))
        .isInstanceOf(RESTException.class);

    assertThat(attempts).hasValue(1);
    assertThat(pace.pauses()).isZero();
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
