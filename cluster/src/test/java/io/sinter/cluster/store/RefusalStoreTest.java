package io.sinter.cluster.store;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFiles;
import io.sinter.engine.internal.storage.Parallel;
import io.sinter.testing.ManualClock;
import io.sinter.testing.outside.TestStores;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RefusalStoreTest {
  private static final TableId ORDERS = new TableId("lake", "orders");

  @TempDir Path folder;

  private final ManualClock clock = new ManualClock(Instant.parse("2030-01-01T00:00:00Z"));
  private Store store;
  private RefusedFiles orders;

  @BeforeEach
  void open() {
    store = openAs("1.0");
    orders = store.refusals().of(ORDERS);
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void eachTableHasOneRefusalForEachLocation() {
    RefusedFiles namesake = store.refusals().of(new TableId("pond", ORDERS.uuid()));
    RefusedFile again = new RefusedFile("a", RefusedFile.Cause.DAMAGED, "Torn.", "new", "2@2");
    namesake.add(refused("b"));
    Parallel.forEach(List.of("c", "a", "b", "a", "c"), location -> orders.add(refused(location)));

    orders.add(again);
    orders.remove(List.of("b", "unknown"));
    orders.remove(List.of());

    assertThat(orders.all()).containsExactly(again, refused("c"));
    assertThat(namesake.all()).containsExactly(refused("b"));
    assertThat(store.refusals().of(new TableId("lake", "returns")).all()).isEmpty();
  }

  @Test
  void longAndOddTextComesBackAsItWas() {
    // Random, since PostgreSQL compresses a key before it finds it too long.
    Random random = new Random(1);
    String deep =
        IntStream.range(0, 5000).mapToObj(i -> "" + random.nextInt()).collect(joining("/"));
    List<RefusedFile> files =
        List.of(refused("a\0'; --?\n表😀"), refused("a\uFFFD'; --?\n表😀"), refused(deep));
    files.forEach(orders::add);
    assertThat(orders.all()).containsExactlyInAnyOrderElementsOf(files);

    orders.remove(List.of(files.get(0).location(), deep));
    assertThat(orders.all()).containsExactly(files.get(1));
  }

  @Test
  void releasesThatShareTheStoreSeeOnlyTheirOwn() {
    orders.add(refused("a"));
    try (Store newer = openAs("1.1");
        Store restarted = openAs("1.0")) {
      RefusedFiles later = newer.refusals().of(ORDERS);
      assertThat(later.all()).isEmpty();
      later.add(refused("b"));
      later.remove(List.of("a"));
      newer.refusals().trim();

      assertThat(later.all()).containsExactly(refused("b"));
      assertThat(restarted.refusals().of(ORDERS).all()).containsExactly(refused("a"));
    }
  }

  @Test
  void refusalsOfDroppedTablesAndOldReleasesAreTrimmedAndTheOthersStay() {
    store.refusals().of(new TableId("lake", "dropped")).add(refused("of-the-dropped"));
    try (Store older = openAs("0.9")) {
      older.refusals().of(ORDERS).add(refused("of-the-older"));
    }
    orders.add(refused("in-use"));

    for (int month = 0; month < 4; month++) {
      clock.advance(Duration.ofDays(30));
      store.refusals().trim();
      assertThat(orders.all()).containsExactly(refused("in-use"));
    }

    assertThat(TestStores.dump(folder)).contains("in-use").doesNotContain("of-the-");
  }

  @Test
  void outageInterruptsWhoeverAsks() {
    store.close();

    for (Runnable call :
        List.<Runnable>of(
            orders::all, () -> orders.add(refused("a")), () -> orders.remove(List.of("a")))) {
      assertThatThrownBy(call::run)
          .isInstanceOf(RunInterruptedException.class)
          .hasMessageStartingWith("The store failed: ");
    }
  }

  private Store openAs(String release) {
    return Store.open(TestStores.urlIn(folder), null, release, clock);
  }

  private static RefusedFile refused(String location) {
    return new RefusedFile(location, RefusedFile.Cause.TYPE, location + " is odd.", "old", "1@1");
  }
}
