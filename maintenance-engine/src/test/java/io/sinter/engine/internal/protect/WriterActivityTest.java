package io.sinter.engine.internal.protect;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.internal.storage.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
      writers =
          writers
              .withCommit(change("job" + second, second, 0), MAX_WAIT)
              .withScan("other" + second, at(second), MAX_WAIT);
    }

    assertThat(Json.read(Json.write(writers), WriterActivity.class)).isEqualTo(writers);
    assertThat(writers.recent()).hasSize(8);
    assertThat(writers.statements()).hasSize(64);
  }

  @Test
  void plannedStatementIsAwaitedUntilItCommitsOrTheWaitRunsOut() {
    WriterActivity planned = WriterActivity.NONE.withScan("a", at(0), MAX_WAIT);
    WriterActivity committed = planned.withCommit(change("a", 100, 0), MAX_WAIT);

    assertBusyUntil(planned, 600);
    assertBusyUntil(committed, 130);
    assertThat(committed.allowsPiggyback(at(100))).isTrue();
    assertThat(committed.withScan("a", at(99), MAX_WAIT)).isEqualTo(committed);
  }

  @Test
  void plannedStatementKeepsRewritesFromOtherWritersCommitsButNotForEver() {
    WriterActivity writers =
        commits("a0", "a1").withScan("b", at(2), MAX_WAIT).withScan("b", at(290), MAX_WAIT);

    assertThat(writers.allowsPiggyback(at(301))).isFalse();
    assertThat(writers.allowsPiggyback(at(302))).isTrue();
  }

  @Test
  void attemptMakesItsWriterActiveForTheLengthOfARetryAndIsNoSecondCommit() {
    assertBusyUntil(WriterActivity.NONE.withAttempt(change("a", 100, 100), MAX_WAIT), 400);
    assertThat(
            commits("b0")
                .withAttempt(change("a", 1, 0), MAX_WAIT)
                .withCommit(change("a", 1, 0), MAX_WAIT)
                .allowsPiggyback(at(1)))
        .isFalse();
  }

  @Test
  void loadByAKnownWriterIsAwaitedHoweverLongItWasIdle() {
    WriterActivity hourly = WriterActivity.NONE.withCommit(change("a", 0, 60), MAX_WAIT);

    for (int idle : List.of(150, 200, 250, 3600)) {
      assertBusyUntil(
          hourly.withLoad("a", at(idle), Duration.ofSeconds(idle), MAX_WAIT), idle + 180);
    }
    assertThat(hourly.withLoad("reader", at(3600), Duration.ofHours(1), MAX_WAIT))
        .isEqualTo(hourly);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 8, 9, 20, 60, 600})
  void formerWriterThatOnlyQueriesLeavesGaps(int pause) {
    WriterActivity writers =
        WriterActivity.NONE
            .withCommit(change("a", 0, 2), MAX_WAIT)
            .withLoad("a", at(1000), Duration.ofSeconds(pause), MAX_WAIT);

    assertThat(writers.isBusy(at(1000 + pause - 1))).isFalse();
  }

  private static void assertBusyUntil(WriterActivity writers, int second) {
    assertThat(writers.isBusy(at(second - 1))).isTrue();
    assertThat(writers.isBusy(at(second))).isFalse();
  }

  private static WriterActivity.Change change(String writer, long second, int length) {
    return new WriterActivity.Change(writer, writer, at(second), Duration.ofSeconds(length));
  }

  private static Instant at(long second) {
    return START.plusSeconds(second);
  }

  /** Each is a writer's letter and the second of its commit. */
  private static WriterActivity commits(String... commits) {
    WriterActivity writers = WriterActivity.NONE;
    for (String commit : commits) {
      writers =
          writers.withCommit(
              change(commit.substring(0, 1), Long.parseLong(commit.substring(1)), 0), MAX_WAIT);
    }
    return writers;
  }
}
