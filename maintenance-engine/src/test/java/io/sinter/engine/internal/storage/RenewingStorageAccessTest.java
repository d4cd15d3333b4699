package io.sinter.engine.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class RenewingStorageAccessTest {
  private final ManualClock clock = new ManualClock(Instant.parse("2026-01-01T00:00:00Z"));
  private final StorageAccess first = lasting(Duration.ofSeconds(20));
  private Supplier<StorageAccess> catalog = () -> lasting(Duration.ofSeconds(20));
  private int loads;
  private final RenewingStorageAccess access =
      new RenewingStorageAccess(
          first,
          () -> {
            loads++;
            return catalog.get();
          },
          clock);

  @Test
  void credentialsAreRenewedAtHalfTheirLife() {
    for (int second = 0; second <= 90; second++) {
      assertThat(access.current().expiry().orElseThrow()).isAfter(clock.instant().plusSeconds(10));
      clock.advance(Duration.ofSeconds(1));
    }

    assertThat(loads).isEqualTo(9);
  }

  @Test
  void oldCredentialsServeWhileTheCatalogIsDown() {
    Supplier<StorageAccess> working = catalog;
    catalog =
        () -> {
          throw new IllegalStateException("down");
        };
    clock.advance(Duration.ofSeconds(10));
    assertThat(access.current()).isEqualTo(first);

    catalog = working;
    clock.advance(Duration.ofSeconds(5));
    assertThat(access.current()).isNotEqualTo(first);
  }

  @Test
  void manyDenialsCostOneLoad() {
    clock.advance(Duration.ofSeconds(1));
    StorageAccess second = access.renewAfterDenial(first);
    assertThat(second).isNotEqualTo(first);
    assertThat(access.renewAfterDenial(second)).isEqualTo(second);

    clock.advance(Duration.ofSeconds(2));
    assertThat(access.renewAfterDenial(first)).isEqualTo(second);
    assertThat(loads).isOne();
  }

  private StorageAccess lasting(Duration life) {
    return new StorageAccess(
        Map.of(StorageAccess.EXPIRY, String.valueOf(clock.instant().plus(life).toEpochMilli())),
        List.of());
  }
}
