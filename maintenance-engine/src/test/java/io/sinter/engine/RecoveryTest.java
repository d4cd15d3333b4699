package io.sinter.engine;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.interruptedBy;
import static io.sinter.engine.Compactions.run;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.Warehouse.BY_PART;
import static io.sinter.engine.Warehouse.SCHEMA;
import static io.sinter.engine.Warehouse.appendFragments;
import static io.sinter.engine.Warehouse.ids;
import static io.sinter.engine.Warehouse.rows;
import static io.sinter.engine.policy.RunType.LITE;
import static io.sinter.engine.policy.RunType.MANIFESTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.cleanup.Cleanups;
import io.sinter.engine.cleanup.Custody;
import io.sinter.engine.job.JobRunner;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.publish.Gate;
import io.sinter.engine.publish.Journal;
import io.sinter.engine.publish.Leftovers;
import io.sinter.engine.publish.MemoryJournal;
import io.sinter.engine.publish.Progress;
import io.sinter.engine.publish.Receipt;
import io.sinter.engine.publish.Settlement;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.rewrite.Merged;
import io.sinter.engine.rewrite.Merger;
import io.sinter.engine.rewrite.Staged;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.Json;
import io.sinter.testing.ManualClock;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Crashes, cancellations, and commits whose outcome is unknown. */
class RecoveryTest {
  @RegisterExtension static final Warehouse WAREHOUSE = Warehouse.rest();

  private static final Progress IMPATIENT =
      new Progress() {
        @Override
        public void log(String line) {}

        @Override
        public void pause(Duration time) {}
      };

  private final MemoryJournal journal = new MemoryJournal();
  private final Surroundings around = Surroundings.alone().with(journal).withProgress(IMPATIENT);

  /** Not an exception, so that nothing in the run can tidy up after it. */
  private static final class Crash extends Error {}

  @Test
  void crashAtAnyStepIsFinishedByTheNextTry() {
    Table table = WAREHOUSE.table(3, "sinter.small-file-size", "4KB");
    TableWriter writer = new TableWriter(table);
    writer.append(rows("a", 0, 300));
    writer.upsert(rows("b", 1, 3), "id");
    writer.upsert(rows("b", 2, 4), "id");
    writer.upsert(rows("b", 5, 7), "id");
    long start = table.currentSnapshot().snapshotId();
    List<Map<String, Object>> before = Rows.withLineage(table);

    int step = 0;
    for (boolean crashed = true; crashed; step++) {
      MemoryJournal durable = new MemoryJournal();
      try {
        run(table, LITE, around.with(dyingAt(step, durable)));
        crashed = false;
      } catch (Crash e) {
        assertThat(Rows.withLineage(table)).as("after a crash at step %d", step).isEqualTo(before);
        assertThat(run(table, LITE, around.with(durable)).status())
            .isNotEqualTo(Outcome.Status.FAILED);
      }
      assertThat(Rows.withLineage(table)).as("step %d", step).isEqualTo(before);
      assertThat(TableFiles.data(table)).as("step %d", step).hasSize(2);
      assertThat(TableFiles.equalityDeletes(table)).as("step %d", step).isEmpty();
      assertThat(TableFiles.missing(table)).as("step %d", step).isEmpty();
      // A receipt that was never sent is settled once its sequence number is taken.
      settle(table, durable);
      assertThat(durable.openReceipts()).isEmpty();
      assertThat(strays(table)).as("step %d", step).isEmpty();
      table.manageSnapshots().rollbackTo(start).commit();
      expireAllButAncestorsOf(table, start);
    }
    assertThat(step).isGreaterThan(15);
  }

