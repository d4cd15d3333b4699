package io.sinter.cluster.discovery;

import io.sinter.cluster.catalog.MetadataSize;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.internal.health.TableHealth;
import io.sinter.engine.internal.policy.FileSizes;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * A table as Sinter last saw it.
 *
 * @param loaded null if the table could not be loaded
 * @param enabled what its policy says, even while another key cannot be read
 * @param health null if it is unknown; {@code problem} then has the cause. It is shared without its
 *     partitions, which {@link TableRefresher#withPartitions} adds
 * @param refusedFiles how many of its live files Sinter will not rewrite, as last counted
 * @param problem why the table is not maintained or not scored, whatever its policy says
 * @param checkedAt when the refresh that gave this began
 */
public record TableStatus(
    TableName name,
    @Nullable Loaded loaded,
    boolean enabled,
    @Nullable TableHealth health,
    int refusedFiles,
    @Nullable String problem,
    Instant checkedAt) {

  /**
   * What the table's metadata and policy say. The last commit is the one that main points at.
   *
   * @param partitioning a digest of its specs and their types, which its health also goes by
   * @param sizes those that its health goes by
   * @param enabledFrom null if its {@code enabled} is its own, or the default
   * @param protectWriters whether its policy asks for that
   * @param expectsRowLevelWrites whether it has a property that only row-level statements use
   * @param largeMetadata null unless its metadata nears a limit of its catalog
   * @param erasure null unless it has {@code erase.within}
   */
  public record Loaded(
      TableId id,
      String location,
      int formatVersion,
      @Nullable Long snapshotId,
      @Nullable Instant lastCommitTime,
      int snapshots,
      String partitioning,
      FileSizes sizes,
      @Nullable Origin enabledFrom,
      boolean protectWriters,
      boolean expectsRowLevelWrites,
      CommitRouting commits,
      @Nullable MetadataSize largeMetadata,
      @Nullable ReadableStatus readable,
      @Nullable ErasureStatus erasure) {
    private static final Pattern ROW_LEVEL_PROPERTY =
        Pattern.compile("write\\.(delete|update|merge)\\.(mode|isolation-level)");

    static Loaded of(
        TableId id,
        FrozenTable table,
        Policy policy,
        CommitRouting commits,
        @Nullable MetadataSize largeMetadata,
        @Nullable ReadableStatus readable,
        @Nullable ErasureStatus erasure) {
      return of(
          id,
          table,
          policy.fileSizes(),
          Origin.of(policy.setting(PolicyKeys.ENABLED).orElseThrow()),
          policy.get(PolicyKeys.PROTECT_WRITERS),
          commits,
          largeMetadata,
          readable,
          erasure);
    }

    /** With what other metadata of the same table says. */
    Loaded at(FrozenTable table) {
      return of(
          id, table, sizes, enabledFrom, protectWriters, commits, largeMetadata, readable, erasure);
    }

    private static Loaded of(
        TableId id,
        FrozenTable table,
        FileSizes sizes,
        @Nullable Origin enabledFrom,
        boolean protectWriters,
        CommitRouting commits,
        @Nullable MetadataSize largeMetadata,
        @Nullable ReadableStatus readable,
        @Nullable ErasureStatus erasure) {
      Snapshot head = table.currentSnapshot();
      return new Loaded(
          id,
          table.location(),
          table.formatVersion(),
          head == null ? null : head.snapshotId(),
          head == null ? null : Instant.ofEpochMilli(head.timestampMillis()),
          table.metadata().snapshots().size(),
          HealthCache.partitioningDigest(table),
          sizes,
          enabledFrom,
          protectWriters,
          table.properties().keySet().stream().anyMatch(ROW_LEVEL_PROPERTY.asMatchPredicate()),
          commits,
          largeMetadata,
          readable,
          erasure);
    }

    /** Whether all its writers are spared conflicts with maintenance; empty if that is unknown. */
    public Optional<Boolean> writersProtected() {
      CommitRouting.Path path = commits.path();
      return protectWriters && path == CommitRouting.Path.UNKNOWN
          ? Optional.empty()
          : Optional.of(protectWriters && path == CommitRouting.Path.PROXY);
    }
  }

  /** The place above a table from which it has a value, and whether the catalog fixes it. */
  public record Origin(String source, boolean fixed) {
    static @Nullable Origin of(Policy.Entry setting) {
      return switch (setting.kind()) {
        case INHERITED -> new Origin(setting.source(), false);
        case FIXED -> new Origin(setting.source(), true);
        case ORDINARY, RUN -> null;
      };
    }
  }

  public Optional<TableId> id() {
    return Optional.ofNullable(loaded).map(Loaded::id);
  }

  /** It outlasts a load that fails, as all do once the catalog's limit is passed. */
  public Optional<MetadataSize> largeMetadata() {
    return Optional.ofNullable(loaded).map(Loaded::largeMetadata);
  }

  public Optional<ReadableStatus> readable() {
    return Optional.ofNullable(loaded).map(Loaded::readable);
  }

  public Optional<ErasureStatus> erasure() {
    return Optional.ofNullable(loaded).map(Loaded::erasure);
  }

  TableStatus unreadable(String cause, Instant time) {
    return new TableStatus(name, loaded, enabled, null, refusedFiles, cause, time);
  }

  TableStatus withProblem(String other) {
    return new TableStatus(name, loaded, enabled, health, refusedFiles, other, checkedAt);
  }

  TableStatus withHealth(Loaded basis, TableHealth other) {
    return new TableStatus(name, basis, enabled, other, refusedFiles, problem, checkedAt);
  }
}
