package io.sinter.engine.internal.cleanup;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.api.RunType.EXPIRE;
import static io.sinter.engine.internal.cleanup.Cleanups.compacted;
import static io.sinter.engine.internal.cleanup.Cleanups.snapshotIds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.internal.policy.PolicyLayer;
import java.time.Duration;
import java.util.Map;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Iceberg's own settings of a table of four snapshots, against those that it inherits. */
class OwnHistoryTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.rest();

  private static final String AGE = "history.expire.max-snapshot-age-ms";
  private static final Map<String, String> SHORT =
      Map.of("expire.older-than", "1h", "expire.retain-last", "2");
  private static final PolicyLayer NAMESPACE = PolicyLayer.ofSettings("namespace sales", SHORT);

  @ParameterizedTest
  @CsvSource({
    "history.expire.max-snapshot-age-ms, 31536000000, 4",
    "history.expire.max-snapshot-age-ms, 1, 2",
    "history.expire.min-snapshots-to-keep, 3, 3",
    "history.expire.min-snapshots-to-keep, 1, 2"
  })
  void longerOfTheTablesAndTheInheritedValueHolds(String property, String value, int kept) {
    Table table = compacted(WAREHOUSE.table(2));
    table.updateProperties().set(property, value).commit();

    later(table).scheduled(EXPIRE, NAMESPACE);

    assertThat(snapshotIds(table)).hasSize(kept);
  }

  @Test
  void unreadableHistoryIsNotTakenForAShortOne() {
    Table table = compacted(WAREHOUSE.table(2));
    table.updateProperties().set(AGE, "365d").commit();

    assertFailed(later(table).scheduled(EXPIRE, NAMESPACE), AGE);

    assertThat(snapshotIds(table)).hasSize(4);
  }

  @Test
  void tablesOwnKeyAndARunsStillShortenIt() {
    Table table = compacted(WAREHOUSE.table(2));
    table.updateProperties().set(AGE, "31536000000").commit();
    assertThat(later(table).preview(EXPIRE, "expire.older-than", "1h").snapshots()).hasSize(3);

    table.updateProperties().set("Sinter.expire.older-than", "2h").commit();
    later(table).scheduled(EXPIRE, NAMESPACE);

    assertThat(snapshotIds(table)).hasSize(2);
  }

  @Test
  void fixedValueDoesNotShortenItEither() {
    Table table = compacted(WAREHOUSE.table(2));
    table.updateProperties().set(AGE, "31536000000").set("sinter.expire.older-than", "1h").commit();

    later(table).scheduled(EXPIRE, PolicyLayer.ofFixedPolicy("lake", SHORT));

    assertThat(snapshotIds(table)).hasSize(4);
  }

  @Test
  void ownerShortensNeitherAFixedCountNorAFixedHold() {
    Table table = compacted(WAREHOUSE.table(2));
    table.manageSnapshots().setMinSnapshotsToKeep("main", 1).commit();
    table
        .updateProperties()
        .set("sinter.expire.retain-last", "none")
        .set("sinter.hold.audit", "2999-01-01T00:00:00Z")
        .commit();
    Map<String, String> hold =
        Map.of("hold.audit", "2000-01-01T00:00:00Z", "expire.retain-last", "1");

    assertSkipped(
        later(table).scheduled(EXPIRE, PolicyLayer.ofFixedPolicy("lake", hold)), "No snapshot");
    assertSucceeded(
        later(table)
            .scheduled(
                EXPIRE, PolicyLayer.ofFixedPolicy("lake", Map.of("expire.retain-last", "3"))));

    assertThat(snapshotIds(table)).hasSize(3);
  }

  private static Cleanups later(Table table) {
    return Cleanups.of(table).after(Duration.ofDays(10));
  }
}
