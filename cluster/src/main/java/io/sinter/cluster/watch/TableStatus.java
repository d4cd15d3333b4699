package io.sinter.cluster.watch;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.health.Health;
import io.sinter.engine.storage.FrozenTable;
import java.time.Instant;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * A table as Sinter last saw it.
 *
 * @param loaded null if the table could not be loaded
 * @param health null if it is unknown; {@code problem} then has the cause
 * @param problem why the table is not maintained or not scored, whatever its policy says
 * @param checkedAt when the look that gave this began
 */
public record TableStatus(
    TableName name,
    @Nullable Loaded loaded,
    boolean enabled,
    @Nullable Health health,
    @Nullable String problem,
    Instant checkedAt) {
  /** What the table's metadata says. The last commit is the one that main points at. */
  public record Loaded(
      TableId id,
      String location,
      int formatVersion,
      @Nullable Long snapshotId,
      @Nullable Instant lastCommitTime,
      int snapshots) {
    static Loaded of(String catalog, FrozenTable table) {
      Snapshot head = table.currentSnapshot();
      return new Loaded(
          TableId.of(catalog, table),
          table.location(),
          table.formatVersion(),
          head == null ? null : head.snapshotId(),
          head == null ? null : Instant.ofEpochMilli(head.timestampMillis()),
          table.metadata().snapshots().size());
    }
  }

  public Optional<TableId> id() {
    return Optional.ofNullable(loaded).map(Loaded::id);
  }

  TableStatus withProblem(String other) {
    return new TableStatus(name, loaded, enabled, health, other, checkedAt);
  }
}
