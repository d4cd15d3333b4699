package io.sinter.engine.internal.protect;

import java.util.List;
import org.apache.iceberg.DataOperations;
import org.jspecify.annotations.Nullable;

/** What one request shows of the statement that its client is running on a table. */
public sealed interface ClientSignal {
  /** It loaded the table, as a statement does when it begins. */
  record Load() implements ClientSignal {}

  /** Java's client loaded a table that it already had, as it does before it validates a commit. */
  record Refresh() implements ClientSignal {}

  /** An engine reported something else, and so would report its row-level statements too. */
  record OtherReport() implements ClientSignal {}

  /** It planned a scan for the rows that it is going to change. */
  record RowLevelScan(@Nullable String appId) implements ClientSignal {}

  /** It reported a row-level snapshot. In a transaction, that comes before the commit is sent. */
  record RowLevelSnapshot(@Nullable String appId, long snapshotId) implements ClientSignal {}

  /** It sent a commit, to any branch and with any outcome. */
  record Commit(@Nullable String appId, boolean onlyAppends) implements ClientSignal {
    public static Commit of(CommitRequest commit) {
      List<ClientSnapshot> snapshots = commit.snapshots();
      return new Commit(
          snapshots.stream()
              .flatMap(snapshot -> snapshot.appId().stream())
              .findFirst()
              .orElse(null),
          snapshots.stream().allMatch(snapshot -> snapshot.hasOperation(DataOperations.APPEND)));
    }
  }
}
