package io.sinter.engine.internal.cleanup;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.api.RunType.EXPIRE;
import static io.sinter.engine.internal.cleanup.Cleanups.snapshotIds;
import static io.sinter.engine.internal.cleanup.ExpiryRacesTest.racing;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.TestWarehouse;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The history of a streaming job that was redeployed expires, and its marker does not. */
class MarkerCopiesTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.rest();

  static Stream<List<Map<String, String>>> redeployments() {
    return Stream.of(
        List.of(flink("old", 7), flink("new", 8)),
        List.of(
            Map.of("spark.sql.streaming.queryId", "old", "spark.sql.streaming.epochId", "7"),
            Map.of("spark.sql.streaming.queryId", "new", "spark.sql.streaming.epochId", "0")),
        List.of(
            Map.of("kafka.connect.offsets.control.old", "{\"0\":7}"),
            Map.of("kafka.connect.offsets.control.new", "{\"0\":9}")));
  }

  @ParameterizedTest
  @MethodSource("redeployments")
  void predecessorsHistoryExpiresAndBothWritersFindTheirPlace(List<Map<String, String>> jobs) {
    Table table = WAREHOUSE.table(2);
    mark(table, jobs.get(0));
    appendFragments(table, "a", 0, 2);
    List<Long> history = snapshotIds(table);
    mark(table, jobs.get(1));
    Cleanups expiry = Cleanups.of(table);

    assertThat(expiry.preview(EXPIRE, "expire.older-than", "0s").snapshots())
        .containsExactlyInAnyOrderElementsOf(history);
    assertSucceeded(expiry.expireAll());

    assertThat(snapshotIds(table)).hasSize(2).doesNotContainAnyElementsOf(history);
    assertThat(table.currentSnapshot().operation()).isEqualTo("replace");
    for (Map<String, String> job : jobs) {
      assertThat(SnapshotUtil.currentAncestors(table))
          .anySatisfy(snapshot -> assertThat(snapshot.summary()).containsAllEntriesOf(job));
    }
    assertHolds(table, ids(0, 20));
    assertThat(strays(table)).isEmpty();
    assertSkipped(expiry.expireAll(), "No snapshot");
  }

  @Test
  void jobThatWasOnlyDownAndCommitsMeanwhileIsNotSetBack() {
    Table table = WAREHOUSE.table(2);
    mark(table, flink("one", 7));
    mark(table, flink("other", 90));

    Cleanups.of(racing(table, () -> mark(WAREHOUSE.reopen(table), flink("one", 8)))).expireAll();

    assertThat(checkpointOf(table, "one")).isEqualTo("8");
    assertThat(checkpointOf(table, "other")).isEqualTo("90");
  }

  @Test
  void copyOfACopyLapsesWhenTheOriginalWould() {
    Table table = WAREHOUSE.table(2);
    mark(table, flink("old", 7));
    Instant written = Instant.ofEpochMilli(table.currentSnapshot().timestampMillis());
    for (int checkpoint = 8; checkpoint < 10; checkpoint++) {
      mark(table, flink("new", checkpoint));
      assertSucceeded(Cleanups.of(table).expireAll());
      assertThat(checkpointOf(table, "old")).isEqualTo("7");
    }
    mark(table, flink("new", 10));

    Cleanups later = Cleanups.of(table).at(written.plus(Duration.ofDays(30)));
    assertSucceeded(later.expireAll());

    assertThat(snapshotIds(table)).hasSize(1);
    assertThat(later.log()).contains("Flink job old, operator sink dates from " + written);
  }

  @Test
  void markersOfBatchJobsAreNotCopied() {
    Table table = WAREHOUSE.table(2);
    mark(table, flink("monday", Long.MAX_VALUE));
    mark(table, flink("tuesday", Long.MAX_VALUE));

    assertSkipped(Cleanups.of(table).expireAll(), "No snapshot");
  }

  /** As Flink looks for it. */
  private static String checkpointOf(Table table, String job) {
    table.refresh();
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      if (job.equals(snapshot.summary().get("flink.job-id"))) {
        return snapshot.summary().get("flink.max-committed-checkpoint-id");
      }
    }
    return "none";
  }

  private static Map<String, String> flink(String job, long checkpoint) {
    return Map.of(
        "flink.job-id",
        job,
        "flink.operator-id",
        "sink",
        "flink.max-committed-checkpoint-id",
        String.valueOf(checkpoint));
  }

  private static void mark(Table table, Map<String, String> marker) {
    AppendFiles append = table.newAppend();
    marker.forEach(append::set);
    append.commit();
  }
}
