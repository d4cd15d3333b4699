package io.sinter.engine.internal.protect;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.RunType;
import io.sinter.testing.ContentWriter;
import io.sinter.testing.Position;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableWriter;
import java.util.List;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Commits that say less about themselves than those of Iceberg's Java library do. */
class ClientHabitsTest {
  @RegisterExtension final CommitFixture fixture = new CommitFixture();

  /**
   * PyIceberg keeps one requirement of each type, so a transaction asserts only its first branch.
   */
  @Test
  void branchThatIsMovedButNotAssertedKeepsAnotherWritersCommit() {
    Table table = fixture.table(2);
    table.manageSnapshots().createBranch("audit").commit();
    Transaction transaction = table.newTransaction();
    new TableWriter(transaction.table()).append(rows("a", 40, 50));
    appendToAudit(transaction.table(), 50, 60);
    CommitRequest commit = fixture.unsent(transaction::commitTransaction);
    commit
        .json()
        .withArrayProperty("requirements")
        .removeIf(requirement -> requirement.path("ref").asText().equals("audit"));
    appendToAudit(fixture.direct(table), 60, 70);
    fixture.compact(table, RunType.FULL);

    CatalogResponse answer = fixture.send(List.of(commit), false);

    table.refresh();
    assertThat(Rows.located(table, table.snapshot("audit").snapshotId()))
        .extracting(Row::id)
        .contains(60L);
    assertThat(answer.ok()).isFalse();
  }

  @Test
  void replacementOfTheTableIsRebasedThoughItAssertsNoBranch() {
    Table table = fixture.table(3);
    Transaction replace =
        fixture
            .client
            .buildTable(TestWarehouse.nameOf(table), TestWarehouse.SCHEMA)
            .withPartitionSpec(TestWarehouse.BY_PART)
            .replaceTransaction();
    new TableWriter(replace.table()).append(rows("a", 40, 50));
    fixture.fullMeanwhile(table);

    replace.commitTransaction();

    assertHolds(table, ids(40, 50));
    assertThat(fixture.host.incidents).containsExactly(CommitEvent.REBASED);
  }

  @Test
  void positionDeletesAreGuardedInASnapshotThatCallsItselfAnAppend() {
    Table table = fixture.table(2);
    Position position =
        Rows.located(table).stream()
            .filter(row -> row.id() == 5)
            .findAny()
            .orElseThrow()
            .position();
    fixture.compact(table, RunType.FULL);
    table.refresh();
    RowDelta delta = table.newRowDelta();
    new ContentWriter(table).positionDeletes(List.of(position)).forEach(delta::addDeletes);
    CommitRequest commit = fixture.unsent(delta::commit);
    ((ObjectNode) commit.json().findValue("summary")).put("operation", "append");

    assertThat(fixture.send(List.of(commit), false).ok()).isTrue();

    assertHolds(table, ids(0, 40, 5));
  }

  private static void appendToAudit(Table table, int from, int to) {
    AppendFiles append = table.newAppend().toBranch("audit");
    new ContentWriter(table).data(rows("a", from, to)).forEach(append::appendFile);
    append.commit();
  }
}
