package io.sinter.engine.internal.health;

import static io.sinter.engine.MetadataOnlyFiles.KB;
import static io.sinter.engine.MetadataOnlyFiles.MB;
import static io.sinter.engine.MetadataOnlyFiles.times;
import static io.sinter.engine.TestWarehouse.BY_PART;
import static io.sinter.engine.TestWarehouse.SCHEMA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.sinter.engine.MetadataOnlyFiles;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.policy.FileSizes;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotFoundException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableHealthTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  private static final FileSizes SIZES = new FileSizes(512 * MB, 64 * MB);

  private final Table table = WAREHOUSE.table(2, SCHEMA, BY_PART);
  private final MetadataOnlyFiles listed = new MetadataOnlyFiles(table);
  private final HealthReader reader = new HealthReader(new SnapshotFilesCache());

  @Test
  void emptyTableIsPerfect() {
    assertThat(health().score()).isEqualTo(new HealthScore(100, 40, 40, 20));
    assertThat(health().partitions()).isZero();
  }

  @Test
  void partitionsWithTheFewestFilesThatTheirBytesNeedArePerfect() {
    listed.append("a", KB);
    listed.append("b", 512 * MB, 400 * MB, KB);
    listed.append("c", 300 * MB, 300 * MB);

    assertThat(health().score().score()).isEqualTo(100);
  }

  @Test
  void fortyTinyFilesPutASmallTableUnderSeventy() {
    listed.append("a", times(40, KB));

    assertThat(health().score()).isEqualTo(new HealthScore(66, 6.8, 40, 20));
    assertThat(health().counts().excessFiles()).isEqualTo(39);
  }

  /** The example in docs/compaction.md. */
  @Test
  void eachKindOfFileLowersItsOwnPart() {
    List<DataFile> large = listed.append("a", times(12, 500_000_000));
    listed.append("a", times(21, MB));
    assertThat(health().score()).isEqualTo(new HealthScore(80, 20, 40, 20));

    for (int file = 0; file < 5; file++) {
      listed.deleteKeys("a", 300_500);
    }
    assertThat(health().score()).isEqualTo(new HealthScore(66, 20, 26.6, 20));

    listed.deletePositions(large.get(0), 2_000_000);
    assertThat(health().score()).isEqualTo(new HealthScore(63, 20, 26.6, 16.7));
  }

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3})
  @Tag("slow")
  void moreSmallFilesOrDeletesNeverRaiseAPart(long seed) {
    Random random = new Random(seed);
    List<DataFile> files =
        new ArrayList<>(listed.append("p0", random.longs(4, KB, 900 * MB).toArray()));
    HealthScore first = health().score();
    HealthScore before = first;
    for (int step = 0; step < 25; step++) {
      String part = "p" + random.nextInt(4);
      switch (random.nextInt(4)) {
        case 0 -> listed.deleteKeys(part, random.nextInt(1, 100_000));
        case 1 ->
            listed.deletePositions(
                files.get(random.nextInt(files.size())), random.nextInt(1, 1000));
        default ->
            files.addAll(
                listed.append(part, random.longs(random.nextInt(1, 9), 1, 64 * MB).toArray()));
      }
      HealthScore after = health().score();
      assertThat(after.smallFiles()).isBetween(0.0, before.smallFiles());
      assertThat(after.equalityDeletes()).isBetween(0.0, before.equalityDeletes());
      assertThat(after.positionDeletes()).isBetween(0.0, before.positionDeletes());
      before = after;
    }
    assertThat(before.score()).isLessThan(first.score());
  }

  @Test
  void worstPartitionsComeFirstWithTheirCounts() {
    listed.append("fine", 512 * MB);
    listed.append("poor", times(30, KB));
    listed.append("fair", times(3, KB));

    assertThat(health().worstPartitions())
        .extracting(TableHealth.PartitionHealth::partition, part -> part.counts().fragments())
        .containsExactly(tuple("part=poor", 30L), tuple("part=fair", 3L), tuple("part=fine", 0L));
    assertThat(health().counts().files().dataBytes()).isEqualTo(512 * MB + 33 * KB);
  }

  @Test
  void manifestIsReadOnceWhateverThePolicyAndAnUnreadableOneIsNeverHealthy() {
    listed.append("a", times(3, 20 * MB));
    health();
    table.io().deleteFile(table.currentSnapshot().allManifests(table.io()).get(0).path());
    listed.append("a", MB);

    assertThat(health().counts().fragments()).isEqualTo(4);
    assertThat(
            reader.read(FrozenTable.of(table), new FileSizes(16 * MB, 2 * MB)).counts().fragments())
        .isEqualTo(1);
    assertThatThrownBy(
            () -> new HealthReader(new SnapshotFilesCache()).read(FrozenTable.of(table), SIZES))
        .isInstanceOf(NotFoundException.class);
  }

  private TableHealth health() {
    return reader.read(FrozenTable.of(table), SIZES);
  }
}
