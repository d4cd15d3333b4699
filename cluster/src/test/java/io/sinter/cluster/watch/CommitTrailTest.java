package io.sinter.cluster.watch;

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

class CommitTrailTest {
  private final List<Snapshot> snapshots = new ArrayList<>();
  private final Set<Long> proxied = new HashSet<>();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void followsAWriterThatMovesOntoTheProxy(boolean sequenceNumbers) {
    commit(0, sequenceNumbers, "");
    CommitTrail trail = CommitTrail.first(snapshots, proxied).after(snapshots, proxied);
    assertThat(trail.path()).isEqualTo(CommitTrail.Path.UNKNOWN);

    commit(1, sequenceNumbers, "");
    trail = trail.after(snapshots, proxied);
    assertThat(trail.path()).isEqualTo(CommitTrail.Path.DIRECT);

    proxied.add(commit(2, sequenceNumbers, ""));
    trail = trail.after(snapshots, proxied);
    assertThat(trail.path()).isEqualTo(CommitTrail.Path.MIXED);

    proxied.add(commit(27, sequenceNumbers, ""));
    commit(28, sequenceNumbers, ", \"sinter.run-type\": \"lite\"");
    trail = trail.after(snapshots, proxied);
    assertThat(trail.path()).isEqualTo(CommitTrail.Path.PROXY);

    commit(53, sequenceNumbers, "");
    assertThat(trail.after(snapshots, proxied).path()).isEqualTo(CommitTrail.Path.DIRECT);
  }

  @Test
  void lookThatComesBeforeTheProxysReportIsCorrected() {
    long id = commit(1, true, "");
    CommitTrail early = CommitTrail.NONE.after(snapshots, proxied);

    assertThat(early.after(snapshots, Set.of(id)).path()).isEqualTo(CommitTrail.Path.PROXY);
  }

  @Test
  void commitsThatTheProxyHasForgottenAreNotTakenForDirectOnes() {
    IntStream.range(0, 100).forEach(hour -> proxied.add(commit(hour, true, "")));
    proxied.removeIf(id -> id <= 100 - CommitTrail.REMEMBERED);

    assertThat(CommitTrail.NONE.after(snapshots, proxied).lastDirect()).isNull();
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
