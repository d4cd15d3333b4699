package io.sinter.cluster.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.CommitRouting;
import io.sinter.cluster.discovery.TableStatus;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.health.HealthCounts;
import io.sinter.engine.internal.health.HealthScore;
import io.sinter.engine.internal.health.TableHealth;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table as the API lists it.
 *
 * @param enabledFrom null if {@code enabled} is the table's own, or the default
 * @param metadata null if the table cannot be loaded
 * @param counts null if the table's health is unknown, as is {@code partitions}
 * @param lastRuns the newest run of each type of compaction; null while the store is down
 */
public record TableInfo(
    @JsonUnwrapped TableName table,
    boolean enabled,
    @JsonInclude(NON_NULL) TableStatus.@Nullable Origin enabledFrom,
    @Nullable String problem,
    Instant checkedAt,
    @JsonUnwrapped @Nullable Metadata metadata,
    @JsonUnwrapped @Nullable FileCounts counts,
    @JsonInclude(NON_NULL) @Nullable Integer partitions,
    Score health,
    HealthBand band,
    @Nullable Map<String, @Nullable RunSummary> lastRuns) {
  /** One page of tables. The warnings say why some may be missing, or soon be refused. */
  public record Page(List<TableInfo> tables, int total, List<String> warnings) {}

  /** What is known of a table that can be loaded. */
  public record Metadata(
      String uuid,
      String location,
      int formatVersion,
      @Nullable Long snapshotId,
      @Nullable Instant lastCommitTime,
      int snapshots,
      int refusedFiles,
      CommitRouting.Path commitPath,
      @Nullable Instant lastProxiedCommitTime,
      @Nullable Instant lastDirectCommitTime,
      @Nullable Boolean writersProtected) {
    static Metadata of(TableStatus.Loaded table, int refusedFiles) {
      return new Metadata(
          table.id().uuid(),
          table.location(),
          table.formatVersion(),
          table.snapshotId(),
          table.lastCommitTime(),
          table.snapshots(),
          refusedFiles,
          table.commits().path(),
          table.commits().lastProxied(),
          table.commits().lastDirect(),
          table.writersProtected().orElse(null));
    }
  }

  /** The files and rows of a table or a partition. */
  public record FileCounts(
      @JsonUnwrapped Totals files,
      long deleteFiles,
      long totalBytes,
      long averageFileSize,
      long rows,
      long fragments,
      long excessFiles,
      long equalityDeleteRows,
      long positionDeleteRows) {
    static FileCounts of(HealthCounts counts) {
      Totals files = counts.files();
      return new FileCounts(
          files,
          files.deleteFiles(),
          files.bytes(),
          files.dataBytes() / Math.max(1, files.dataFiles()),
          counts.rows(),
          counts.fragments(),
          counts.excessFiles(),
          counts.equalityDeleteRows(),
          counts.positionDeleteRows());
    }
  }

  /** A health score and its three parts. If the score is unknown, the parts are left out. */
  public record Score(
      @Nullable Integer score,
      @JsonInclude(NON_NULL) @Nullable Double smallFiles,
      @JsonInclude(NON_NULL) @Nullable Double equalityDeletes,
      @JsonInclude(NON_NULL) @Nullable Double positionDeletes) {
    static Score of(HealthScore of) {
      return new Score(of.score(), of.smallFiles(), of.equalityDeletes(), of.positionDeletes());
    }
  }

  public TableInfo {
    // Jackson reads an absent unwrapped record as one with empty fields, and not as null.
    metadata = metadata == null || metadata.uuid() == null ? null : metadata;
    counts = partitions == null ? null : counts;
  }

  public static TableInfo of(
      TableStatus table, @Nullable Map<String, @Nullable RunSummary> lastRuns) {
    TableHealth health = table.health();
    return new TableInfo(
        table.name(),
        table.enabled(),
        table.loaded() == null ? null : table.loaded().enabledFrom(),
        table.problem(),
        table.checkedAt(),
        table.loaded() == null ? null : Metadata.of(table.loaded(), table.refusedFiles()),
        health == null ? null : FileCounts.of(health.counts()),
        health == null ? null : health.partitions(),
        health == null ? new Score(null, null, null, null) : Score.of(health.score()),
        HealthBand.of(table),
        lastRuns);
  }
}
