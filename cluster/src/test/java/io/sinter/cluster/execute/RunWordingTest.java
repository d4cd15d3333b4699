package io.sinter.cluster.execute;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cluster.store.Run;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.Totals;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RunWordingTest {
  @Test
  void retentionThatFailedPartWayNamesTheRowsThatAreGone() {
    Run.Result result = new Run.Result(Totals.NONE, Totals.NONE, Map.of(), Map.of("rows", 40L));

    assertThat(RunWording.result(RunType.RETENTION, Run.Status.FAILED, result))
        .isEqualTo("Removed 40 rows.");
  }
}
