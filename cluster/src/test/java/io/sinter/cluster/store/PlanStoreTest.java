package io.sinter.cluster.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.plan.FileDigests;
import io.sinter.engine.internal.plan.MetadataIds;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.testing.ManualClock;
import io.sinter.testing.outside.TestStores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlanStoreTest {
  private static final TableName NAME = new TableName("lake", List.of("sales"), "orders");

  @TempDir Path folder;
  private final ManualClock clock = new ManualClock(Instant.now());
  private Store store;

  @BeforeEach
  void open() {
    store = Store.open(TestStores.urlIn(folder), null, "", clock);
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  @Tag("slow")
  void millionFilesTakeElevenMegabytes() {
    String id = store.plans().save(plan("a", 1_000_000));

    FileDigests files = store.plans().find(id).orElseThrow().removals().files();

    assertThat(locations(0, 1_000_000).allMatch(files::contains)).isTrue();
    assertThat(locations(1_000_000, 1_100_000).noneMatch(files::contains)).isTrue();
    assertThat(storedBytes()).isLessThan(11_000_000);
  }

  @Test
  void previewsOfOneTablePushOutOnlyItsOwnOldestAndNeverThePlanOfARun() {
    PlanStore plans = limited(new PlanStore.Limits(3, 1 << 20, 10, 1 << 20));
    String other = plans.save(plan("b", 1));
    SavedPlan running = plan("a", 1);
    String inUse = plans.save(running);
    store.runs().createConfirmed(NAME, inUse, running, null);

    List<String> ids = Stream.generate(() -> plans.save(plan("a", 1))).limit(20).toList();

    assertThat(ids).filteredOn(id -> plans.find(id).isPresent()).isEqualTo(ids.subList(17, 20));
    assertThat(plans.find(other)).isPresent();
    assertThat(plans.find(inUse)).isPresent();
  }

  @Test
  void previewsOfManyTablesStayWithinTheLimits() {
    PlanStore plans = limited(new PlanStore.Limits(3, 1 << 20, 10, 50_000));

    List<String> small =
        IntStream.range(0, 20).mapToObj(n -> plans.save(plan("t" + n, 1))).toList();
    assertThat(small).filteredOn(id -> plans.find(id).isPresent()).isEqualTo(small.subList(10, 20));
    List<String> large =
        IntStream.range(0, 9).mapToObj(n -> plans.save(plan("t" + n, 1000))).toList();

    assertThat(storedBytes()).isLessThanOrEqualTo(50_000);
    assertThat(plans.find(large.get(8))).isPresent();
  }

  @Test
  void storeAdoptsOnlyAPlanThatIsAsItWasWritten() throws IOException {
    PlanFolder loose = new PlanFolder(folder.resolve("plans"));
    String sound = loose.save(plan("a", 1));
    String changed = loose.save(plan("a", 2));
    Path file = loose.path().resolve(changed + ".plan");
    Files.writeString(file, Files.readString(file).replace("orphans", "expire"));

    List.of(sound, changed, "../plans/" + sound, "\0")
        .forEach(id -> store.plans().importFrom(id, loose));

    assertThat(store.plans().find(sound)).isPresent();
    assertThat(store.plans().find(changed)).isEmpty();
    Files.setLastModifiedTime(file, FileTime.from(clock.instant().minus(Duration.ofHours(25))));
    loose.save(plan("a", 3));
    assertThat(file).doesNotExist();
  }

  private PlanStore limited(PlanStore.Limits limits) {
    return new PlanStore(store.database().sql(), clock, limits);
  }

  private long storedBytes() {
    return store
        .database()
        .sql()
        .withHandle(
            handle -> handle.select("SELECT SUM(LENGTH(plan)) FROM plans").mapTo(Long.class).one());
  }

  private SavedPlan plan(String table, int files) {
    clock.advance(Duration.ofSeconds(1));
    return new SavedPlan(
        NAME,
        new TableId("lake", table),
        RunType.ORPHANS,
        Map.of(),
        clock.instant(),
        new PlannedRemovals(
            Set.of(), Map.of(), MetadataIds.NONE, FileDigests.of(locations(0, files)), null));
  }

  private static Stream<String> locations(int from, int to) {
    return IntStream.range(from, to).mapToObj(n -> "s3://lake/sales/orders/data/" + n + ".parquet");
  }
}
