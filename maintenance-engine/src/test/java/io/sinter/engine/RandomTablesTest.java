package io.sinter.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.health.HealthReader;
import io.sinter.engine.internal.health.TableHealth;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.RandomTable;
import io.sinter.testing.Rows;
import io.sinter.testing.Seeds;
import io.sinter.testing.TableFiles;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Try more seeds with {@code -Dseeds=500}, or one with {@code -Dfirst-seed=N -Dseeds=1}. */
class RandomTablesTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  static LongStream seeds() {
    return Seeds.range(1, 12);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void everyTypeKeepsRowsAndSettles(long seed) {
    RandomTable random = new RandomTable(WAREHOUSE.catalog(), WAREHOUSE.newName(), seed);
    Table table = random.table();
    table
        .updateProperties()
        .set("sinter.target-file-size", seed % 2 == 0 ? "16KB" : "1MB")
        .set("sinter.small-file-size", seed % 2 == 0 ? "4KB" : "8KB")
        // No job is left that deletes by key under an old spec.
        .set("sinter.full.force-repartition", "true")
        .commit();
    random.grow(6);
    for (int round = 0; round < 3; round++) {
      RunType type =
          List.of(RunType.LITE, RunType.MEDIUM, RunType.FULL).get(Math.floorMod(seed + round, 3));
      random.grow(4);
      String story = "seed " + seed + ", " + type + " after\n" + random;
      List<Map<String, Object>> before = rows(table, table.currentSnapshot().firstRowId() != null);
      boolean lineage = table.currentSnapshot().firstRowId() != null;

      Outcome outcome = Compactions.run(table, type);

      assertThat(outcome.status())
          .as("%s: %s", outcome.reason(), story)
          .isNotEqualTo(Outcome.Status.FAILED);
      assertThat(rows(table, lineage)).as(story).isEqualTo(before);
      assertThat(TableFiles.equalityDeletes(table)).as(story).isEmpty();
      if (type == RunType.FULL) {
        assertThat(TableFiles.deletes(table)).as(story).isEmpty();
        assertThat(TableFiles.data(table))
            .as(story)
            .allMatch(file -> file.specId() == table.spec().specId());
        TableHealth health =
            new HealthReader(new SnapshotFilesCache())
                .read(FrozenTable.of(table), Policy.of(table).fileSizes());
        assertThat(health.score().score()).as("%s: %s", health, story).isEqualTo(100);
      }
      Outcome again =
          type == RunType.FULL ? Compactions.scheduled(table, type) : Compactions.run(table, type);
      assertThat(again.status()).as("%s: %s", again, story).isEqualTo(Outcome.Status.SKIPPED);
    }
    assertThat(TableFiles.missing(table)).isEmpty();
    assertThat(Compactions.strays(table)).noneMatch(file -> file.contains("/sinter-"));
  }

  /** After an upgrade to version 3, rows have no ids until the next commit. */
  private static List<Map<String, Object>> rows(Table table, boolean lineage) {
    return lineage ? Rows.withLineage(table) : Rows.of(table);
  }
}
