package io.sinter.engine;

import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.DroppedColumns.Deletes;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.cleanup.Cleanups;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.health.HealthReader;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that list the same manifests, and read them in different ways. */
class SharedManifestsTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void compactingOneTableLeavesNothingThatAnotherReads(boolean sameUuid) {
    Table table = twoPartitions();
    Table other =
        TableCopies.register(
            WAREHOUSE,
            table,
            metadata -> {
              TableCopies.renumberPartitionField(metadata);
              metadata.put("table-uuid", (sameUuid ? table.uuid() : UUID.randomUUID()).toString());
            });

    Compactions.run(other, RunType.LITE);

    assertKeepsRows(table, RunType.LITE);
    assertThat(TableFiles.data(table))
        .extracting(file -> file.partition().get(0, String.class))
        .containsOnly("a", "b");
  }

  @Test
  void twinsThatUseOneSchemaIdForDifferentTypesEachReadTheirOwn() {
    Table table = DroppedColumns.filled(WAREHOUSE, 2, Deletes.NONE, Types.IntegerType.get(), 1, 2);
    Table twin = TableCopies.register(WAREHOUSE, table, metadata -> {});
    twin.updateSchema().updateColumn("part", Types.LongType.get()).commit();
    table.updateSchema().addColumn("note", Types.StringType.get()).commit();

    assertKeepsRows(twin, RunType.LITE);
    assertKeepsRows(table, RunType.LITE);
  }

  @Test
  void healthOfOneTableDoesNotServeAnother() {
    Table table = twoPartitions();
    Table other = TableCopies.register(WAREHOUSE, table, TableCopies::renumberPartitionField);
    HealthReader reader = new HealthReader(new SnapshotFilesCache());

    reader.read(FrozenTable.of(other), Policy.of(other).fileSizes());

    assertThat(reader.read(FrozenTable.of(table), Policy.of(table).fileSizes()).partitions())
        .isEqualTo(2);
  }

  @Test
  void deleteFileIsReadAgainForAnotherTableThatUsesItsPath() throws Exception {
    Table first = twoPartitions();
    Table second = twoPartitions();
    DeleteFile one = spanningDeletes(first);
    DeleteFile two = spanningDeletes(second);
    SnapshotFilesCache fileCache = new SnapshotFilesCache();
    fileCache.deletedRowsByFile(FrozenTable.of(first), one);

    Files.copy(
        Path.of(two.location()), Path.of(one.location()), StandardCopyOption.REPLACE_EXISTING);
    DeleteFile moved =
        FileMetadata.deleteFileBuilder(second.spec()).copy(two).withPath(one.location()).build();

    assertThat(fileCache.deletedRowsByFile(FrozenTable.of(second), moved).keySet())
        .hasSize(2)
        .allMatch(location -> location.startsWith(second.location() + "/"));
  }

  @Test
  void manifestsThatLackAPartitionFieldAreLeftAlone() {
    Table table =
        TableCopies.register(WAREHOUSE, twoPartitions(), TableCopies::renumberPartitionField);
    List<ManifestFile> before = table.currentSnapshot().allManifests(table.io());

    assertSkipped(Cleanups.of(table).run(RunType.MANIFESTS), "lacks the partition field part");
    assertThat(Compactions.run(table, RunType.LITE).status()).isNotEqualTo(Outcome.Status.SUCCESS);

    table.refresh();
    assertThat(table.currentSnapshot().allManifests(table.io())).isEqualTo(before);
  }

  @Test
  void manifestsOfAnUnknownTransformAreLeftAloneAndTheOthersMerged() {
    Table original =
        DroppedColumns.filled(
            WAREHOUSE,
            2,
            Deletes.NONE,
            Types.LongType.get(),
            spec -> spec.bucket("part", 99),
            1L,
            2L);
    List<ManifestFile> unknown = original.currentSnapshot().allManifests(original.io());
    original.updateProperties().set(TableProperties.MANIFEST_MERGE_ENABLED, "false").commit();
    original.updateSpec().removeField("part_bucket").commit();
    TableWriter writer = new TableWriter(original);
    writer.append(writer.row(100L));
    writer.append(writer.row(101L));
    Table table =
        TableCopies.register(
            WAREHOUSE,
            original,
            metadata -> TableCopies.firstPartitionField(metadata).put("transform", "hilbert"));

    Cleanups cleanups = Cleanups.of(table);
    assertSucceeded(cleanups.run(RunType.MANIFESTS));
    List<String> log = new ArrayList<>();
    assertSucceeded(
        Compactions.run(table, RunType.FULL, RunContext.standalone().withProgress(log::add)));

    assertThat(cleanups.log()).contains("Leaving 3 manifests alone", "hilbert");
    assertThat(log).anyMatch(line -> line.contains("is skipped") && line.contains("hilbert"));
    table.refresh();
    assertThat(table.currentSnapshot().allManifests(table.io()))
        .filteredOn(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles())
        .hasSize(4)
        .containsAll(unknown);
  }

  private static DeleteFile spanningDeletes(Table table) {
    new TableWriter(table).sharingDeleteFiles().delete(row -> row.id() == 1 || row.id() == 11);
    return TableFiles.deletes(table).get(0);
  }

  private static Table twoPartitions() {
    Table table = WAREHOUSE.table(2, TestWarehouse.SCHEMA, TestWarehouse.BY_PART);
    appendFragments(table, "a", 0, 3);
    appendFragments(table, "b", 30, 3);
    return table;
  }
}
