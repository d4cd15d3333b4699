package io.sinter.engine.internal.cleanup;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.TestWarehouse.SCHEMA;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.api.RunType.EXPIRE;
import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.api.RunType.ORPHANS;
import static io.sinter.engine.internal.cleanup.Cleanups.stray;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.ownership.CrossTableReferences;
import io.sinter.engine.internal.ownership.DeletionProtection;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.LocalIO;
import io.sinter.testing.TableFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that are, or may be, another table's. */
class NeighboursTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  @Test
  void tablesThatShareALocationFreeOnlyWhatTheyOnceNeeded() {
    Table renamed = WAREHOUSE.table(2);
    Table reused = at(renamed.location());
    appendFragments(renamed, "a", 0, 2);
    appendFragments(reused, "a", 50, 2);
    Set<String> before = TableFiles.onDisk(renamed);

    for (List<Table> pair : List.of(List.of(renamed, reused), List.of(reused, renamed))) {
      Cleanups jobs = Cleanups.of(pair.get(0)).beside(pair.get(1)).after(Duration.ofDays(9));
      assertSkipped(jobs.run(ORPHANS), "shared with table " + pair.get(1).name());
      assertThat(TableFiles.onDisk(renamed)).containsAll(before);
    }
    for (List<Table> pair : List.of(List.of(renamed, reused), List.of(reused, renamed))) {
      assertThat(Cleanups.of(pair.get(0)).beside(pair.get(1)).expireAll().counts())
          .containsEntry("deleted-files", 1L);
    }
    assertHolds(renamed, ids(0, 20));
    assertHolds(reused, ids(50, 70));
  }

  @ParameterizedTest
  @ValueSource(strings = {"nested", "data path", "link", "unlisted", "longer name"})
  void leavesTheFilesOfAnOverlappingTableAlone(String how, @TempDir Path folder)
      throws IOException {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 1);
    Table other =
        switch (how) {
          case "data path" ->
              WAREHOUSE.table(2, "write.data.path", "file:" + table.location() + "//data/guest/");
          case "link" ->
              WAREHOUSE.table(
                  2,
                  "write.data.path",
                  Files.createSymbolicLink(folder.resolve("link"), Path.of(table.location()))
                      + "/data/guest");
          case "longer name" -> at(table.location() + "_2");
          default -> at(table.location() + "/data/guest");
        };
    appendFragments(other, "a", 50, 2);
    String orphan = stray(table, "data/guest.parquet");
    Cleanups jobs = Cleanups.of(table).after(Duration.ofDays(4));

    assertSucceeded((how.equals("unlisted") ? jobs : jobs.beside(other)).run(ORPHANS));

    assertThat(new File(orphan)).doesNotExist();
    assertHolds(other, ids(50, 70));
  }

  @Test
  void tableThatMovesInDuringTheDelayKeepsItsFiles() {
    Table table = WAREHOUSE.table(2);
    String file = stray(table, "data/guest/data/a.parquet");
    Cleanups jobs = Cleanups.of(table).after(Duration.ofDays(4));
    assertSucceeded(jobs.run(ORPHANS, "delete-delay", "1h"));

    jobs.beside(at(table.location() + "/data/guest")).after(Duration.ofDays(5)).sweep();

    assertThat(new File(file)).exists();
  }

  @Test
  void refusesAWarehouseOrBucketRoot() {
    Table table = WAREHOUSE.table(2);
    String file = stray(table, "data/a.parquet");
    Cleanups jobs =
        Cleanups.of(table)
            .after(Duration.ofDays(4))
            .with(
                () ->
                    new DeletionProtection(
                        List.of(),
                        CrossTableReferences.NONE,
                        List.of("file://" + table.location() + "/other"),
                        Set.of(),
                        Set.of()));

    assertFailed(jobs.run(ORPHANS), "is the root of");
    assertFailed(
        Cleanups.of(
                WAREHOUSE
                    .catalog()
                    .buildTable(WAREHOUSE.newName(), SCHEMA)
                    .withLocation("s3://bucket")
                    .withProperty("write.metadata.path", table.location() + "_top")
                    .create(),
                FakeObjectStore.empty())
            .run(ORPHANS),
        "s3://bucket is the root of");
    assertThat(new File(file)).exists();
  }

  @Test
  void asksWhenAnotherCatalogWritesToTheSameFolder() {
    Table table = WAREHOUSE.table(2);
    stray(table, "metadata/00007-other.metadata.json");

    assertFailed(
        Cleanups.of(table).after(Duration.ofDays(4)).run(ORPHANS),
        "another catalog may be writing here");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3})
  void asksWhenACopyInAnotherCatalogHasMovedOn(int recentCommits) throws IOException {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 1);
    Table copy =
        WAREHOUSE
            .catalog()
            .registerTable(
                WAREHOUSE.newName(), FrozenTable.of(table).metadata().metadataFileLocation());
    appendFragments(copy, "a", 10, 1);
    Cleanups.age(table);
    appendFragments(copy, "a", 20, recentCommits);

    Outcome outcome = Cleanups.of(table).run(ORPHANS);

    assertThat(TableFiles.missing(copy)).isEmpty();
    assertFailed(outcome, "another catalog may be writing here");
  }

  @Test
  void commitsDuringTheListingAreNotTakenForAnotherCatalogs() throws IOException {
    Table table = WAREHOUSE.table(2);
    String orphan = stray(table, "data/old.parquet");
    Cleanups.age(table);
    LocalIO busy =
        new LocalIO() {
          @Override
          public Iterable<FileInfo> listPrefix(String prefix) {
            appendFragments(WAREHOUSE.reopen(table), "a", 0, 3);
            return super.listPrefix(prefix);
          }
        };

    assertSucceeded(Cleanups.of(table, busy).run(ORPHANS));

    assertThat(new File(orphan)).doesNotExist();
  }

  @Test
  void importedFilesAreNeverDeleted() {
    Table source = WAREHOUSE.table(2);
    List<DataFile> files = appendFragments(source, "a", 0, 2);
    for (String gc : List.of("false", "true")) {
      Table table = WAREHOUSE.table(2, "gc.enabled", gc);
      files.forEach(file -> table.newAppend().appendFile(file).commit());
      assertKeepsRows(table, FULL);
      stray(table, "data/old.parquet");
      Set<String> before = TableFiles.onDisk(table);
      Cleanups jobs = Cleanups.of(table).after(Duration.ofDays(9));

      for (RunType type : List.of(EXPIRE, ORPHANS)) {
        if (gc.equals("false")) {
          assertSkipped(jobs.run(type), "gc.enabled=false");
          assertThat(TableFiles.onDisk(table)).isEqualTo(before);
        } else {
          assertSucceeded(jobs.run(type));
          assertThat(jobs.log()).contains("Leaving 2 files", "outside the table's locations");
        }
      }
      assertHolds(source, ids(0, 20));
    }
  }

  @Test
  void turningGcOffDuringTheDelayKeepsTheFiles() {
    Table table = WAREHOUSE.table(2);
    String file = stray(table, "data/old.parquet");
    Cleanups jobs = Cleanups.of(table).after(Duration.ofDays(4));
    assertSucceeded(jobs.run(ORPHANS, "delete-delay", "1h"));
    table.updateProperties().set("gc.enabled", "false").commit();

    jobs.after(Duration.ofDays(5)).sweep();

    assertThat(new File(file)).exists();
  }

  private static Table at(String location) {
    return WAREHOUSE
        .catalog()
        .buildTable(WAREHOUSE.newName(), SCHEMA)
        .withLocation(location)
        .create();
  }
}
