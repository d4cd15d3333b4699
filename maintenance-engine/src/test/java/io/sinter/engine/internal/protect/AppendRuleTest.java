package io.sinter.engine.internal.protect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.RunType;
import io.sinter.testing.ContentWriter;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An append of the ids 100 to 104 meets another commit on its way. */
class AppendRuleTest {
  @RegisterExtension final CommitFixture fixture = new CommitFixture();

  @BeforeEach
  void turnOn() {
    fixture.host.rebasesAppends = true;
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void appendLandsOverOtherAppendsAndCompactions(int version) {
    Table table = fixture.table(version);
    fixture.meanwhile(
        () -> {
          rival(table, 40);
          fixture.compact(table, RunType.FULL);
          fixture.direct(table).rewriteManifests().clusterBy(file -> 0).commit();
          rival(table, 45);
        });

    append(table, 100).commit();

    assertThat(Rows.ids(table)).hasSize(55).doesNotHaveDuplicates().contains(40L, 45L, 100L);
    assertThat(fixture.host.incidents).containsExactly(CommitEvent.REBASED);
    if (version == 3) {
      assertThat(Rows.located(table)).map(Row::rowId).doesNotHaveDuplicates();
    }
  }

  @Test
  void firstAppendsToAnEmptyTableBothLand() {
    Table table =
        fixture.client.createTable(
            TableIdentifier.of("test", "empty"),
            TestWarehouse.SCHEMA,
            PartitionSpec.unpartitioned(),
            Map.of("commit.retry.num-retries", "0"));
    fixture.meanwhile(() -> rival(table, 0));

    append(table, 100).commit();

    assertThat(Rows.ids(table)).hasSize(10);
  }

  @Test
  void appendToABranchLandsOverACommitToMain() {
    Table table = fixture.table(2);
    table.manageSnapshots().createBranch("audit").commit();
    fixture.meanwhile(() -> new TableWriter(fixture.direct(table)).delete(row -> row.id() == 1));

    append(table, 100).toBranch("audit").commit();

    assertThat(Rows.at(table, table.snapshot("audit").snapshotId())).hasSize(45);
  }

  static Stream<Named<Consumer<Table>>> obstacles() {
    return Stream.of(
        Named.of("a position delete", table -> new TableWriter(table).delete(row -> row.id() == 1)),
        Named.of(
            "an upsert",
            table -> new TableWriter(table).upsert(TestWarehouse.rows("a", 100, 101), "id")),
        Named.of(
            "a removed file",
            table -> table.newDelete().deleteFile(TableFiles.data(table).get(0)).commit()),
        Named.of(
            "a new column",
            table -> table.updateSchema().addColumn("more", Types.LongType.get()).commit()),
        Named.of("a new spec", table -> table.updateSpec().removeField("part").commit()),
        Named.of(
            "a rollback past its base",
            table ->
                table.manageSnapshots().rollbackTo(table.currentSnapshot().parentId()).commit()),
        Named.of(
            "a rollback to its base",
            table -> {
              long base = table.currentSnapshot().snapshotId();
              append(table, 200).commit();
              table.manageSnapshots().rollbackTo(base).commit();
            }),
        Named.of(
            "a commit that has expired",
            table -> {
              append(table, 200).commit();
              append(table, 205).commit();
              table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
            }));
  }

  @Test
  void rollbackIsSeenWithoutSequenceNumbers() {
    Table table = fixture.table(1);
    long base = table.currentSnapshot().snapshotId();
    fixture.meanwhile(
        () -> {
          rival(table, 200);
          fixture.direct(table).manageSnapshots().rollbackTo(base).commit();
          rival(table, 40);
        });

    assertConflict(append(table, 100)::commit);
  }

  @ParameterizedTest
  @MethodSource("obstacles")
  void appendKeepsItsConflictAfter(Consumer<Table> obstacle) {
    Table table = fixture.table(2);
    fixture.meanwhile(
        () -> {
          obstacle.accept(fixture.direct(table));
          rival(table, 40);
        });

    assertConflict(append(table, 100)::commit);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "flink.max-committed-checkpoint-id",
        "kafka.connect.offsets.control.group",
        "spark.sql.streaming.epochId",
        "my.own.offset",
        "wap.id",
        "replace-partitions",
        "spark.app.id",
        "trino_query_id"
      })
  void appendKeepsItsConflictIfItsSummaryHas(String key) {
    Table table = fixture.table(2);
    fixture.meanwhile(() -> rival(table, 40));

    assertConflict(append(table, 100).set(key, "7")::commit);
  }

