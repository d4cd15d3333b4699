package io.sinter.cluster.cleanup;

import io.sinter.testing.Seeds;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Tables in two catalogs are created, registered, renamed, moved, pointed at shared folders and
 * dropped, and take in each other's files, with every job run in between.
 */
@Tag("slow")
class OwnershipModelTest {
  private static final int STEPS = 70;

  /** {@code -Dseeds=100} tries more. */
  static LongStream seeds() {
    return Seeds.range(1, 3);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void onlyGarbageIsDeleted(long seed, @TempDir Path folder) throws IOException {
    try (OwnershipModel lake = new OwnershipModel(folder, new Random(seed))) {
      try {
        for (int step = 0; step < STEPS; step++) {
          lake.step();
        }
        lake.assertGarbageGoes();
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Seed " + seed + ", after:\n" + lake.story(), e);
      }
    }
  }
}
