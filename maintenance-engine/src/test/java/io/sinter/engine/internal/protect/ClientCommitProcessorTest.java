package io.sinter.engine.internal.protect;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.api.RunType;
import io.sinter.testing.TableWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the client is told when the catalog, the storage or the commit itself misbehaves. */
class ClientCommitProcessorTest {
  @RegisterExtension final CommitFixture fixture = new CommitFixture();

  @Test
  void appendThatNeedsNoRebaseCostsNoLoadAndNoReadOfStorage() {
    Table table = fixture.table(3);
    fixture.compact(table, RunType.FULL);
    fixture.host.io =
        new LazyFileIO(
            () -> {
              throw new AssertionError("Storage was used");
            });
    fixture.line =
        new FakeCommitHost.Line(
            fixture.upstream::commit,
            name -> {
              throw new AssertionError("The table was loaded");
            });

    new TableWriter(table).append(rows("a", 40, 50));

    assertHolds(table, ids(0, 50));
  }

  @Test
  void commitThatIsPostedAgainAfterItsRebaseLandedGetsSuccess() {
    Table table = fixture.table(2);
    fixture.fullMeanwhile(table);
    new TableWriter(table).append(rows("a", 40, 50));
    List<CommitRequest> posted = fixture.sent;
    new TableWriter(fixture.direct(table)).append(rows("a", 50, 60));

    assertThat(fixture.send(posted, false).status()).isEqualTo(200);

    assertHolds(table, ids(0, 60));
    assertThat(fixture.host.incidents)
        .containsExactly(CommitEvent.REBASED, CommitEvent.FOUND_COMMITTED);
  }

