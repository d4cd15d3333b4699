package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.execute.EndedRunCleaner;
import io.sinter.cluster.execute.StandaloneRunner;
import io.sinter.cluster.execute.TableLocator;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunInProgressException;
import io.sinter.cluster.store.RunStore;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunJournal;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class InterruptionTest extends NodeFixture {
  @Test
  void runThatAStopInterruptsIsResumedAfterTheRestart() throws InterruptedException {
    Table orders = create("orders", 4);
    holding = true;
    Run run = trigger("orders", RunType.MEDIUM);
    merges.acquire();

    node.close();
    assertThat(history(orders)).containsExactly("medium manual queued");
    holding = false;
    node = newNode();
    node.start();

    Run after = ended(run);
    assertThat(after.status()).isEqualTo(Run.Status.SUCCESS);
    assertThat(after.attempt()).isEqualTo(2);
    assertThat(after.result().removed().dataFiles()).isEqualTo(4);
    assertThat(after.result().added().dataFiles()).isEqualTo(1);
    assertThat(Rows.ids(orders)).isEqualTo(SmallFileTables.ids(4));
    assertThat(strayDataFiles(orders)).isEmpty();
  }

  @Test
  void runOfADeadMemberIsTakenOverAndItsOutputRemoved() throws IOException {
    Table orders = create("orders", 2);
    Run dead = claimedBy("member:gone", orders);
    RunJournal journal = store.receipts().journal(dead, Duration.ofHours(1));
    String half = orders.location() + "/data/half-written.parquet";
    journal.recordNewFile(half);
    Files.writeString(Path.of(half), "PAR1");

    node.start();

    assertThat(ended(dead).status()).isEqualTo(Run.Status.SUCCESS);
    assertThat(strayDataFiles(orders)).isEmpty();
    assertThatThrownBy(() -> journal.recordNewFile("another"))
        .as("the first attempt can change nothing")
        .isInstanceOf(CancellationException.class);
  }

  @Test
  @Tag("slow")
  void resumedFullKeepsWhatItHadPublished() {
    Table orders = create("orders", 3);
    Run dead =
        store
            .runs()
            .create(
                name("orders"),
                TableId.of(CATALOG, orders),
                RunType.FULL,
                Run.Trigger.MANUAL,
                Map.of(),
                "member:gone");
    RunContext context =
        RunContext.standalone().withJournal(store.receipts().journal(dead, Duration.ofDays(30)));
    jobs.runner()
        .run(
            catalogs.load(name("orders")),
            new JobRequest(RunType.FULL, Policy.of(orders), true),
            CleanupContext.standalone(),
            context);
    Set<String> published = TableFiles.locations(TableFiles.data(orders));

    node.start();

    assertThat(ended(dead).status()).isEqualTo(Run.Status.SUCCESS);
    assertThat(ended(dead).result().removed().dataFiles()).isEqualTo(3);
    assertThat(TableFiles.locations(TableFiles.data(orders))).isEqualTo(published);
  }

  @Test
  @Tag("slow")
  void runThatKeepsBringingItsWorkerDownIsGivenUp() {
    Run run = claimedBy("member:gone", create("orders", 2));
    for (int i = 0; i < 4; i++) {
      store.runs().countInterruption(run);
      store.runs().release(run);
      run = store.runs().claim(run.id(), "member:gone").orElseThrow();
    }
    Run handedOver = claimedBy("member:gone", create("returns", 2));
    for (int i = 0; i < 4; i++) {
      store.runs().release(handedOver);
      handedOver = store.runs().claim(handedOver.id(), "member:gone").orElseThrow();
    }

    node.start();

    assertThat(ended(run).reason()).isEqualTo("It was interrupted 5 times.");
    assertThat(ended(handedOver).status()).isEqualTo(Run.Status.SUCCESS);
  }

  @Test
  void cancelledRunPublishesNothingAndLeavesNothing() throws InterruptedException {
    Table orders = create("orders", 3);
    holding = true;
    Run run = trigger("orders", RunType.FULL);
    merges.acquire();

    store.runs().cancel(run.id(), "Not now.");

    assertThat(ended(run))
        .extracting(Run::status, Run::reason)
        .containsExactly(Run.Status.CANCELLED, "Not now.");
    node.start();
    await().untilAsserted(() -> assertThat(strayDataFiles(orders)).isEmpty());
    assertThat(orders.snapshots()).hasSize(1);
  }

  @Test
  void queuedRunFollowsARenameAndSkipsADroppedTable() {
    Run renamed = claimedBy(null, create("orders", 2));
    client.renameTable(name("orders").identifier(), name("archive").identifier());
    Run dropped = claimedBy(null, create("orders", 2));
    client.dropTable(name("orders").identifier(), false);
    poll();

    node.start();

    assertThat(ended(renamed).status()).isEqualTo(Run.Status.SUCCESS);
    assertThat(ended(dropped).reason()).isEqualTo("The table no longer exists.");
  }

  @Test
  void rowMapsGoWhenTheyAreOld() {
    Table orders = create("orders", 2);
    Run run = ended(trigger("orders", RunType.LITE));
    List<String> maps = store.receipts().live(run.table()).get(0).rowMaps();
    EndedRunCleaner cleaner =
        new EndedRunCleaner(store, new TableLocator(catalogs, node.statuses()::namesOf), clock);

    clock.advance(Duration.ofHours(23));
    cleaner.clean();
    assertThat(TableFiles.onDisk(orders)).containsAll(maps);

    clock.advance(Duration.ofHours(1));
    cleaner.clean();
    assertThat(TableFiles.onDisk(orders)).doesNotContainAnyElementsOf(maps);
    assertThat(store.receipts().anyLive(run.table())).isFalse();
  }

  @Test
  void commandWaitsOutTheLeaseOfAnotherProcess() {
    Table orders = create("orders", 2);
    Run other = claimedBy("process:elsewhere:1", orders);
    Supplier<Run> command =
        () ->
            new StandaloneRunner(catalogs, store, jobs, clock)
                .run(name("orders"), RunType.LITE, Run.Trigger.MANUAL, Map.of(), line -> {});
    assertThatThrownBy(command::get).isInstanceOf(RunInProgressException.class);

    clock.advance(RunStore.LEASE.plusSeconds(1));

    assertThat(command.get().status()).isEqualTo(Run.Status.SUCCESS);
    assertThat(ended(other).status()).isEqualTo(Run.Status.FAILED);
  }

  private Run claimedBy(String owner, Table table) {
    return store
        .runs()
        .create(
            name(table.name().substring(table.name().lastIndexOf('.') + 1)),
            TableId.of(CATALOG, table),
            RunType.LITE,
            Run.Trigger.MANUAL,
            Map.of(),
            owner);
  }
}
