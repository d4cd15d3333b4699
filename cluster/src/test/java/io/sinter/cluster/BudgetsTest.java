package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sinter.cluster.api.SavingsAccount;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.store.Run;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.reads.ReportedScan;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;
import org.junit.jupiter.api.Test;

/** Which work goes first, and when it has to wait. The clock starts at 00:05 UTC. */
class BudgetsTest extends NodeFixture {
  private static final String AT_ONE = "0 1 * * *";

  @Test
  void queueGoesByReadsAndGainAndAnUnreadTableStillGetsItsTurn() {
    withSlots(0);
    Map.of("unread", 4, "unread-worse", 8, "loaded", 4, "busy", 4, "late", 4)
        .forEach((table, files) -> enable(table, create(table, files)));
    node.reads().recordLoads(name("loaded"), 50);
    scan("busy", 100);
    scan("late", 10_000);

    Stream.of("unread", "unread-worse", "loaded", "busy").forEach(this::submit);
    assertThat(queue()).containsExactly("busy", "loaded", "unread-worse", "unread");

    clock.advance(Duration.ofHours(5));
    submit("late");
    assertThat(queue()).endsWith("unread", "late");
  }

  @Test
  void whatFallsDueOutsideItsWindowWaitsForIt() {
    Table orders = create("orders", 3);
    enable(
        "orders",
        orders,
        "full.schedule=" + AT_ONE,
        "full.window=04:00-05:00",
        "time-zone=Africa/Lagos");
    clock.advance(Duration.ofHours(23));

    tickAfter(Duration.ofHours(1));
    tickAfter(Duration.ofMinutes(174));
    assertThat(runs(orders)).isEmpty();

    tickAfter(Duration.ofMinutes(1));
    tickAfter(Duration.ofMinutes(1));
    assertThat(history(orders)).containsExactly("full schedule success");
  }

  @Test
  void runThatItsBudgetCutsShortGoesOnEachDayUntilItIsDone() {
    Table orders = SmallFileTables.partitioned(client, name("orders").identifier(), 3);
    long partition = 2 * TableFiles.data(orders).get(0).fileSizeInBytes();
    assertThat(partition).isBetween(513L, 1023L);
    enable("orders", orders, "full.schedule=" + AT_ONE, "budget.table=1KB");

    tickAfter(Duration.ofHours(1));
    assertThat(TableFiles.data(orders)).hasSize(4);
    assertThat(runs(orders).get(0).result().counts()).isEqualTo(Map.of("groups-put-off", 1L));
    await().until(() -> !node.scheduler().due().isEmpty());
    tickAfter(Duration.ofHours(22));
    assertThat(runs(orders)).hasSize(1);

    tickAfter(Duration.ofMinutes(55));
    assertThat(history(orders)).containsExactly("full schedule success", "full schedule success");
    assertThat(TableFiles.data(orders)).hasSize(3);
    assertThat(Rows.ids(orders)).isEqualTo(SmallFileTables.ids(6));
    assertThat(SavingsAccount.of(store.counters().of(id(orders))).measured().groupsThrownAway())
        .isZero();
  }

  @Test
  void runThatSpendsItsBudgetAndIsDoneWaitsForItsSchedule() {
    Table orders = create("orders", 5);
    enable("orders", orders, "full.schedule=" + AT_ONE, "budget.table=1KB");

    tickAfter(Duration.ofHours(1));
    node.scheduler().onRunEnded(runs(orders).get(0));
    tickAfter(Duration.ofHours(23));

    assertThat(history(orders)).containsExactly("full schedule success");
  }

  @Test
  void catalogsBudgetGoesToTheTableThatPaysMostAndTheNextDayToTheOther() {
    withSlots(1);
    Table unread = create("unread", 5);
    Table read = create("read", 5);
    enable("unread", unread, "lite.schedule=" + AT_ONE, "budget.catalog=1KB");
    enable("read", read, "lite.schedule=" + AT_ONE, "budget.catalog=1KB");
    scan("read", 2);

    tickAfter(Duration.ofHours(1));
    assertThat(history(read)).containsExactly("lite schedule success");
    assertThat(history(unread)).containsExactly("lite schedule skipped");
    assertThat(runs(unread).get(0).reason()).contains("deferred", "1KB of sinter.budget.catalog");
    await().until(() -> !node.scheduler().due().isEmpty());

    SmallFileTables.append(read, 4);
    node.refresher().refresh(name("read"));
    tickAfter(Duration.ofDays(1));
    assertThat(history(unread)).startsWith("lite schedule success");
    assertThat(history(read)).startsWith("lite schedule skipped");
  }

  @Test
  void runOfAPersonIsNotHeldAndCountsAgainstTheBudget() {
    Table orders = create("orders", 5);
    enable("orders", orders, "lite.window=12:00-13:00", "budget.table=1KB");

    assertThat(ended(trigger("orders", RunType.LITE)).status()).isEqualTo(Run.Status.SUCCESS);
    SmallFileTables.append(orders, 5);
    assertThat(
            ended(node.runs().start(name("orders"), RunType.FULL, Run.Trigger.BATCH, Map.of()))
                .reason())
        .contains("1KB of sinter.budget.table");
    assertThat(ended(trigger("orders", RunType.FULL)).status()).isEqualTo(Run.Status.SUCCESS);
  }

  @Test
  void workThatIsCancelledCountsAsThrownAwayAndNotAsRewritten() throws InterruptedException {
    Table orders = create("orders", 3);
    long bytes = TableFiles.data(orders).stream().mapToLong(DataFile::fileSizeInBytes).sum();
    holding = true;
    Run run = trigger("orders", RunType.FULL);
    merges.acquire();

    store.runs().cancel(run.id(), "No longer wanted.");
    ended(run);

    store.runCounters().countBatch();
    SavingsAccount.Measured measured =
        SavingsAccount.of(store.counters().of(id(orders))).measured();
    assertThat(measured.groupsThrownAway()).isEqualTo(1);
    assertThat(measured.bytesThrownAway()).isEqualTo(bytes);
    assertThat(measured.bytesRewritten()).isZero();
    assertThat(measured.cpuSeconds()).isPositive();
  }

  private void withSlots(int slots) {
    node.close();
    NodeSettings settings = new NodeSettings(slots, Duration.ofMinutes(1), 50, Duration.ofDays(90));
    node = new Node(settings, catalogs, store, jobs, new SimpleMeterRegistry(), clock);
  }

  /** No run starts but by these keys. */
  private void enable(String name, Table table, String... keys) {
    UpdateProperties update = table.updateProperties();
    Stream.concat(
            Stream.of(
                "enabled=true",
                "manifests.enabled=false",
                "lite.on-commit=false",
                "lite.min-files=1",
                "full.min-files=1",
                "lite.schedule=never",
                "medium.schedule=never"),
            Stream.of(keys))
        .map(key -> key.split("="))
        .forEach(key -> update.set("sinter." + key[0], key[1]));
    update.commit();
    node.refresher().refresh(name(name));
    node.scheduler().tick();
  }

  private void scan(String table, int times) {
    for (int time = 0; time < times; time++) {
      node.reads().recordScan(name(table), new ReportedScan(Set.of(), 5, 0, null));
    }
    node.reads().save();
  }

  private void submit(String table) {
    node.runs().start(name(table), RunType.LITE, Run.Trigger.BATCH, Map.of());
  }

  private List<String> queue() {
    return node.queue().order().stream()
        .map(run -> store.runs().find(run).orElseThrow().name().name())
        .toList();
  }

  private static TableId id(Table table) {
    return TableId.of(CATALOG, table);
  }
}
