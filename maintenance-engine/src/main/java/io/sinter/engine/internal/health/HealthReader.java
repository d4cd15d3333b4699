package io.sinter.engine.internal.health;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.files.ManifestCacheKey;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.policy.FileSizes;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Parallel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;

/** Scores tables. It keeps a summary of each manifest, so a commit costs only its new ones. */
public final class HealthReader {
  private final Cache<ManifestCacheKey, Map<PartitionId, PartitionSummary>> summaries =
      Caffeine.newBuilder()
          .maximumWeight(Runtime.getRuntime().maxMemory() / 10)
          .<ManifestCacheKey, Map<PartitionId, PartitionSummary>>weigher(
              (key, summary) ->
                  400 + summary.values().stream().mapToInt(PartitionSummary::heapBytes).sum())
          .build();

  /** The health of the main branch. Throws if a manifest cannot be read. */
  public TableHealth read(FrozenTable table, FileSizes sizes) {
    Snapshot head = table.currentSnapshot();
    List<ManifestFile> manifests =
        head == null
            ? List.of()
            : head.allManifests(table.io()).stream()
                .filter(LiveManifestEntries::hasLiveFiles)
                .toList();
    Map<PartitionId, List<PartitionSummary>> summaries = new LinkedHashMap<>();
    for (Map<PartitionId, PartitionSummary> summary :
        Parallel.map(manifests, manifest -> summary(table, manifest))) {
      summary.forEach(
          (partition, partial) ->
              summaries.computeIfAbsent(partition, key -> new ArrayList<>()).add(partial));
    }

    record Scored(PartitionId partition, HealthCounts counts, HealthScore score) {}
    List<Scored> partitions = new ArrayList<>();
    summaries.forEach(
        (partition, parts) -> {
          HealthCounts counts = PartitionSummary.count(parts, sizes);
          partitions.add(new Scored(partition, counts, HealthScore.of(counts)));
        });
    HealthCounts total =
        partitions.stream().map(Scored::counts).reduce(HealthCounts.NONE, HealthCounts::plus);
    List<TableHealth.PartitionHealth> worst =
        partitions.stream()
            .sorted(Comparator.comparingInt(scored -> scored.score().score()))
            .limit(TableHealth.PARTITIONS_SHOWN)
            .map(
                scored ->
                    new TableHealth.PartitionHealth(
                        scored.partition().path(table),
                        scored.partition().specId(),
                        scored.score(),
                        scored.counts()))
            .toList();
    return new TableHealth(HealthScore.of(total), total, partitions.size(), worst);
  }

  private Map<PartitionId, PartitionSummary> summary(FrozenTable table, ManifestFile manifest) {
    return summaries.get(
        ManifestCacheKey.of(table, manifest),
        key -> {
          Map<PartitionId, PartitionSummary> summary = new HashMap<>();
          LiveManifestEntries.forEachLive(
              table,
              manifest,
              file ->
                  summary
                      .computeIfAbsent(PartitionId.of(file), partition -> new PartitionSummary())
                      .add(file));
          return summary;
        });
  }
}
