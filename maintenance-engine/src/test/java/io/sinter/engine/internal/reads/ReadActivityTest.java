package io.sinter.engine.internal.reads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ReadActivityTest {
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private ReadActivity reads = ReadActivity.ofLoads(0, now);

  @Test
  void sumsHalveInAWeekAndMeansStay() {
    scan("a", 8, Duration.ZERO);
    reads = reads.plus(ReadActivity.ofLoads(40, now));

    ReadActivity later = reads.decayedTo(now.plus(Duration.ofDays(14)));

    assertThat(later.loads()).isEqualTo(10);
    assertThat(later.all()).isEqualTo(new ReadActivity.Sums(2, 20, 4, 2, 10));
    assertThat(later.filters().get(0).sums()).isEqualTo(later.all());
  }

  @Test
  void steadyReadsGiveTheirRateHoweverLongTheyHaveLasted() {
    for (int days : new int[] {2, 60}) {
      scan("a", 24 * days, Duration.ofHours(1));

      assertThat(reads.perDay(reads.all().scans())).isCloseTo(24, withinPercentage(1));
    }
  }

  @Test
  void floodOfFiltersTakesBoundedRoomAndLeavesTheCommonOne() {
    scan("common", 5, Duration.ofSeconds(1));

    for (int rare = 0; rare < 1000; rare++) {
      scan("rare" + rare, 1, Duration.ofSeconds(1));
    }

    assertThat(reads.filters()).hasSize(32);
    assertThat(reads.filters().get(0).columns()).containsExactly("common");
    assertThat(Math.round(reads.all().scans())).isEqualTo(1004);
  }

  @Test
  void newFilterGathersWeightThoughThePictureIsFull() {
    for (int old = 0; old < 40; old++) {
      scan("old" + old, 5, Duration.ofSeconds(1));
    }

    scan("new", 6, Duration.ofSeconds(1));

    assertThat(reads.filters().get(0).columns()).containsExactly("new");
  }

  private void scan(String column, int times, Duration apart) {
    for (int time = 0; time < times; time++) {
      now = now.plus(apart);
      reads =
          reads.plus(
              ReadActivity.of(new ReportedScan(Set.of(column), 10, 2, Duration.ofMillis(5)), now));
    }
  }
}
