package io.sinter.engine.internal.cleanup;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** The progress that streaming writers record in snapshot summaries and find through parents. */
final class StreamingMarkers {
  private static final String FLINK_JOB = "flink.job-id";
  private static final String FLINK_OPERATOR = "flink.operator-id";
  private static final String FLINK_CHECKPOINT = "flink.max-committed-checkpoint-id";
  private static final String KAFKA_OFFSETS = "kafka.connect.offsets.";
  private static final String SPARK_QUERY = "spark.sql.streaming.queryId";
  private static final String SPARK_EPOCH = "spark.sql.streaming.epochId";

  /** In Sinter's copy of a marker, when its writer committed it, in epoch milliseconds. */
  private static final String ORIGINAL_TIME = "sinter.marker-time";

  enum Engine {
    FLINK,
    SPARK,
    KAFKA_CONNECT
  }

  /**
   * One writer's place.
   *
   * @param job what a deployment renews. A Flink job can have several writers
   * @param writer its name, for people too
   * @param time when the writer committed it, in epoch milliseconds
   * @param entries those of the summary that the writer reads
   */
  record Marker(
      Engine engine,
      String job,
      String writer,
      long snapshotId,
      long time,
      boolean isCopy,
      Map<String, String> entries) {
    Map<String, String> entriesOfCopy() {
      Map<String, String> all = new HashMap<>(entries);
      all.put(ORIGINAL_TIME, String.valueOf(time));
      return all;
    }
  }

  private StreamingMarkers() {}

  static List<Marker> of(Snapshot snapshot) {
    Map<String, String> summary = requireNonNullElse(snapshot.summary(), Map.of());
    List<Marker> markers = new ArrayList<>();
    if (summary.containsKey(FLINK_JOB) && summary.containsKey(FLINK_CHECKPOINT)) {
      String job = summary.get(FLINK_JOB);
      String operator = summary.get(FLINK_OPERATOR);
      String name = "Flink job " + job + (operator == null ? "" : ", operator " + operator);
      markers.add(
          marker(snapshot, Engine.FLINK, job, name, FLINK_JOB, FLINK_OPERATOR, FLINK_CHECKPOINT));
    }
    String query = summary.get(SPARK_QUERY);
    if (query != null) {
      markers.add(
          marker(snapshot, Engine.SPARK, query, "Spark query " + query, SPARK_QUERY, SPARK_EPOCH));
    }
    for (String key : summary.keySet()) {
      if (key.startsWith(KAFKA_OFFSETS)) {
        String group = key.substring(KAFKA_OFFSETS.length());
        markers.add(marker(snapshot, Engine.KAFKA_CONNECT, group, "Kafka Connect " + group, key));
      }
    }
    return markers;
  }

  static boolean isFlinks(Snapshot snapshot) {
    return of(snapshot).stream().anyMatch(marker -> marker.engine() == Engine.FLINK);
  }

  /**
   * The newest markers of the writers that seem to have been redeployed, because another job of the
   * same engine began to commit after them. A wrong guess costs only a needless copy.
   *
   * @param history a branch from its head back
   */
  static List<Marker> superseded(Iterable<Snapshot> history) {
    List<Marker> all = new ArrayList<>();
    history.forEach(snapshot -> all.addAll(of(snapshot)));
    // Flink takes a marker without an operator for that of every operator, so order matters there.
    if (all.stream()
        .anyMatch(
            marker ->
                marker.engine() == Engine.FLINK && !marker.entries().containsKey(FLINK_OPERATOR))) {
      return List.of();
    }
    Map<String, Marker> firstCommits = new HashMap<>();
    all.stream()
        .filter(marker -> !marker.isCopy())
        .forEach(marker -> firstCommits.put(marker.job(), marker));
    Set<Engine> begunSince = new HashSet<>();
    Set<String> seen = new HashSet<>();
    List<Marker> superseded = new ArrayList<>();
    for (Marker marker : all) {
      if (seen.add(marker.writer())
          && begunSince.contains(marker.engine())
          && !isOfBatchJob(marker)) {
        superseded.add(marker);
      }
      if (marker.equals(firstCommits.get(marker.job()))) {
        begunSince.add(marker.engine());
      }
    }
    return superseded;
  }

  /** Each batch statement of Flink is a job, and a copy for each would double the history. */
  private static boolean isOfBatchJob(Marker marker) {
    return String.valueOf(Long.MAX_VALUE).equals(marker.entries().get(FLINK_CHECKPOINT));
  }

  private static Marker marker(
      Snapshot snapshot, Engine engine, String job, String writer, String... keys) {
    Map<String, String> entries = new HashMap<>(snapshot.summary());
    String original = entries.getOrDefault(ORIGINAL_TIME, "");
    entries.keySet().retainAll(List.of(keys));
    boolean isCopy = original.matches("\\d{1,18}");
    long time =
        isCopy
            ? Math.min(Long.parseLong(original), snapshot.timestampMillis())
            : snapshot.timestampMillis();
    return new Marker(engine, job, writer, snapshot.snapshotId(), time, isCopy, entries);
  }

  /** The newest marker of each streaming writer, on any branch. */
  static Collection<Marker> newestOfStreams(TableMetadata metadata) {
    Map<String, Marker> newest = new HashMap<>();
    metadata.snapshots().stream()
        .flatMap(snapshot -> of(snapshot).stream())
        .filter(marker -> !isOfBatchJob(marker))
        .forEach(
            marker ->
                newest.merge(
                    marker.writer(),
                    marker,
                    BinaryOperator.maxBy(Comparator.comparingLong(Marker::time))));
    return newest.values();
  }

  /** When each Kafka Connect group last committed, in epoch milliseconds. */
  static Collection<Long> lastKafkaCommits(TableMetadata metadata) {
    return newestOfStreams(metadata).stream()
        .filter(marker -> marker.engine() == Engine.KAFKA_CONNECT)
        .map(Marker::time)
        .toList();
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
