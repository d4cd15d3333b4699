package io.sinter.cluster.watch;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.health.Health;
import io.sinter.engine.health.HealthReader;
import io.sinter.engine.policy.FileSizes;
import io.sinter.engine.storage.FrozenTable;
import java.lang.ref.Reference;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Scores a table once for each snapshot, and keeps the bulky part of the result to itself. */
final class Scores {
  private static final int BYTES_PER_PARTITION = 400;

  /** All that a score depends on. */
  private record Basis(
      TableId table, @Nullable Long snapshotId, String partitioning, FileSizes sizes) {
    static Basis of(TableStatus.Loaded table) {
      return new Basis(table.id(), table.snapshotId(), table.partitioning(), table.sizes());
    }
  }

  private record Detail(Basis basis, Health health) {}

  private final HealthReader reader = new HealthReader();
  private final Cache<TableId, Detail> details =
      Caffeine.newBuilder()
          .maximumWeight(Runtime.getRuntime().maxMemory() / 50 / BYTES_PER_PARTITION)
          .<TableId, Detail>weigher((id, detail) -> 2 + detail.health().worstPartitions().size())
          .build();

  /** Alike on every node. It reads no storage. */
  static String partitioning(FrozenTable table) {
    String specs =
        table.metadata().specs().stream()
            .map(spec -> spec.specId() + " " + spec.fields() + " " + spec.partitionType())
            .toList()
            .toString();
    return UUID.nameUUIDFromBytes(specs.getBytes(StandardCharsets.UTF_8)).toString();
  }

  /**
   * The health without partitions. It reads no storage if {@code known} is of the same snapshot.
   */
  Health brief(FrozenTable table, TableStatus.Loaded loaded, @Nullable TableStatus known) {
    if (known != null
        && known.health() != null
        && known.loaded() != null
        && Basis.of(known.loaded()).equals(Basis.of(loaded))) {
      return known.health();
    }
    Health health = read(table, loaded);
    return new Health(health.score(), health.counts(), health.partitions(), List.of());
  }

  /** The health with partitions. The table is loaded only if they have to be read again. */
  Optional<Health> full(TableStatus.Loaded loaded, Supplier<Table> load) {
    Detail detail = details.getIfPresent(loaded.id());
    if (detail != null && detail.basis().equals(Basis.of(loaded))) {
      return Optional.of(detail.health());
    }
    Table table = load.get();
    try {
      return TableId.of(loaded.id().catalog(), table).equals(loaded.id())
          ? Optional.of(read(FrozenTable.of(table), loaded))
          : Optional.empty();
    } finally {
      // Iceberg closes a table's FileIO once the table is collected.
      Reference.reachabilityFence(table);
    }
  }

  private Health read(FrozenTable table, TableStatus.Loaded loaded) {
    Health health = reader.read(table, loaded.sizes());
    Snapshot head = table.currentSnapshot();
    Basis basis =
        new Basis(
            loaded.id(),
            head == null ? null : head.snapshotId(),
            partitioning(table),
            loaded.sizes());
    details.put(loaded.id(), new Detail(basis, health));
    return health;
  }
}
