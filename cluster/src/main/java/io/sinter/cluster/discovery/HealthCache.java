package io.sinter.cluster.discovery;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.health.HealthReader;
import io.sinter.engine.internal.health.TableHealth;
import io.sinter.engine.internal.policy.FileSizes;
import io.sinter.engine.internal.storage.FrozenTable;
import java.lang.ref.Reference;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Scores a table once for each snapshot, and keeps the bulky part of the result to itself. */
final class HealthCache {
  private static final int BYTES_PER_PARTITION = 400;

  /** All that a score depends on. */
  private record CacheKey(
      TableId table, @Nullable Long snapshotId, String partitioning, FileSizes sizes) {
    static CacheKey of(TableStatus.Loaded table) {
      return new CacheKey(table.id(), table.snapshotId(), table.partitioning(), table.sizes());
    }
  }

  private record Detail(CacheKey basis, TableHealth health) {}

  private final HealthReader reader;
  private final Cache<TableId, Detail> details =
      Caffeine.newBuilder()
          .maximumWeight(Runtime.getRuntime().maxMemory() / 50 / BYTES_PER_PARTITION)
          .<TableId, Detail>weigher((id, detail) -> 2 + detail.health().worstPartitions().size())
          .build();

  HealthCache(SnapshotFilesCache fileCache) {
    this.reader = new HealthReader(fileCache);
  }

  /** Alike on every node. It reads no storage. */
  static String partitioningDigest(FrozenTable table) {
    String specs =
        table.metadata().specs().stream()
            .map(spec -> spec.specId() + " " + spec.fields() + " " + spec.partitionType())
            .toList()
            .toString();
    return UUID.nameUUIDFromBytes(specs.getBytes(StandardCharsets.UTF_8)).toString();
  }

  /** The health without partitions. It reads nothing if {@code known} is of the same snapshot. */
  TableHealth summary(FrozenTable table, TableStatus.Loaded loaded, @Nullable TableStatus known) {
    if (known != null
        && known.health() != null
        && known.loaded() != null
        && CacheKey.of(known.loaded()).equals(CacheKey.of(loaded))) {
      return known.health();
    }
    TableHealth health = read(table, loaded);
    return new TableHealth(health.score(), health.counts(), health.partitions(), List.of());
  }

  /**
   * The status with its partitions. The table is loaded only if they have to be read again, and if
   * it has changed since, the whole status then speaks of its new snapshot.
   */
  TableStatus withPartitions(TableStatus status, Supplier<Table> load) {
    TableStatus.Loaded loaded = status.loaded();
    if (loaded == null || status.health() == null) {
      return status;
    }
    Detail detail = details.getIfPresent(loaded.id());
    if (detail != null && detail.basis().equals(CacheKey.of(loaded))) {
      return status.withHealth(loaded, detail.health());
    }
    Table table = load.get();
    try {
      if (!TableId.of(loaded.id().catalog(), table).equals(loaded.id())) {
        return status;
      }
      FrozenTable frozen = FrozenTable.of(table);
      TableStatus.Loaded now = loaded.at(frozen);
      return status.withHealth(now, read(frozen, now));
    } finally {
      // Iceberg closes a table's FileIO once the table is collected.
      Reference.reachabilityFence(table);
    }
  }

  private TableHealth read(FrozenTable table, TableStatus.Loaded loaded) {
    TableHealth health = reader.read(table, loaded.sizes());
    details.put(loaded.id(), new Detail(CacheKey.of(loaded), health));
    return health;
  }
}