  @Test
  void receiptThatTakesPastTheDeadlineIsNotFollowedByItsCommit() {
    Table table = fragments(2);
    ManualClock clock = new ManualClock(Instant.now());
    Progress slowWhileOpen =
        new Progress() {
          @Override
          public void log(String line) {}

          @Override
          public void checkpoint() {
            clock.advance(Duration.ofSeconds(3L * journal.openReceipts().size()));
          }
        };
    List<Boolean> sent = new ArrayList<>();
    Gate briefAtFirst =
        attempt -> sent.add(attempt.send(clock.instant().plusSeconds(sent.isEmpty() ? 2 : 10)));

    run(table, LITE, new Surroundings(journal, briefAtFirst, slowWhileOpen, Runnable::run, clock));

    assertThat(sent).containsExactly(false, true);
    assertThat(journal.landedReceipts()).hasSize(1);
    assertThat(TableFiles.missing(table)).isEmpty();
    assertHolds(table, ids(0, 30));
  }

  @Test
  void lostReplyIsRecognisedAsSuccess() {
    Table table = fragments(2);

    Outcome outcome =
        run(
            Intercepted.commits(
                table,
                commit -> {
                  commit.run();
                  throw timeout();
                }),
            LITE,
            around);

    assertSucceeded(outcome);
    assertCompactedOnce(table);
  }

