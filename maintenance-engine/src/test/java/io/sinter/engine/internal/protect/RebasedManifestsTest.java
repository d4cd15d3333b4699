package io.sinter.engine.internal.protect;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.DroppedColumns;
import io.sinter.engine.api.RunType;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The partition values in the manifests that a rebase writes. */
class RebasedManifestsTest {
  @RegisterExtension final CommitFixture fixture = new CommitFixture();

  @ParameterizedTest
  @CsvSource({"2, LITE", "2, MEDIUM", "3, LITE", "3, MEDIUM"})
  @Tag("slow")
  void deletesTakeThePartitionOfADroppedColumnWhetherOrNotTheirRowsMoved(
      int version, RunType type) {
    Table table = fixture.table(version);
    new TableWriter(table).deleteKeys(rows("a", 3, 4), "id");
    DroppedColumns.drop(table);

    fixture.meanwhile(() -> fixture.compact(table, type));
    new TableWriter(table).delete(row -> row.id() == 5 || row.id() == 25);

    assertThat(fixture.host.incidents).containsExactly(CommitEvent.REBASED);
    assertHolds(table, ids(0, 40, 3, 5, 25));
    assertThat(TableFiles.deletes(table))
        .extracting(file -> file.partition().get(0, Object.class))
        .containsOnly("a", "b");
  }

  @Test
  void appendOfUuidsOfBothSignsGetsSummariesInTheSpecificationsOrder() {
    Schema schema = DroppedColumns.schema(Types.UUIDType.get());
    Table table =
        fixture.client.createTable(
            TableIdentifier.of("test", "uuids"),
            schema,
            PartitionSpec.builderFor(schema).identity("part").build(),
            Map.of("commit.retry.num-retries", "0"));
    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(0L, null, new UUID(1, 1)));

    fixture.fullMeanwhile(table);
    writer.append(writer.row(1L, null, new UUID(1, 1)), writer.row(2L, null, new UUID(-1, 1)));

    assertThat(fixture.host.incidents).containsExactly(CommitEvent.REBASED);
    assertHolds(table, ids(0, 3));
    assertThat(table.currentSnapshot().allManifests(table.io()))
        .map(manifest -> manifest.partitions().get(0))
        .allMatch(
            summary ->
                Comparators.unsignedBytes().compare(summary.lowerBound(), summary.upperBound())
                    <= 0);
  }
}
