package io.sinter.cluster.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommitRoutingTest {
  private final List<Snapshot> snapshots = new ArrayList<>();
  private final Set<Long> proxied = new HashSet<>();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void followsAWriterThatMovesOntoTheProxy(boolean sequenceNumbers) {
    commit(0, sequenceNumbers, "");
    CommitRouting trail =
        CommitRouting.initial(snapshots, proxied).withSnapshots(snapshots, proxied);
    assertThat(trail.path()).isEqualTo(CommitRouting.Path.UNKNOWN);

    commit(1, sequenceNumbers, "");
    trail = trail.withSnapshots(snapshots, proxied);
    assertThat(trail.path()).isEqualTo(CommitRouting.Path.DIRECT);

    proxied.add(commit(2, sequenceNumbers, ""));
    trail = trail.withSnapshots(snapshots, proxied);
    assertThat(trail.path()).isEqualTo(CommitRouting.Path.MIXED);

    proxied.add(commit(27, sequenceNumbers, ""));
    commit(28, sequenceNumbers, ", \"sinter.run-type\": \"lite\"");
    trail = trail.withSnapshots(snapshots, proxied);
    assertThat(trail.path()).isEqualTo(CommitRouting.Path.PROXY);

    commit(53, sequenceNumbers, "");
    assertThat(trail.withSnapshots(snapshots, proxied).path()).isEqualTo(CommitRouting.Path.DIRECT);
  }

  @Test
  void lookThatComesBeforeTheProxysReportIsCorrected() {
    long id = commit(1, true, "");
    CommitRouting early = CommitRouting.NONE.withSnapshots(snapshots, proxied);

    assertThat(early.withSnapshots(snapshots, Set.of(id)).path())
        .isEqualTo(CommitRouting.Path.PROXY);
  }

  @Test
  void commitsThatTheProxyHasForgottenAreNotTakenForDirectOnes() {
    IntStream.range(0, 100 + CommitRouting.REMEMBERED)
        .forEach(hour -> proxied.add(commit(hour, true, "")));
    proxied.removeIf(id -> id <= 100);

    assertThat(CommitRouting.NONE.withSnapshots(snapshots, proxied).lastDirect()).isNull();
  }

  private long commit(int hour, boolean sequenceNumbers, String summary) {
    long id = snapshots.size() + 1L;
    snapshots.add(
        SnapshotParser.fromJson(
            """
            {"snapshot-id": %d, "sequence-number": %d, "timestamp-ms": %d,
             "summary": {"operation": "append"%s}, "manifest-list": "list.avro"}
            """
                .formatted(
                    id, sequenceNumbers ? id : 0, Duration.ofHours(hour + 1).toMillis(), summary)));
    return id;
  }
}
