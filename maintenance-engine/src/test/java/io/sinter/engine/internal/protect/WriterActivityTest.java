package io.sinter.engine.internal.protect;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.internal.storage.Json;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class WriterActivityTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final Duration MAX_WAIT = Duration.ofMinutes(10);

  @Test
  void tableWithoutRowLevelCommitsIsQuiet() {
    assertThat(WriterActivity.NONE.quietAt()).isBefore(START);
  }

  @Test
  void fastWriterIsQuietAfterThirtySeconds() {
    assertThat(commits("a0", "a1", "a2").quietAt()).isEqualTo(START.plusSeconds(32));
  }

  @Test
  void slowWriterIsQuietAfterThreeTimesItsLongestGap() {
    assertThat(commits("a0", "a60", "a65").quietAt()).isEqualTo(START.plusSeconds(65 + 180));
  }

  @Test
  void quietSpellSaysNothingOfAWritersPace() {
    assertThat(commits("a0", "a3600").quietAt()).isEqualTo(START.plusSeconds(3630));
  }

  @Test
  void strayCommitBesideAnActiveWriterAllowsNoPiggyback() {
    assertThat(commits("a0", "a1").allowsPiggyback(START.plusSeconds(1))).isTrue();
    assertThat(commits("a0", "a1", "b2").allowsPiggyback(START.plusSeconds(2))).isFalse();
    assertThat(commits("a0", "a1", "b2", "a3", "a4").allowsPiggyback(START.plusSeconds(4)))
        .isTrue();
    assertThat(commits("a0", "a1", "b40").allowsPiggyback(START.plusSeconds(40))).isTrue();
  }

  @Test
  void endlessNewWritersTakeBoundedRoom() {
    WriterActivity writers = WriterActivity.NONE;
    for (int second = 0; second < 100; second++) {
      writers = writers.withCommit("job" + second, START.plusSeconds(second), MAX_WAIT);
    }

    assertThat(Json.read(Json.write(writers), WriterActivity.class)).isEqualTo(writers);
    assertThat(writers.recent()).hasSize(8);
  }

  /** Each is a writer's letter and the second of its commit. */
  private static WriterActivity commits(String... commits) {
    WriterActivity writers = WriterActivity.NONE;
    for (String commit : commits) {
      writers =
          writers.withCommit(
              commit.substring(0, 1),
              START.plusSeconds(Long.parseLong(commit.substring(1))),
              MAX_WAIT);
    }
    return writers;
  }
}
