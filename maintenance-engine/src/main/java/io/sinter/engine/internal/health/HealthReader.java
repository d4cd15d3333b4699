package io.sinter.engine.internal.health;

import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.policy.FileSizes;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Scores tables from the summaries of their manifests, so a commit costs only its new ones. */
public record HealthReader(SnapshotFilesCache fileCache) {
  /** The health of the main branch. Throws if a manifest cannot be read. */
  public TableHealth read(FrozenTable table, FileSizes sizes) {
    record Scored(PartitionId partition, HealthCounts counts, HealthScore score) {}
    List<Scored> partitions = new ArrayList<>();
    fileCache
        .indexOfHead(table)
        .byPartition(partition -> new PartitionCounter(sizes), PartitionCounter::add)
        .forEach(
            (partition, counter) -> {
              HealthCounts counts = counter.counts();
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
}
