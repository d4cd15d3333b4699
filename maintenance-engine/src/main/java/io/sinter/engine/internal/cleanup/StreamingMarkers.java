package io.sinter.engine.internal.cleanup;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** The progress that streaming writers record in snapshot summaries and find through parents. */
final class StreamingMarkers {
  private static final String FLINK_JOB = "flink.job-id";
  private static final String FLINK_OPERATOR = "flink.operator-id";
  private static final String FLINK_CHECKPOINT = "flink.max-committed-checkpoint-id";
  private static final String KAFKA_OFFSETS = "kafka.connect.offsets.";
  private static final String SPARK_QUERY = "spark.sql.streaming.queryId";

  private StreamingMarkers() {}

  /** The writers whose place the snapshot records. */
  static List<String> writers(Snapshot snapshot) {
    Map<String, String> summary = requireNonNullElse(snapshot.summary(), Map.of());
    List<String> writers = new ArrayList<>();
    if (summary.containsKey(FLINK_JOB) && summary.containsKey(FLINK_CHECKPOINT)) {
      String operator = summary.get(FLINK_OPERATOR);
      writers.add(
          "Flink job "
              + summary.get(FLINK_JOB)
              + (operator == null ? "" : ", operator " + operator));
    }
    if (summary.containsKey(SPARK_QUERY)) {
      writers.add("Spark query " + summary.get(SPARK_QUERY));
    }
    summary.keySet().stream()
        .filter(key -> key.startsWith(KAFKA_OFFSETS))
        .forEach(key -> writers.add("Kafka Connect " + key.substring(KAFKA_OFFSETS.length())));
    return writers;
  }

  /** When each Kafka Connect group last committed, in epoch milliseconds. */
  static Collection<Long> lastKafkaCommits(TableMetadata metadata) {
    Map<String, Long> times = new HashMap<>();
    for (Snapshot snapshot : metadata.snapshots()) {
      requireNonNullElse(snapshot.summary(), Map.<String, String>of()).keySet().stream()
          .filter(key -> key.startsWith(KAFKA_OFFSETS))
          .forEach(key -> times.merge(key, snapshot.timestampMillis(), Math::max));
    }
    return times.values();
  }

  /**
   * The newest checkpoint that each Flink sink has committed, by job id and operator id joined with
   * "-".
   */
  static Map<String, Long> flinkCheckpoints(TableMetadata metadata) {
    Map<String, Long> committed = new HashMap<>();
    for (Snapshot snapshot : metadata.snapshots()) {
      Map<String, String> summary = requireNonNullElse(snapshot.summary(), Map.of());
      String checkpoint = summary.getOrDefault(FLINK_CHECKPOINT, "");
      if (checkpoint.matches("\\d{1,18}")) {
        committed.merge(
            summary.get(FLINK_JOB) + "-" + summary.get(FLINK_OPERATOR),
            Long.parseLong(checkpoint),
            Math::max);
      }
    }
    return committed;
  }
}
