package io.sinter.engine;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.run;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.api.RunType.LITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.Outcome;
import io.sinter.testing.TableFiles;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A commit that something on the way sent twice, so that Sinter hears only the second's refusal.
 */
class RefusalTest extends SharedTable {
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void commitThatLandedKeepsItsFilesThoughTheCatalogNoLongerShowsIt(int version) {
    create(version);
    appendFragments(theirs, "a", 0, 3);
    Table sentTwice =
        CommitInterceptor.commits(
            table,
            commit -> {
              commit.run();
              appendFragments(theirs, "a", 30, 2);
              theirs.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
              throw new CommitFailedException("Requirement failed: branch main has changed");
            });

    Outcome outcome = run(sentTwice, LITE);

    assertHolds(table, ids(0, 50));
    assertSucceeded(outcome);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void commitThatNeverLandedIsMadeAgainThoughHistoryWasCut(int version) {
    create(version);
    appendFragments(theirs, "a", 0, 3);
    AtomicBoolean done = new AtomicBoolean();
    Table overtaken =
        CommitInterceptor.commits(
            table,
            commit -> {
              if (!done.getAndSet(true)) {
                appendFragments(theirs, "a", 30, 2);
                theirs.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
              }
              commit.run();
            });

    assertSucceeded(run(overtaken, LITE));

    assertHolds(table, ids(0, 50));
    assertThat(TableFiles.data(table)).hasSize(3);
    assertThat(strays(table)).isEmpty();
  }
}
