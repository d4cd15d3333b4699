package io.sinter.engine;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import example.NightlyMaintenance;
import io.sinter.engine.api.MaintenancePlan;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.testing.TableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TableMaintenanceTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.rest();

  @Test
  void manualShowsTheExampleThatIsCompiledHere() throws IOException {
    String source = Files.readString(Path.of("src/test/java/example/NightlyMaintenance.java"));

    assertThat(Files.readString(Path.of("../docs/library.md")))
        .contains(source.substring(source.indexOf("import ")));
  }

  @Test
  void exampleCompactsAndLeavesNoFileOfItsOwn() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 4);

    Outcome outcome = NightlyMaintenance.compact(table);

    assertSucceeded(outcome);
    assertThat(outcome.removed().dataFiles()).isEqualTo(4);
    assertThat(TableFiles.data(table)).hasSize(1);
    assertHolds(table, ids(0, 40));
    assertThat(Compactions.strays(table)).isEmpty();
    assertThat(TableFiles.onDisk(table)).noneMatch(file -> file.endsWith(".rowmap"));
    assertThat(NightlyMaintenance.expire(table)).isFalse();
    assertThat(table.snapshots()).hasSize(5);
  }

  @Test
  void planChangesNothingAndSeesCommitsOfOtherClients() {
    Table table = WAREHOUSE.table(2);
    try (TableMaintenance maintenance = TableMaintenance.of(table)) {
      assertThat(maintenance.plan(RunType.LITE).preview().code()).isEqualTo(ReasonCode.NO_WORK);
      appendFragments(WAREHOUSE.reopen(table), "a", 0, 3);
      var before = TableFiles.onDisk(table);

      Preview preview = maintenance.plan(RunType.LITE).preview();

      assertThat(preview.verdict()).isEqualTo(Preview.Verdict.WORK);
      assertThat(preview.partitions()).map(Preview.PartitionWork::files).containsExactly(3);
      assertThat(TableFiles.onDisk(table)).isEqualTo(before);
    }
  }

  @Test
  void planExpiresOnlyTheSnapshotsThatItsPreviewShowed() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 3);
    try (TableMaintenance maintenance = TableMaintenance.of(table)) {
      maintenance.set("expire.older-than", "0s").set("delete-delay", "0s");
      MaintenancePlan plan = maintenance.plan(RunType.EXPIRE);
      appendFragments(WAREHOUSE.reopen(table), "a", 30, 2);

      assertSucceeded(plan.run());

      table.refresh();
      assertThat(plan.preview().snapshots()).hasSize(2).allMatch(id -> table.snapshot(id) == null);
      assertThat(table.snapshots()).hasSize(3);
      assertThat(plan.preview().files())
          .isNotEmpty()
          .noneMatch(file -> table.io().newInputFile(file.location()).exists());
      assertHolds(table, ids(0, 50));
    }
  }

  @Test
  void expiryKeepsTheHistoryThatTheTableAsksFor() {
    Table table = WAREHOUSE.table(2, "history.expire.min-snapshots-to-keep", "3");
    appendFragments(table, "a", 0, 4);
    try (TableMaintenance maintenance = TableMaintenance.of(table)) {
      assertSucceeded(maintenance.set("expire.older-than", "0s").run(RunType.EXPIRE));
    }

    table.refresh();
    assertThat(table.snapshots()).hasSize(3);
  }

  @Test
  void unknownKeysValuesAndJobsAreRefusedByName() {
    try (TableMaintenance maintenance = TableMaintenance.of(WAREHOUSE.table(2))) {
      assertThatThrownBy(() -> maintenance.run(RunType.named("vacuum")))
          .hasMessageContaining("vacuum");
      assertThatThrownBy(() -> maintenance.set("target-file-size", "big").run(RunType.FULL))
          .hasMessageContaining("big");
      assertThatThrownBy(() -> maintenance.set("bogus", "1MB").plan(RunType.FULL))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("sinter.bogus");
    }
  }

  @Test
  void smallFileSizeMayExceedTheDefaultTargetAndAKeyMayBeSetAgain() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 4);
    try (TableMaintenance maintenance = TableMaintenance.of(table)) {
      maintenance.set("small-file-size", "1GB").set("target-file-size", "1MB");

      assertSucceeded(maintenance.set("Sinter.Target-File-Size", "2GB").run(RunType.LITE));
    }
  }
}
