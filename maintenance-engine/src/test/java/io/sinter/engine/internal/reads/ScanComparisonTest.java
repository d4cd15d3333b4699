package io.sinter.engine.internal.reads;

import static io.sinter.engine.internal.reads.ScanComparison.FILES_AFTER;
import static io.sinter.engine.internal.reads.ScanComparison.FILES_BEFORE;
import static io.sinter.engine.internal.reads.ScanComparison.OPENS_SAVED;
import static io.sinter.engine.internal.reads.ScanComparison.SCANS;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.internal.reads.ScanComparison.Sample;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ScanComparisonTest {
  private final Map<String, Long> totals = new HashMap<>();
  private ScanComparison comparison = ScanComparison.NONE;
  private Instant compacted;

  @Test
  void nothingIsClaimedWithoutScansOnBothSides() {
    compacted = Instant.ofEpochSecond(1);
    scans(5, 10, 2);

    assertThat(totals).isEmpty();
  }

  @Test
  void twentyScansOnEachSideAreMeasuredAndAllLaterOnesEstimated() {
    scans(30, 7, 1);
    scans(20, 100, 2);
    compacted = Instant.ofEpochSecond(3);
    scans(20, 10, 4);
    scans(980, 50, 5);

    assertThat(totals)
        .isEqualTo(
            Map.of(SCANS, 20L, FILES_BEFORE, 2000L, FILES_AFTER, 200L, OPENS_SAVED, 90_000L));
  }

  @Test
  void compactionsAddUpAndOneThatMadeThingsWorseCountsAgainst() {
    scans(2, 100, 1);
    compacted = Instant.ofEpochSecond(2);
    scans(2, 10, 3);
    compacted = Instant.ofEpochSecond(4);
    scans(1, 15, 5);

    assertThat(totals)
        .isEqualTo(Map.of(SCANS, 3L, FILES_BEFORE, 210L, FILES_AFTER, 35L, OPENS_SAVED, 175L));
  }

  @Test
  void scansThatAnotherNodeSavesLateCountOnTheirOwnSide() {
    compacted = Instant.ofEpochSecond(2);
    scans(3, 10, 3);
    scans(3, 100, 1);

    assertThat(totals)
        .isEqualTo(Map.of(SCANS, 3L, FILES_BEFORE, 300L, FILES_AFTER, 30L, OPENS_SAVED, 270L));
  }

  private void scans(int count, long files, int second) {
    Sample sample = new Sample(Instant.ofEpochSecond(second), files, null);
    ScanComparison.Update step =
        comparison.addScans(
            count, Collections.nCopies(Math.min(count, ScanComparison.WIDTH), sample), compacted);
    comparison = step.next();
    step.change().forEach((name, amount) -> totals.merge(name, amount, Long::sum));
  }
}
