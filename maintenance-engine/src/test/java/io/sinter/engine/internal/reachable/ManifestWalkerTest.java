package io.sinter.engine.internal.reachable;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.reachable.ManifestLocationReader.Manifest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ManifestWalkerTest {
  @Test
  void largeManifestsAreReadAloneWhetherOrNotTheyCountTheirFiles() {
    List<Manifest> all = new ArrayList<>(Collections.nCopies(20, manifest(8000, 10)));
    all.addAll(List.of(manifest(1 << 20, 150_000), manifest(8 << 20, 0), manifest(8000, 10)));

    List<List<Manifest>> batches = ManifestWalker.batches(all);

    assertThat(batches).map(List::size).containsExactly(16, 4, 1, 1, 1);
    assertThat(batches.stream().flatMap(List::stream)).containsExactlyElementsOf(all);
  }

  private static Manifest manifest(long bytes, long files) {
    return new Manifest(new SizedFile("m", bytes), files);
  }
}