  @Test
  void sparkJobCanVouchForItsAppend() {
    Table table = fixture.table(2);
    fixture.meanwhile(() -> rival(table, 40));

    append(table, 100).set("spark.app.id", "local-1").set("sinter.blind-append", "true").commit();

    assertThat(Rows.ids(table)).hasSize(50);
  }

  @Test
  void offsetInAPropertyKeepsTheConflict() {
    Table table = fixture.table(2);
    Transaction transaction = table.newTransaction();
    append(transaction.table(), 100).commit();
    transaction.updateProperties().set("offset", "7").commit();
    fixture.meanwhile(() -> rival(table, 40));

    assertConflict(transaction::commitTransaction);
  }

  @Test
  void fileThatAnotherWriterHasAddedIsNotAddedAgain() {
    Table table = fixture.table(2);
    DataFile file = new ContentWriter(table).data(TestWarehouse.rows("a", 100, 105)).get(0);
    fixture.meanwhile(() -> fixture.direct(table).newAppend().appendFile(file).commit());

    assertConflict(table.newAppend().appendFile(file)::commit);
  }

  @Test
  void withTheKeyOffAnAppendKeepsItsConflict() {
    fixture.host.rebasesAppends = false;
    Table table = fixture.table(2);
    fixture.meanwhile(() -> rival(table, 40));

    assertConflict(append(table, 100)::commit);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void batchIsOneCommitThatLeavesOutWhatMustKeepItsConflict(int version) {
    Table table = fixture.table(version, "commit.manifest.min-count-to-merge", "8");
    List<CommitRequest> appends = new ArrayList<>();
    appends.add(fixture.unsent(append(table, 900)::commit));
    table.newDelete().deleteFile(TableFiles.data(table).get(0)).commit();
    for (int first = 100; first < 160; first += 5) {
      appends.add(fixture.unsent(append(table, first)::commit));
    }
    appends.add(appends.get(3));
    List<CommitRequest> sent = new ArrayList<>();

    List<Optional<CatalogResponse>> answers =
        fixture.host.passTogether(
            appends,
            new FakeCommitHost.Line(
                (commits, transaction) -> {
                  sent.addAll(commits);
                  return fixture.upstream.commit(commits, transaction);
                },
                fixture.upstream::load));

    assertThat(sent).hasSize(1);
    assertThat(answers.get(0)).isEmpty();
    for (int index = 1; index < appends.size(); index++) {
      assertThat(answers.get(index).orElseThrow().json().findValuesAsText("snapshot-id"))
          .contains(appends.get(index).snapshotIds().get(0).toString());
    }
    assertThat(Rows.ids(table)).hasSize(30 + 60).doesNotHaveDuplicates().doesNotContain(900L);
    assertThat(table.currentSnapshot().dataManifests(table.io())).hasSizeLessThan(8);
    assertThat(TableFiles.missing(table)).isEmpty();
  }

  private void assertConflict(Runnable commit) {
    assertThatThrownBy(commit::run).isInstanceOf(CommitFailedException.class);
    assertThat(fixture.host.incidents).isEmpty();
  }

  private void rival(Table table, long first) {
    append(fixture.direct(table), first).commit();
  }

  private static AppendFiles append(Table table, long first) {
    AppendFiles append = table.newAppend();
    new ContentWriter(table)
        .data(TestWarehouse.rows("a", first, first + 5))
        .forEach(append::appendFile);
    return append;
  }
}
