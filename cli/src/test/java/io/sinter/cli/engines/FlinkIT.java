package io.sinter.cli.engines;

import static io.sinter.testing.outside.Events.APPENDS;
import static io.sinter.testing.outside.Events.UPSERTS;
import static io.sinter.testing.outside.Flink.Sink.FLINK_SINK;
import static io.sinter.testing.outside.Flink.Sink.ICEBERG_SINK;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.outside.Events;
import io.sinter.testing.outside.Flink;
import io.sinter.testing.outside.Soak;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;

/** Flink's sinks write through Sinter beside every job, and are restored and redeployed. */
class FlinkIT extends StreamingFixture {
  @Test
  void jobsNeverFailAndWriteEachEventOnce() {
    try (Flink flink = new Flink(folder.resolve("flink"), server.catalogUri(), Map.of())) {
      sideBySide(
          Stream.of(
              () -> live(flink, FLINK_SINK, APPENDS, 2),
              () -> live(flink, FLINK_SINK, UPSERTS, 2),
              () -> live(flink, FLINK_SINK, UPSERTS, 3),
              () -> live(flink, ICEBERG_SINK, APPENDS, 3),
              () -> live(flink, ICEBERG_SINK, UPSERTS, 2),
              () -> live(flink, ICEBERG_SINK, UPSERTS, 3)));
    }
  }

  private void live(Flink flink, Flink.Sink sink, Events events, int version) {
    StreamedTable table = table(sink + "_" + events + "_" + version, version, events);
    Flink.Job first = flink.write(table.name(), sink, events);
    commit(table, first);
    for (int round = 0; round < Soak.rounds(1); round++) {
      table.besideEveryJob(() -> commit(table, first));
    }
    table.assertHoldsAPrefix();

    // The restored sink must find in the table that it has committed its last checkpoint.
    commit(table, first);
    table.compactAndExpire();
    first.crash();
    String savepoint = commit(table, first);
    table.assertHoldsAPrefix();
    stop(first);

    long predecessor = head(table.table()).snapshotId();
    table.compactAndExpire();
    table.deleteGarbageAtOnce();
    Flink.Job second = first.redeploy(savepoint);
    commit(table, second);
    commit(table, second);
    stop(second);
    table.assertHoldsAPrefix();
    table.compactAndExpire();
    table.table().refresh();
    assertThat(table.table().snapshot(predecessor)).as("the predecessor's history").isNull();

    // A deployment is taken back. The job repeats its successor's events, as only upserts can.
    if (events == UPSERTS) {
      long reached = table.count();
      Flink.Job third = first.redeploy(savepoint);
      while (table.count() <= reached) {
        commit(table, third);
      }
      stop(third);
      table.assertHoldsAPrefix();
    }
    table.assertSound();
  }

  /** Takes a checkpoint, waits until the table has it, and gives its path. */
  private static String commit(StreamedTable table, Flink.Job job) {
    String path = job.checkpoint();
    table.awaitEngine(job::failures, () -> hasCommitted(table.table(), job, path));
    return path;
  }

  static boolean hasCommitted(Table table, Flink.Job job, String path) {
    String checkpoint = path.substring(path.lastIndexOf('-') + 1);
    table.refresh();
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      if (job.id().equals(snapshot.summary().get("flink.job-id"))) {
        return checkpoint.equals(snapshot.summary().get("flink.max-committed-checkpoint-id"));
      }
    }
    return false;
  }

  private static Snapshot head(Table table) {
    table.refresh();
    return table.currentSnapshot();
  }

  private static void stop(Flink.Job job) {
    assertThat(job.failures()).isEmpty();
    job.cancel();
  }
}
