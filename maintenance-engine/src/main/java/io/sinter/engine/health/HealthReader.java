package io.sinter.engine.health;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.engine.layout.ManifestKey;
import io.sinter.engine.layout.Manifests;
import io.sinter.engine.layout.Partition;
import io.sinter.engine.policy.FileSizes;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.Parallel;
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
  private final Cache<ManifestKey, Map<Partition, Tally>> summaries =
      Caffeine.newBuilder()
          .maximumWeight(Runtime.getRuntime().maxMemory() / 10)
          .<ManifestKey, Map<Partition, Tally>>weigher(
              (key, summary) -> 400 + summary.values().stream().mapToInt(Tally::weight).sum())
          .build();

  /** The health of the main branch. Throws if a manifest cannot be read. */
  public Health read(FrozenTable table, FileSizes sizes) {
    Snapshot head = table.currentSnapshot();
    List<ManifestFile> manifests =
        head == null
            ? List.of()
            : head.allManifests(table.io()).stream().filter(Manifests::hasLiveFiles).toList();
    Map<Partition, List<Tally>> tallies = new LinkedHashMap<>();
    for (Map<Partition, Tally> summary :
        Parallel.map(manifests, manifest -> summary(table, manifest))) {
      summary.forEach(
          (partition, tally) ->
              tallies.computeIfAbsent(partition, key -> new ArrayList<>()).add(tally));
    }

    record Scored(Partition partition, Counts counts, Score score) {}
    List<Scored> partitions = new ArrayList<>();
    tallies.forEach(
        (partition, parts) -> {
          Counts counts = Tally.count(parts, sizes);
          partitions.add(new Scored(partition, counts, Score.of(counts)));
        });
    Counts total = partitions.stream().map(Scored::counts).reduce(Counts.NONE, Counts::plus);
    List<Health.OfPartition> worst =
        partitions.stream()
            .sorted(Comparator.comparingInt(scored -> scored.score().score()))
            .limit(Health.PARTITIONS_SHOWN)
            .map(
                scored ->
                    new Health.OfPartition(
                        scored.partition().path(table),
                        scored.partition().specId(),
                        scored.score(),
                        scored.counts()))
            .toList();
    return new Health(Score.of(total), total, partitions.size(), worst);
  }

  private Map<Partition, Tally> summary(FrozenTable table, ManifestFile manifest) {
    return summaries.get(
        ManifestKey.of(table, manifest),
        key -> {
          Map<Partition, Tally> summary = new HashMap<>();
          Manifests.forEachLive(
              table,
              manifest,
              file ->
                  summary.computeIfAbsent(Partition.of(file), partition -> new Tally()).add(file));
          return summary;
        });
  }
}