  @ParameterizedTest
  @CsvSource({"500,500", "502,500", "503,409", "429,409", "400,409", "403,409", "404,409"})
  void conflictStandsIfTheCatalogDeclinesTheLoadAndIsUnknownIfItFails(
      int loadStatus, int answered) {
    Table table = fixture.table(2);
    fixture.line =
        new FakeCommitHost.Line(
            fixture.upstream::commit, name -> CatalogResponse.error(loadStatus, "Failure", "No."));

    fixture.fullMeanwhile(table);

    assertThatThrownBy(() -> new TableWriter(table).append(rows("a", 40, 50)))
        .isInstanceOf(
            answered == 500 ? CommitStateUnknownException.class : CommitFailedException.class);
    assertHolds(table, ids(0, 40));
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 401, 403, 429, 503})
  void secondPostOfARebasedCommitIsNeverRefusedWithoutALook(int loadStatus) {
    Table table = fixture.table(2);
    fixture.fullMeanwhile(table);
    new TableWriter(table).append(rows("a", 40, 50));
    fixture.line =
        new FakeCommitHost.Line(
            fixture.upstream::commit, name -> CatalogResponse.error(loadStatus, "Failure", "No."));

    assertThat(fixture.send(fixture.sent, false).status()).isEqualTo(500);
  }

  @Test
  void deletesThatAThrottledLoadLeavesUncheckedGetTheCatalogsOwnAnswer() {
    Table table = fixture.table(2);
    fixture.fullMeanwhile(table);
    new TableWriter(table).delete(row -> row.id() == 1);
    List<CommitRequest> landed = fixture.sent;
    CommitRequest next = fixture.unsent(() -> new TableWriter(table).delete(row -> row.id() == 2));
    CatalogResponse throttled = CatalogResponse.error(429, "Throttled", "Slow down.");
    fixture.line = new FakeCommitHost.Line(fixture.upstream::commit, name -> throttled);

    assertThat(fixture.send(List.of(next), false)).isSameAs(throttled);
    assertThat(fixture.send(landed, false).status()).isEqualTo(500);
    assertHolds(table, ids(0, 40, 1));
  }

  /** The fake host sends a commit four times at most. */
  @ParameterizedTest
  @CsvSource({"429,3,200", "503,3,200", "429,4,409", "503,4,500"})
  void rebasedCommitIsSentAgainWhileTheCatalogIsBusy(int status, int times, int answered) {
    Table table = fixture.table(2);
    CommitRequest append = fixture.unsent(() -> new TableWriter(table).append(rows("a", 40, 50)));
    fixture.compact(table, RunType.FULL);
    List<CommitRequest> refused = new ArrayList<>();
    fixture.line =
        new FakeCommitHost.Line(
            (commits, transaction) -> {
              if (commits.contains(append) || refused.size() == times) {
                return fixture.upstream.commit(commits, transaction);
              }
              refused.addAll(commits);
              return CatalogResponse.error(status, "Busy", "Later.");
            },
            fixture.upstream::load);

    assertThat(fixture.send(List.of(append), false).status()).isEqualTo(answered);

    assertHolds(table, ids(0, answered == 200 ? 50 : 40));
    assertThat(Path.of(refused.get(0).snapshots().get(0).parse().manifestListLocation()))
        .matches(list -> Files.exists(list) == (answered != 409), "is kept unless it cannot land");
  }

  /** A gateway that sends a request twice passes on only the second answer. */
  @ParameterizedTest
  @CsvSource({"true,200", "false,409"})
  void rebasedCommitThatLandedBehindLasting429sKeepsItsFiles(boolean loads, int answered) {
    Table table = fixture.table(2);
    CommitRequest append = fixture.unsent(() -> new TableWriter(table).append(rows("a", 40, 50)));
    fixture.compact(table, RunType.FULL);
    CatalogResponse throttled = CatalogResponse.error(429, "Throttled", "Slow down.");
    AtomicInteger sends = new AtomicInteger();
    fixture.line =
        new FakeCommitHost.Line(
            (commits, transaction) -> {
              CatalogResponse answer = fixture.upstream.commit(commits, transaction);
              return sends.incrementAndGet() == 1 ? answer : throttled;
            },
            name -> loads || sends.get() == 1 ? fixture.upstream.load(name) : throttled);

    int status = fixture.send(List.of(append), false).status();

    assertHolds(table, ids(0, 50));
    assertThat(status).isEqualTo(answered);
  }

  @ParameterizedTest
  @CsvSource({"landed,200", "hidden,500", "overtaken,409"})
  void conflictAfterA503IsBelievedOnlyOnceTheTableHasMovedOn(String first, int answered) {
    Table table = fixture.table(2);
    CommitRequest append = fixture.unsent(() -> new TableWriter(table).append(rows("a", 40, 50)));
    fixture.compact(table, RunType.FULL);
    CatalogResponse replica = fixture.upstream.load(append.table());
    AtomicInteger sends = new AtomicInteger();
    fixture.line =
        new FakeCommitHost.Line(
            (commits, transaction) -> {
              if (sends.incrementAndGet() != 2) {
                return fixture.upstream.commit(commits, transaction);
              } else if (first.equals("overtaken")) {
                new TableWriter(fixture.direct(table)).append(rows("a", 40, 45));
              } else {
                fixture.upstream.commit(commits, transaction);
              }
              return CatalogResponse.error(503, "Busy", "Later.");
            },
            name -> first.equals("hidden") ? replica : fixture.upstream.load(name));

    assertThat(fixture.send(List.of(append), false).status()).isEqualTo(answered);

    assertHolds(table, ids(0, first.equals("overtaken") ? 45 : 50));
  }

  @Test
  void rebasedCommitWhoseReplyIsLostKeepsItsFilesAndIsNotSentAgain() {
    Table table = fixture.table(2);
    List<CatalogResponse> answers = new ArrayList<>();
    fixture.line =
        new FakeCommitHost.Line(
            (commits, transaction) -> {
              answers.add(fixture.upstream.commit(commits, transaction));
              return answers.size() == 1 ? answers.get(0) : CatalogResponse.UNKNOWN;
            },
            fixture.upstream::load);

    fixture.fullMeanwhile(table);
    new TableWriter(table).delete(row -> row.id() == 1);

    assertThat(fixture.answer.status()).isEqualTo(500);
    assertThat(answers).extracting(CatalogResponse::status).containsExactly(409, 200);
    assertHolds(table, ids(0, 40, 1));
  }

  @Test
  void rebaseThatASecondRewriteOvertakesIsMadeAgainAndLeavesNothingBehind() {
    Table table = fixture.table(2);
    AtomicInteger sends = new AtomicInteger();
    List<String> lists = new ArrayList<>();
    fixture.line =
        new FakeCommitHost.Line(
            (commits, transaction) -> {
              lists.add(commits.get(0).snapshots().get(0).parse().manifestListLocation());
              if (sends.incrementAndGet() <= 2) {
                fixture.compact(table, RunType.FULL);
              }
              return fixture.upstream.commit(commits, transaction);
            },
            fixture.upstream::load);

    new TableWriter(table).delete(row -> row.id() == 1);

    assertHolds(table, ids(0, 40, 1));
    assertThat(lists).hasSize(3);
    assertThat(Path.of(lists.get(1))).doesNotExist();
  }

  @Test
  void rebaseThatTheCatalogForbidsGivesTheFirstRefusal() {
    Table table = fixture.table(2);
    AtomicInteger sends = new AtomicInteger();
    fixture.line =
        new FakeCommitHost.Line(
            (commits, transaction) ->
                sends.incrementAndGet() == 1
                    ? fixture.upstream.commit(commits, transaction)
                    : CatalogResponse.error(403, "Forbidden", "No."),
            fixture.upstream::load);

    fixture.fullMeanwhile(table);

    assertThatThrownBy(() -> new TableWriter(table).append(rows("a", 40, 50)))
        .hasMessageContaining("branch main has changed");
    assertThat(sends).hasValue(2);
    assertThat(fixture.host.incidents).containsExactly(CommitEvent.CONFLICT_FROM_MAINTENANCE);
  }

  @ParameterizedTest
  @ValueSource(ints = {408, 460, 499})
  void rebasedCommitThatTimesOutAndLandsLaterKeepsItsFiles(int status) {
    Table table = fixture.table(2);
    CommitRequest append = fixture.unsent(() -> new TableWriter(table).append(rows("a", 40, 50)));
    fixture.compact(table, RunType.FULL);

    List<CommitRequest> underWay = timeOutRebase(append, status);

    assertThat(fixture.upstream.commit(underWay, false).ok()).isTrue();
    assertHolds(table, ids(0, 50));
    assertThat(fixture.answer.status()).isEqualTo(500);
  }

  @Test
  void secondPostIsNotRefusedWhileAReplicaHidesThatTheFirstLanded() {
    Table table = fixture.table(2);
    CommitRequest append = fixture.unsent(() -> new TableWriter(table).append(rows("a", 40, 50)));
    CatalogResponse replica = fixture.upstream.load(append.table());
    fixture.compact(table, RunType.FULL);
    fixture.upstream.commit(timeOutRebase(append, 500), false);
    fixture.line = new FakeCommitHost.Line(fixture.upstream::commit, name -> replica);

    assertThat(fixture.send(List.of(append), false).status()).isEqualTo(500);

    fixture.line = FakeCommitHost.Line.to(fixture.upstream);
    assertThat(fixture.send(List.of(append), false).status()).isEqualTo(200);
    assertHolds(table, ids(0, 50));
  }

  @Test
  void rebasedCommitThatAGatewaySentTwiceKeepsItsFilesThoughAReplicaLags() {
    Table table = fixture.table(2);
    CommitRequest append = fixture.unsent(() -> new TableWriter(table).append(rows("a", 40, 50)));
    fixture.compact(table, RunType.FULL);
    CatalogResponse replica = fixture.upstream.load(append.table());
    fixture.line =
        new FakeCommitHost.Line(
            (commits, transaction) -> {
              fixture.upstream.commit(commits, transaction);
              return fixture.upstream.commit(commits, transaction);
            },
            name -> replica);

    fixture.send(List.of(append), false);

    assertHolds(table, ids(0, 50));
  }

  /** Sends a stale commit, and gives its rebased form, which the catalog has yet to apply. */
  private List<CommitRequest> timeOutRebase(CommitRequest stale, int status) {
    List<CommitRequest> underWay = new ArrayList<>();
    fixture.line =
        new FakeCommitHost.Line(
            (commits, transaction) -> {
              if (commits.contains(stale)) {
                return fixture.upstream.commit(commits, transaction);
              }
              underWay.addAll(commits);
              return CatalogResponse.error(status, "Timeout", "It took too long.");
            },
            fixture.upstream::load);
    fixture.send(List.of(stale), false);
    return underWay;
  }

  @Test
  void faultOfStorageGivesTheCatalogsOwnRefusal() {
    Table table = fixture.table(2);
    fixture.host.io =
        new LazyFileIO(
            () -> {
              throw new ForbiddenException("Access denied");
            });

    fixture.fullMeanwhile(table);

    assertThatThrownBy(() -> new TableWriter(table).append(rows("a", 40, 50)))
        .hasMessageContaining("branch main has changed");
    assertHolds(table, ids(0, 40));
    assertThat(fixture.host.incidents).containsExactly(CommitEvent.CONFLICT_FROM_MAINTENANCE);
  }

  @Test
  void updateThatSinterDoesNotKnowIsNeverRebased() {
    Table table = fixture.table(2);
    AtomicInteger sends = new AtomicInteger();
    CatalogResponse conflict = CatalogResponse.error(409, "CommitFailedException", "Stale.");
    CommitRequest append = fixture.unsent(() -> new TableWriter(table).append(rows("a", 40, 50)));
    fixture.compact(table, RunType.FULL);
    fixture.line =
        new FakeCommitHost.Line(
            (commits, transaction) -> {
              sends.incrementAndGet();
              return conflict;
            },
            fixture.upstream::load);

    append.json().withArrayProperty("updates").addObject().put("action", "set-mood");

    assertThat(fixture.send(List.of(append), false)).isSameAs(conflict);
    assertThat(sends).hasValue(1);
  }

  @Test
  void withoutProtectionTheConflictIsRelayedAndCounted() {
    Table table = fixture.table(2);
    fixture.host.protectsWriters = false;

    fixture.fullMeanwhile(table);

    assertThatThrownBy(() -> new TableWriter(table).append(rows("a", 40, 50)))
        .hasMessageContaining("branch main has changed");
    assertThat(fixture.host.incidents).containsExactly(CommitEvent.CONFLICT_FROM_MAINTENANCE);
  }

  @Test
  void metadataOnlyDeleteIsRowLevelButAllowsNoPiggyback() {
    Table table = fixture.table(2);

    table
        .newDelete()
        .deleteFromRowFilter(Expressions.equal("part", "a"))
        .set("app-id", "one")
        .commit();
    new TableWriter(table)
        .stageRewrite(row -> row.id() == 21, row -> {})
        .set("app-id", "one")
        .commit();
    new TableWriter(table).rewrite(row -> row.id() == 22, row -> {});

    List<ClientCommitProcessor.RowLevelCommit> commits = fixture.host.rowLevelCommits;
    assertThat(commits)
        .extracting(ClientCommitProcessor.RowLevelCommit::allowsPiggyback)
        .containsExactly(false, true, true);
    assertThat(commits.get(1).writer()).isEqualTo(commits.get(0).writer()).isNotEqualTo("client");
    assertThat(commits.get(2).writer()).isEqualTo("client");
  }
}
