package io.sinter.engine.internal.cleanup;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.internal.cleanup.Cleanups.compacted;
import static io.sinter.engine.internal.cleanup.Cleanups.snapshotIds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.CommitInterceptor;
import io.sinter.engine.TestWarehouse;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Expiry beside a commit that it did not see, and with a reply that never comes. */
class ExpiryRacesTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.rest();

  @Test
  void rollbackThatRacesExpiryWins() {
    Table table = compacted(WAREHOUSE.table(2));
    long second = snapshotIds(table).get(1);

    Cleanups.of(
            racing(
                table, () -> WAREHOUSE.reopen(table).manageSnapshots().rollbackTo(second).commit()))
        .expireAll();

    assertHolds(table, ids(0, 20));
  }

  @Test
  void movedTagThatRacesExpiryWins() {
    Table table = compacted(WAREHOUSE.table(2));
    List<Long> ids = snapshotIds(table);
    table.manageSnapshots().createTag("moving", ids.get(3)).commit();

    assertSucceeded(
        Cleanups.of(
                racing(
                    table,
                    () ->
                        WAREHOUSE
                            .reopen(table)
                            .manageSnapshots()
                            .replaceTag("moving", ids.get(0))
                            .commit()))
            .expireAll());

    assertHolds(table, ids(0, 30));
    assertThat(Rows.at(table, table.refs().get("moving").snapshotId())).hasSize(10);
  }

  @Test
  void lostReplyStillFreesTheFiles() {
    Table table = compacted(WAREHOUSE.table(2));

    assertSucceeded(
        Cleanups.of(
                CommitInterceptor.commits(
                    table,
                    commit -> {
                      commit.run();
                      throw new CommitStateUnknownException(new IOException("timeout"));
                    }))
            .expireAll());

    assertThat(strays(table)).isEmpty();
  }

  @Test
  void commitThatLandsLateIsFinishedByTheNextRun() {
    Table table = compacted(WAREHOUSE.table(2));
    List<Runnable> delayed = new ArrayList<>();
    Cleanups first =
        Cleanups.of(
            CommitInterceptor.commits(
                table,
                commit -> {
                  delayed.add(commit);
                  throw new CommitStateUnknownException(new IOException("timeout"));
                }));
    assertFailed(first.expireAll(), "timeout");
    assertThat(TableFiles.missing(table)).isEmpty();
    delayed.get(0).run();

    assertSucceeded(Cleanups.of(table).with(first.queue()).expireAll());

    assertHolds(table, ids(0, 30));
    assertThat(strays(table)).isEmpty();
  }

  /** Lets {@code rival} commit once, between Sinter's last look and its commit. */
  static Table racing(Table table, Runnable rival) {
    AtomicBoolean raced = new AtomicBoolean();
    return CommitInterceptor.commits(
        table,
        commit -> {
          if (!raced.getAndSet(true)) {
            rival.run();
          }
          commit.run();
        });
  }
}
