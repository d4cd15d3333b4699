package io.sinter.engine.protect;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Warehouse.ids;
import static io.sinter.engine.Warehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.Warehouse;
import io.sinter.engine.policy.RunType;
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
  @RegisterExtension final Stage stage = new Stage();

  /**
   * PyIceberg keeps one requirement of each type, so a transaction asserts only its first branch.
   */
  @Test
  void branchThatIsMovedButNotAssertedKeepsAnotherWritersCommit() {
    Table table = stage.table(2);
    table.manageSnapshots().createBranch("audit").commit();
    Transaction transaction = table.newTransaction();
    new TableWriter(transaction.table()).append(rows("a", 40, 50));
    appendToAudit(transaction.table(), 50, 60);
    Commit commit = stage.unsent(transaction::commitTransaction);
    commit
        .json()
        .withArrayProperty("requirements")
        .removeIf(requirement -> requirement.path("ref").asText().equals("audit"));
    appendToAudit(stage.direct(table), 60, 70);
    stage.compact(table, RunType.FULL);

    Answer answer = stage.send(List.of(commit), false);

    table.refresh();
    assertThat(Rows.located(table, table.snapshot("audit").snapshotId()))
        .extracting(Row::id)
        .contains(60L);
    assertThat(answer.ok()).isFalse();
  }

  @Test
  void replacementOfTheTableIsRebasedThoughItAssertsNoBranch() {
    Table table = stage.table(3);
    Transaction replace =
        stage
            .client
            .buildTable(Warehouse.nameOf(table), Warehouse.SCHEMA)
            .withPartitionSpec(Warehouse.BY_PART)
            .replaceTransaction();
    new TableWriter(replace.table()).append(rows("a", 40, 50));
    stage.fullMeanwhile(table);

    replace.commitTransaction();

    assertHolds(table, ids(40, 50));
    assertThat(stage.host.incidents).containsExactly(Incident.REBASED);
  }

  @Test
  void positionDeletesAreGuardedInASnapshotThatCallsItselfAnAppend() {
    Table table = stage.table(2);
    Position position =
        Rows.located(table).stream()
            .filter(row -> row.id() == 5)
            .findAny()
            .orElseThrow()
            .position();
    stage.compact(table, RunType.FULL);
    table.refresh();
    RowDelta delta = table.newRowDelta();
    new ContentWriter(table).positionDeletes(List.of(position)).forEach(delta::addDeletes);
    Commit commit = stage.unsent(delta::commit);
    ((ObjectNode) commit.json().findValue("summary")).put("operation", "append");

    assertThat(stage.send(List.of(commit), false).ok()).isTrue();

    assertHolds(table, ids(0, 40, 5));
  }

  private static void appendToAudit(Table table, int from, int to) {
    AppendFiles append = table.newAppend().toBranch("audit");
    new ContentWriter(table).data(rows("a", from, to)).forEach(append::appendFile);
    append.commit();
  }
}
