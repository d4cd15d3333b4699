package io.sinter.engine.internal.protect;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.Seeds;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** For a longer run, or one seed: {@code -Dsimulation.first=0 -Dsimulation.seeds=2000}. */
class SimulationTest {
  private static final int USUAL_SEEDS = 34;

  @Test
  void tableHoldsTheModelsRowsWhateverTheOrderOfEvents(@TempDir Path folder) throws IOException {
    long first = Long.getLong("simulation.first", 0);
    int seeds = Integer.getInteger("simulation.seeds", Seeds.count(2, USUAL_SEEDS));
    Map<String, Integer> seen = new TreeMap<>();

    for (long seed = first; seed < first + seeds; seed++) {
      Simulation.run(seed, folder.resolve("seed-" + seed), seen);
    }

    System.out.println(seeds + " seeds passed: " + seen);
    if (seeds >= USUAL_SEEDS) {
      assertThat(seen)
          .containsKeys(
              "lite SUCCESS",
              "full SUCCESS",
              "expire SUCCESS",
              "orphans SUCCESS",
              "retention SUCCESS",
              "manifests SUCCESS",
              "conversion",
              "carry-over",
              "sort",
              "carry-over onto a sort",
              "branch moved",
              "REBASED",
              "FOUND_COMMITTED",
              "rollback",
              "stock expiry",
              "death of a worker");
    }
  }
}