  @Test
  void refusalOfACommitThatWasSentTwiceIsRecognisedAsSuccess() {
    Table table = fragments(2);

    assertSucceeded(
        run(
            Intercepted.commits(
                table,
                commit -> {
                  commit.run();
                  throw new CommitFailedException("Requirement failed: branch main has changed");
                }),
            LITE,
            around));

    assertCompactedOnce(table);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void commitThatLandsLateKeepsItsFilesAndCountsOnce(int version) {
    Table table = fragments(version);
    Runnable late = timedOutCommit(table);
    settle(table, journal);
    assertThat(journal.openReceipts()).hasSize(1);

    late.run();

    assertThat(run(table, LITE, around).removed().dataFiles()).isEqualTo(3);
    assertThat(journal.openReceipts()).isEmpty();
    assertCompactedOnce(table);
  }

  /** The client posts again after a 408, and Lakekeeper says that the first post is under way. */
  @Test
  void conflictThatTheTableDoesNotExplainKeepsTheFilesForALateLanding() {
    Table table = fragments(2);
    List<Runnable> underWay = new ArrayList<>();
    Table slow =
        Intercepted.commits(
            WAREHOUSE.catalog().loadTable(Warehouse.nameOf(table)),
            commit -> {
              underWay.add(commit);
              throw new CommitFailedException("The request is being processed");
            });
    assertThat(run(slow, LITE, around).status()).isEqualTo(Outcome.Status.FAILED);

    underWay.get(0).run();

    assertHolds(table, ids(0, 30));
    assertThat(settle(table, journal)).hasSize(1);
    assertCompactedOnce(table);
  }

  @Test
  void commitThatLandsBetweenItsConflictAndTheRetryIsRecognised() {
    Table table = fragments(2);
    List<Runnable> underWay = new ArrayList<>();
    Table slow =
        Intercepted.commits(
            table,
            commit -> {
              underWay.add(commit);
              throw new CommitFailedException("The request is being processed");
            });
    Gate landsFirst =
        attempt -> {
          underWay.forEach(Runnable::run);
          Gate.NONE.pass(attempt);
        };

    Outcome outcome = run(slow, LITE, around.withGate(landsFirst));

    assertCompactedOnce(table);
    assertSucceeded(outcome);
  }

  @Test
  void commitThatLandsDuringTheNextTryCountsOnce() {
    Table table = fragments(2);
    Runnable late = timedOutCommit(table);

    Outcome outcome = run(table, LITE, interruptedBy(late).with(journal));

    assertSucceeded(outcome);
    assertThat(outcome.removed().dataFiles()).isEqualTo(3);
    assertThat(journal.openReceipts()).isEmpty();
    assertCompactedOnce(table);
  }

  @Test
  void cleanupWhoseCommitLandsDuringTheNextTrySucceeds() {
    Table table = fragments(2);
    table.updateProperties().set("sinter.manifests.min-files", "2").commit();
    Runnable late =
        timedOutCommit(table, slow -> Cleanups.of(slow).with(around).scheduled(MANIFESTS));

    assertSucceeded(
        Cleanups.of(table).with(interruptedBy(late).with(journal)).scheduled(MANIFESTS));

    assertThat(journal.openReceipts()).isEmpty();
    assertCompactedOnce(table);
  }

  @Test
  void commitThatWasOvertakenIsPublishedFromItsStagedFiles() {
    Table table = fragments(2);
    timedOutCommit(table);
    List<String> written = journal.openReceipts().get(0).files();
    new TableWriter(table).delete(row -> row.id() == 3);

    assertSucceeded(run(table, LITE, around));

    assertThat(TableFiles.locations(TableFiles.data(table))).hasSize(1).isSubsetOf(written);
    assertHolds(table, ids(0, 30, 3));
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void commitThatLandedAndHasExpiredKeepsItsLiveFiles() {
    Table table = fragments(2);
    timedOutCommit(table).run();
    table.refresh();
    appendFragments(table, "a", 30, 2);
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThat(settle(table, journal)).hasSize(1);

    assertHolds(table, ids(0, 50));
  }

  @Test
  void filesOfACommitThatWasRolledBackAndExpiredAreNotAddedAgain() {
    Table table = fragments(2);
    long start = table.currentSnapshot().snapshotId();
    timedOutCommit(table).run();
    table.refresh();
    long landed = table.currentSnapshot().snapshotId();
    table.manageSnapshots().rollbackTo(start).commit();
    List<String> dueForDeletion = new ArrayList<>();
    table.expireSnapshots().expireSnapshotId(landed).deleteWith(dueForDeletion::add).commit();

    assertSucceeded(run(table, LITE, around));

    dueForDeletion.forEach(table.io()::deleteFile);
    assertHolds(table, ids(0, 30));
  }

  @Test
  void stagedWorkWhoseFileIsGoneIsDoneAgain() {
    Table table = fragments(2);
    cancelBeforePublishing(table);
    table.io().deleteFile(journal.pending().get(0).files().get(0));

    assertSucceeded(run(table, LITE, around));

    assertCompactedOnce(table);
  }

  @Test
  void journalRestoredFromABackupDeletesNoLiveFile() {
    Table table = fragments(2);
    cancelBeforePublishing(table);
    MemoryJournal backup = new MemoryJournal();
    Staged work = journal.pending().get(0);
    work.files().forEach(backup::creating);
    backup.stage(Json.read(Json.write(work), Staged.class));
    assertSucceeded(run(table, LITE, around));

    run(table, LITE, around.with(backup));

    assertCompactedOnce(table);
  }

  @Test
  void catalogThatForbidsTheCommitFailsTheRunAndLeavesNothingBehind() {
    Table table = fragments(2);

    Outcome outcome =
        run(
            Intercepted.commits(
                table,
                commit -> {
                  throw new ForbiddenException("Forbidden: read-only user");
                }),
            LITE,
            around);

    assertFailed(outcome, "read-only user");
    assertHolds(table, ids(0, 30));
    assertThat(TableFiles.onDisk(table)).noneMatch(file -> file.contains("sinter"));
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void damagedFileFailsTheRunByNameAndTheOthersArePublished() throws IOException {
    Table table = WAREHOUSE.table(2, SCHEMA, BY_PART);
    Path damaged = Path.of(appendFragments(table, "a", 0, 3).get(1).location());
    appendFragments(table, "b", 30, 3);
    byte[] intact = Files.readAllBytes(damaged);
    Files.write(damaged, Arrays.copyOf(intact, intact.length / 2));

    Outcome outcome = run(table, LITE, around);

    assertFailed(outcome, damaged.toString());
    assertThat(outcome.removed().dataFiles()).isEqualTo(5);
    Files.write(damaged, intact);
    assertHolds(table, ids(0, 60));
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void mergerThatLosesARowPublishesNothing() {
    Table table = fragments(2);
    Merger lossy =
        task -> {
          task.sources().get(0).deleted().add(0);
          Merged merged = Compactions.MERGER.merge(task);
          task.sources().get(0).deleted().remove(0);
          return merged;
        };

    Outcome outcome =
        new JobRunner(lossy)
            .run(table, new Request(LITE, Policy.of(table), true), Custody.alone(), around);

    assertFailed(outcome, "it holds 29 rows, and they hold 30");
    assertHolds(table, ids(0, 30));
  }

  private static Table fragments(int version) {
    Table table = WAREHOUSE.table(version);
    appendFragments(table, "a", 0, 3);
    return table;
  }

  private void cancelBeforePublishing(Table table) {
    assertThatThrownBy(
            () ->
                run(
                    table,
                    LITE,
                    around.withGate(
                        attempt -> {
                          throw new CancellationException();
                        })))
        .isInstanceOf(CancellationException.class);
  }

  private Runnable timedOutCommit(Table table) {
    return timedOutCommit(table, slow -> run(slow, LITE, around));
  }

  /** Fails a run with a commit that is still on its way, and returns that commit. */
  private static Runnable timedOutCommit(Table table, Function<Table, Outcome> run) {
    List<Runnable> onItsWay = new ArrayList<>();
    Table slow =
        Intercepted.commits(
            WAREHOUSE.reopen(table),
            commit -> {
              onItsWay.add(commit);
              throw timeout();
            });
    assertFailed(run.apply(slow), "did not say whether");
    assertThat(onItsWay).hasSize(1);
    return onItsWay.get(0);
  }

  private static RuntimeException timeout() {
    return new CommitStateUnknownException(new SocketTimeoutException("Read timed out"));
  }

  /** What a host does for a run that has ended. */
  private static List<Receipt> settle(Table table, Journal journal) {
    table.refresh();
    List<Receipt> landed = Settlement.settle(journal, FrozenTable.of(table), Instant.now());
    journal.pending().forEach(journal::drop);
    Leftovers.removeAfterChecking(FrozenTable.of(table), journal);
    return landed;
  }

  private static void assertCompactedOnce(Table table) {
    assertHolds(table, ids(0, 30));
    assertThat(table.snapshots())
        .filteredOn(snapshot -> snapshot.operation().equals("replace"))
        .hasSize(1);
    assertThat(strays(table)).isEmpty();
  }

  private static void expireAllButAncestorsOf(Table table, long head) {
    ExpireSnapshots expiry = table.expireSnapshots();
    for (Snapshot snapshot : table.snapshots()) {
      if (!SnapshotUtil.isAncestorOf(table, head, snapshot.snapshotId())) {
        expiry.expireSnapshotId(snapshot.snapshotId());
      }
    }
    expiry.commit();
  }

  /** Lets {@code writes} changes through to the journal, and then answers nothing more. */
  private static Journal dyingAt(int writes, Journal durable) {
    Set<String> reads = Set.of("pending", "openReceipts", "unused");
    AtomicInteger left = new AtomicInteger(writes);
    return (Journal)
        Proxy.newProxyInstance(
            Journal.class.getClassLoader(),
            new Class<?>[] {Journal.class},
            (proxy, method, arguments) -> {
              if (left.get() < 0) {
                throw new Crash();
              }
              boolean write = !reads.contains(method.getName());
              boolean opens = method.getName().equals("open");
              if (write && left.decrementAndGet() < 0) {
                throw new Crash();
              }
              Object result = method.invoke(durable, arguments);
              // The receipt is stored and the commit is not yet sent.
              if (opens && left.decrementAndGet() < 0) {
                throw new Crash();
              }
              return result;
            });
  }
}
