package io.sinter.engine.internal.protect;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.storage.LocalIO;
import io.sinter.testing.ContentWriter;
import io.sinter.testing.Position;
import io.sinter.testing.Rows;
import io.sinter.testing.TableWriter;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.io.InputFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which files Sinter touches, with its own credentials, on behalf of a client's commit. */
class StorageReadsTest {
  @RegisterExtension final CommitFixture fixture = new CommitFixture();

  private final Set<String> touched = ConcurrentHashMap.newKeySet();
  private final List<String> opened = new CopyOnWriteArrayList<>();

  @BeforeEach
  void watchStorage() {
    fixture.host.io =
        new LocalIO() {
          @Override
          public InputFile newInputFile(String location) {
            touched.add(location);
            opened.add(location);
            return super.newInputFile(location);
          }
        };
  }

  /** A large MERGE writes thousands, and a request for each would outlast the client's patience. */
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void guardLeavesDeleteFilesAloneWhoseEntryNamesTheirDataFile(int version) {
    Table table = fixture.table(version);

    new TableWriter(table).delete(row -> row.id() % 10 == 7);

    assertThat(fixture.host.rowLevelCommits).hasSize(1);
    assertThat(touched).isNotEmpty().allMatch(location -> location.endsWith(".avro"));
  }

  @Test
  void rebaseDoesNotReadALargeManifestForEachFileThatItDeletesFrom() {
    Table table = fixture.table(2);
    new TableWriter(table)
        .append(
            LongStream.range(40, 80)
                .mapToObj(id -> rows("p" + id / 2, id, id + 1).get(0))
                .toList());
    RowDelta delete =
        new TableWriter(table).stageDelete(row -> row.id() >= 40 && row.id() % 2 == 1);
    CommitRequest commit = fixture.unsent(delete::commit);
    fixture.compact(table, RunType.FULL);
    String outputs =
        fixture.direct(table).currentSnapshot().dataManifests(table.io()).get(0).path();
    fixture.host.batchFiles = 32;

    assertThat(fixture.send(List.of(commit), false).ok()).isTrue();

    assertHolds(
        table, LongStream.range(0, 80).filter(id -> id < 40 || id % 2 == 0).boxed().toList());
    assertThat(opened).filteredOn(outputs::equals).size().isBetween(1, 3);
  }

  @Test
  void upsertCostsItsManifestListAndItsOwnDeleteManifest() {
    Table table = fixture.table(2);
    new TableWriter(table).upsert(rows("a", 0, 5), "id");
    touched.clear();

    new TableWriter(table).upsert(rows("a", 5, 10), "id");

    Snapshot upsert = table.currentSnapshot();
    assertThat(upsert.deleteManifests(table.io())).hasSize(2);
    assertThat(touched)
        .containsExactlyInAnyOrder(
            upsert.manifestListLocation(), upsert.deleteManifests(table.io()).get(0).path());
    assertThat(fixture.host.incidents).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void rebaseReadsNoDeleteFileOutsideTheTable(int version) {
    String outside = fixture.folder().resolve("outside").toString();
    Table table = fixture.table(version);
    table.updateProperties().set(TableProperties.WRITE_DATA_LOCATION, outside).commit();
    RowDelta delete = new TableWriter(table).stageDelete(row -> row.id() == 7);
    table.updateProperties().remove(TableProperties.WRITE_DATA_LOCATION).commit();
    CommitRequest commit = fixture.unsent(delete::commit);
    fixture.compact(table, RunType.FULL);

    assertThat(fixture.send(List.of(commit), false).status()).isEqualTo(409);

    assertThat(touched).isNotEmpty().noneMatch(location -> location.startsWith(outside));
  }

  @Test
  void snapshotOnAnUnknownParentCannotVouchForManifestsOutsideTheTable() {
    String outside = fixture.folder().resolve("outside").toString();
    Table table = fixture.table(2, TableProperties.WRITE_METADATA_LOCATION, outside);
    table.updateProperties().remove(TableProperties.WRITE_METADATA_LOCATION).commit();
    CommitRequest commit = appendThenDelete(table);
    ((ObjectNode) commit.snapshots().get(0).json()).put("parent-snapshot-id", 1L);

    fixture.send(List.of(commit), false);

    assertThat(touched).isNotEmpty().noneMatch(location -> location.startsWith(outside));
  }

  @Test
  void transactionIsCheckedAndRebasedThoughExpiryDeletedTheManifestsThatItKept() {
    Table table = fixture.table(2);
    CommitRequest commit = appendThenDelete(table);
    fixture.compact(table, RunType.FULL);
    fixture.direct(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThat(fixture.send(List.of(commit), false).ok()).isTrue();

    assertHolds(table, ids(0, 50, 7));
    assertThat(fixture.host.incidents).containsExactly(CommitEvent.REBASED);
  }

  private CommitRequest appendThenDelete(Table table) {
    Position seventh =
        Rows.located(table).stream()
            .filter(row -> row.id() == 7)
            .findAny()
            .orElseThrow()
            .position();
    Transaction transaction = table.newTransaction();
    new TableWriter(transaction.table()).append(rows("a", 40, 50));
    RowDelta delta = transaction.newRowDelta();
    new ContentWriter(table).positionDeletes(List.of(seventh)).forEach(delta::addDeletes);
    delta.commit();
    return fixture.unsent(transaction::commitTransaction);
  }
}
