package io.sinter.engine.internal.plan;

import static io.sinter.engine.TestWarehouse.BY_PART;
import static io.sinter.engine.TestWarehouse.SCHEMA;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.Compactions;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.time.Instant;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CompactionBacklogTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  @Test
  void deletionVectorsThatShareAFileCountAsTheRunCountsThem() {
    Table table = WAREHOUSE.table(3);
    appendFragments(table, "a", 0, 3);
    new TableWriter(table).sharingDeleteFiles().delete(row -> row.id() % 10 == 0);

    CompactionBacklog.Share full =
        new CompactionBacklog(
                new SnapshotFilesCache(100).ofHead(FrozenTable.of(table)), Instant.now())
            .add(new JobRequest(RunType.FULL, Policy.of(table), false), () -> {});

    assertThat(full.deleteFiles())
        .isEqualTo(Compactions.scheduled(table, RunType.FULL).removed().deleteFiles())
        .isEqualTo(3);
  }

  @Test
  void countsEveryBatchAndNothingTwice() {
    Table table = WAREHOUSE.table(2, SCHEMA, BY_PART, "sinter.lite.min-files", "1");
    appendFragments(table, "a", 0, 3);
    appendFragments(table, "b", 100, 3);
    appendFragments(table, "larger than a batch", 200, 6);
    new TableWriter(table).deleteKeys(rows("a", 0, 1), "id");
    CompactionBacklog backlog =
        new CompactionBacklog(
            new SnapshotFilesCache(4).ofHead(FrozenTable.of(table)), Instant.now());

    CompactionBacklog.Share full =
        backlog.add(new JobRequest(RunType.FULL, Policy.of(table), false), () -> {});
    CompactionBacklog.Share lite =
        backlog.add(new JobRequest(RunType.LITE, Policy.of(table), false), () -> {});

    assertThat(full.partitions()).isEqualTo(3);
    assertThat(full.rewritten().dataFiles()).isEqualTo(12);
    assertThat(full.rewritten().dataBytes())
        .isEqualTo(TableFiles.data(table).stream().mapToLong(DataFile::fileSizeInBytes).sum());
    assertThat(full.deleteFiles()).isEqualTo(1);
    assertThat(lite).isEqualTo(new CompactionBacklog.Share(0, Totals.NONE, 0, Totals.NONE, null));
  }
}
