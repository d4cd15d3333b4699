package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.schedule.Blocker;
import io.sinter.cluster.schedule.Eligibility;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunInProgressException;
import io.sinter.engine.api.RunType;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;

/** The clock starts at 00:05 UTC. */
class SchedulingTest extends NodeFixture {
  @Test
  void commitQueuesLiteNoMoreOftenThanTheInterval() {
    Table orders = create("orders", 3, ENABLED);
    look("orders");
    tickAfter(Duration.ZERO);
    assertThat(history(orders)).containsExactly("lite commit success");

    SmallFileTables.append(orders, 3);
    look("orders");
    tickAfter(Duration.ofSeconds(299));
    assertThat(runs(orders)).hasSize(1);

    tickAfter(Duration.ofSeconds(1));
    assertThat(history(orders)).containsExactly("lite commit success", "lite commit success");
    assertThat(TableFiles.data(orders)).hasSize(1);
    assertThat(Rows.ids(orders)).isEqualTo(SmallFileTables.ids(6));
  }

  @Test
  void commitThatEnablesATableQueuesLiteIfThereIsWork() {
    Table many = create("many", 10);
    Table few = create("few", 9, "sinter.enabled", "true");
    Table quiet =
        create(
            "quiet",
            2,
            "sinter.enabled",
            "true",
            "sinter.lite.min-files",
            "1",
            "sinter.lite.on-commit",
            "false");
    look("many", "few", "quiet");
    tickAfter(Duration.ZERO);
    assertThat(runs(many)).isEmpty();

    SmallFileTables.append(many, 1);
    many.updateProperties().set("sinter.enabled", "true").commit();
    look("many");
    tickAfter(Duration.ZERO);

    assertThat(history(many)).containsExactly("lite commit success");
    assertThat(runs(few)).isEmpty();
    assertThat(runs(quiet)).isEmpty();
  }

  @Test
  void cronFiresOnceAtItsTimeInItsZone() {
    Table orders =
        scheduled("sinter.medium.schedule", "0 6 * * *", "sinter.time-zone", "Asia/Kolkata");

    tickAfter(Duration.ofMinutes(24));
    assertThat(runs(orders)).isEmpty();
    tickAfter(Duration.ofMinutes(1));
    tickAfter(Duration.ofMinutes(1));

    assertThat(history(orders)).containsExactly("medium schedule success");
  }

  @Test
  void ofTypesDueTogetherOnlyTheHighestRuns() {
    Table orders =
        scheduled(
            "sinter.lite.schedule",
            "10,20,30 * * * *",
            "sinter.medium.schedule",
            "10,20 * * * *",
            "sinter.full.schedule",
            "10 * * * *");

    for (int i = 0; i < 6; i++) {
      tickAfter(Duration.ofMinutes(5));
    }

    assertThat(history(orders))
        .containsExactly(
            "lite schedule skipped", "medium schedule skipped", "full schedule success");
    assertThat(runs(orders).get(0).reason()).isNotBlank();
  }

  @Test
  void whatFallsDueDuringARunWaitsForIt() throws InterruptedException {
    Table orders = scheduled("sinter.full.schedule", "6 * * * *");
    holding = true;
    Run first = trigger("orders", RunType.LITE);
    merges.acquire();

    SmallFileTables.append(orders, 2);
    clock.advance(Duration.ofMinutes(1));
    node.scheduler().tick();
    assertThat(history(orders)).containsExactly("lite manual running");
    assertThatThrownBy(() -> trigger("orders", RunType.FULL))
        .isInstanceOf(RunInProgressException.class)
        .hasMessageContaining(first.id());

    holding = false;
    ended(first);
    tickAfter(Duration.ZERO);
    assertThat(history(orders)).containsExactly("full schedule success", "lite manual success");
  }

  @Test
  void tableThatIsSwitchedOffLosesWhatWasDue() {
    Table orders = create("orders", 3, ENABLED);
    look("orders");
    assertThat(node.scheduler().due()).hasSize(1);

    orders.updateProperties().set("sinter.enabled", "false").commit();
    look("orders");
    tickAfter(Duration.ZERO);
    tickAfter(Duration.ofHours(9));

    assertThat(runs(orders)).isEmpty();
  }

  @Test
  void liteThatKeepsFailingRestsLongerEachTime() {
    Table orders =
        create(
            "orders",
            2,
            "sinter.enabled",
            "true",
            "sinter.lite.min-files",
            "1",
            "sinter.lite.min-interval",
            "0s");
    SmallFileTables.makeUnreadable(TableFiles.data(orders).get(0));

    for (int i = 0; i < 3; i++) {
      look("orders");
      tickAfter(Duration.ZERO);
    }
    assertThat(history(orders)).containsExactly("lite commit failed");

    clock.advance(Duration.ofMinutes(1));
    look("orders");
    tickAfter(Duration.ZERO);
    assertThat(runs(orders)).hasSize(2);

    for (int minutes : List.of(5, 10)) {
      int before = runs(orders).size();
      clock.advance(Duration.ofMinutes(minutes - 1));
      look("orders");
      tickAfter(Duration.ZERO);
      assertThat(runs(orders)).hasSize(before);
      assertThat(new Eligibility(store, clock).backoffs(TableId.of(CATALOG, orders), RunType.LITE))
          .map(Blocker::rule)
          .containsExactly(Blocker.Rule.BACK_OFF);

      clock.advance(Duration.ofMinutes(1));
      look("orders");
      tickAfter(Duration.ZERO);
      assertThat(runs(orders)).hasSize(before + 1);
    }
  }

  @Test
  void longRunsLeaveSlotsForLite() throws InterruptedException {
    Stream.of("a", "b", "c", "d").forEach(table -> create(table, 2));
    holding = true;
    Stream.of("a", "b", "c").forEach(table -> trigger(table, RunType.FULL));
    merges.acquire(2);

    Run lite = trigger("d", RunType.LITE);
    merges.acquire();

    assertThat(store.runs().find(lite.id()).orElseThrow().status()).isEqualTo(Run.Status.RUNNING);
    assertThat(node.queue().order()).hasSize(1);
    holding = false;
    await().until(() -> store.runs().active().isEmpty());
  }

  @Test
  void manyNewFilesBringLiteForward() {
    Table orders = create("orders", 3, ENABLED);
    look("orders");
    tickAfter(Duration.ZERO);

    SmallFileTables.append(orders, 90);
    look("orders");
    tickAfter(Duration.ofSeconds(5));
    SmallFileTables.append(orders, 20);
    look("orders");
    tickAfter(Duration.ofSeconds(4));
    assertThat(runs(orders)).hasSize(1);
    tickAfter(Duration.ofSeconds(1));
    assertThat(runs(orders)).hasSize(2);

    SmallFileTables.append(orders, 90);
    look("orders");
    tickAfter(Duration.ofSeconds(60));
    assertThat(runs(orders)).hasSize(2);
  }

  /** A table that only these schedules maintain. */
  private Table scheduled(String... properties) {
    String[] quiet = {
      "sinter.enabled", "true", "sinter.lite.on-commit", "false", "sinter.lite.min-files", "1"
    };
    Table table =
        create(
            "orders",
            3,
            Stream.of(quiet, properties).flatMap(Arrays::stream).toArray(String[]::new));
    look("orders");
    node.scheduler().tick();
    return table;
  }

  private void look(String... tables) {
    Stream.of(tables).forEach(table -> node.refresher().refresh(name(table)));
  }
}
