package io.sinter.cluster.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.health.TableHealth;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HealthCacheTest {
  private final HealthCache scores = new HealthCache(new SnapshotFilesCache());

  @Test
  void twinsAtOneSnapshotEachGetPartitionsInTheirOwnTypes(@TempDir Path folder) {
    try (JdbcCatalog catalog = ReferenceCatalog.backend(folder)) {
      Schema schema = new Schema(Types.NestedField.optional(1, "rate", Types.FloatType.get()));
      Table table =
          catalog.createTable(
              TableIdentifier.of("test", "one"),
              schema,
              PartitionSpec.builderFor(schema).identity("rate").build());
      TableWriter writer = new TableWriter(table);
      writer.append(writer.row(0.1f));
      Table twin =
          catalog.registerTable(
              TableIdentifier.of("test", "two"),
              FrozenTable.of(table).metadata().metadataFileLocation());
      twin.updateSchema().updateColumn("rate", Types.DoubleType.get()).commit();

      assertThat(partitions(twin)).containsExactly("rate=" + (double) 0.1f);
      assertThat(partitions(table)).containsExactly("rate=0.1");
    }
  }

  @Test
  void tableThatHasChangedSinceItsLookIsShownAtOneSnapshot(@TempDir Path folder) {
    try (JdbcCatalog catalog = ReferenceCatalog.backend(folder)) {
      Schema schema = new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));
      Table table = catalog.createTable(TableIdentifier.of("test", "one"), schema);
      SmallFileTables.append(table, 1);
      TableStatus earlier = seenByAnotherNode(table);
      SmallFileTables.append(table, 2);

      TableStatus shown = scores.withPartitions(earlier, () -> table);

      assertThat(shown.health().counts().files().dataFiles()).isEqualTo(3);
      assertThat(shown.loaded().snapshotId()).isEqualTo(table.currentSnapshot().snapshotId());
      assertThat(shown.loaded().snapshots()).isEqualTo(2);
    }
  }

  private List<String> partitions(Table table) {
    return scores
        .withPartitions(seenByAnotherNode(table), () -> table)
        .health()
        .worstPartitions()
        .stream()
        .map(TableHealth.PartitionHealth::partition)
        .toList();
  }

  private static TableStatus seenByAnotherNode(Table table) {
    FrozenTable frozen = FrozenTable.of(table);
    TableStatus.Loaded loaded =
        TableStatus.Loaded.of(
            TableId.of("lake", table),
            frozen,
            Policy.of(table),
            CommitRouting.initial(frozen.metadata().snapshots(), Set.of()),
            null,
            null,
            null);
    return new TableStatus(
        TableName.of("lake", TableIdentifier.parse(table.name())),
        loaded,
        true,
        new HealthCache(new SnapshotFilesCache()).summary(frozen, loaded, null),
        0,
        null,
        Instant.EPOCH);
  }
}
