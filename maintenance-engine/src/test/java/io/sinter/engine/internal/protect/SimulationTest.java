package io.sinter.engine.internal.protect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.internal.protect.Simulation.Fault;
import io.sinter.engine.internal.protect.Simulation.Feature;
import io.sinter.testing.Seeds;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** For a longer run, or one seed: {@code -Dsimulation.first=0 -Dsimulation.seeds=2000}. */
class SimulationTest {
  private static final int USUAL_SEEDS = 34;
  private static final int SEEDS_WITH_FEATURES = 20;

  @Test
  void tableHoldsTheModelsRowsWhateverTheOrderOfEvents(@TempDir Path folder) throws IOException {
    long first = Long.getLong("simulation.first", 0);
    int seeds = Integer.getInteger("simulation.seeds", Seeds.count(2, USUAL_SEEDS));
    Map<String, Integer> seen = new TreeMap<>();

    for (long seed = first; seed < first + seeds; seed++) {
      Simulation.run(seed, folder.resolve("seed-" + seed), seen, Set.of(), Fault.NONE);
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

  @Test
  void readableViewAndRebasedAppendsHoldTheModelsRowsToo(@TempDir Path folder) throws IOException {
    long first = Long.getLong("simulation.first", 0);
    int seeds = Integer.getInteger("simulation.seeds", Seeds.count(2, SEEDS_WITH_FEATURES));
    Map<String, Integer> seen = new TreeMap<>();
    for (long seed = first; seed < first + seeds; seed++) {
      Set<Feature> features =
          seed % 2 == 0 ? Set.of(Feature.READABLE_VIEW) : EnumSet.allOf(Feature.class);
      Simulation.run(seed, folder.resolve("seed-" + seed), seen, features, Fault.NONE);
    }
    System.out.println(seeds + " seeds passed: " + seen);
    if (seeds >= SEEDS_WITH_FEATURES) {
      assertThat(seen)
          .containsKeys(
              "converted view",
              "view of main itself",
              "death of a view's keeper",
              "conversion",
              "expire SUCCESS",
              "stock expiry",
              "rollback",
              "joined appends",
              "append left out of a batch",
              SimulatedClient.STREAMER);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "VIEW_READS_WRONG_KEYS, READABLE_VIEW, the rows of the readable view",
    "BATCH_LOSES_AN_APPEND, REBASED_APPENDS, was told had landed",
    "OFFSET_IS_OVERLOOKED, REBASED_APPENDS, an offset was committed over an append"
  })
  void plantedFaultIsFound(Fault fault, Feature feature, String finding, @TempDir Path folder) {
    assertThatThrownBy(
            () -> {
              for (long seed = 0; seed < SEEDS_WITH_FEATURES; seed++) {
                Simulation.run(
                    seed, folder.resolve("seed-" + seed), new TreeMap<>(), Set.of(feature), fault);
              }
            })
        .hasMessageContaining(finding);
  }
}
