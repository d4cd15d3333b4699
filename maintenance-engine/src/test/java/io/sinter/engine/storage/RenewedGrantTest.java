package io.sinter.engine.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class RenewedGrantTest {
  private final ManualClock clock = new ManualClock(Instant.parse("2026-01-01T00:00:00Z"));
  private final Grant first = lasting(Duration.ofSeconds(20));
  private Supplier<Grant> catalog = () -> lasting(Duration.ofSeconds(20));
  private int loads;
  private final RenewedGrant grants =
      new RenewedGrant(
          first,
          () -> {
            loads++;
            return catalog.get();
          },
          clock);

  @Test
  void credentialsAreRenewedAtHalfTheirLife() {
    for (int second = 0; second <= 90; second++) {
      assertThat(grants.current().expiry().orElseThrow()).isAfter(clock.instant().plusSeconds(10));
      clock.advance(Duration.ofSeconds(1));
    }

    assertThat(loads).isEqualTo(9);
  }

  @Test
  void oldCredentialsServeWhileTheCatalogIsDown() {
    Supplier<Grant> working = catalog;
    catalog =
        () -> {
          throw new IllegalStateException("down");
        };
    clock.advance(Duration.ofSeconds(10));
    assertThat(grants.current()).isEqualTo(first);

    catalog = working;
    clock.advance(Duration.ofSeconds(5));
    assertThat(grants.current()).isNotEqualTo(first);
  }

  @Test
  void manyDenialsCostOneLoad() {
    clock.advance(Duration.ofSeconds(1));
    Grant second = grants.after(first);
    assertThat(second).isNotEqualTo(first);
    assertThat(grants.after(second)).isEqualTo(second);

    clock.advance(Duration.ofSeconds(2));
    assertThat(grants.after(first)).isEqualTo(second);
    assertThat(loads).isOne();
  }

  private Grant lasting(Duration life) {
    return new Grant(
        Map.of(Grant.EXPIRY, String.valueOf(clock.instant().plus(life).toEpochMilli())), List.of());
  }
}
