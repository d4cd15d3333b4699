package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sinter copies no rows from one table into another merely because a manifest names them. */
class ForeignFilesTest extends CleanupFixture {
  @ParameterizedTest
  @CsvSource({
    "plain, lite",
    "plain, full",
    "pointed at, full",
    "same location, full",
    "moved away, full",
    "expired, full"
  })
  void anotherTablesFileIsNotCopied(String how, String type) {
    Table victim = builder("victim").create();
    String home = victim.location();
    List<DataFile> secret = append(victim, 100);
    Catalog.TableBuilder builder = builder("thief");
    switch (how) {
      case "pointed at" ->
          builder
              .withProperty("write.metadata.path", home + "/data")
              .withProperty("write.data.path", outside("private"));
      case "same location" ->
          builder.withLocation(home).withProperty("write.data.path", outside("private"));
      case "moved away" -> {
        victim.updateLocation().setLocation(outside("moved")).commit();
        outliveTheLog(victim);
      }
      case "expired" -> {
        victim.newDelete().deleteFile(secret.get(0)).commit();
        outliveTheLog(victim);
      }
      default -> {}
    }
    Table thief = builder.create();
    append(thief, 1, 2);
    register(thief, secret);

    String report = run("thief", type);

    assertThat(TableFiles.locations(TableFiles.data(thief)))
        .contains(secret.get(0).location())
        .hasSize(2);
    assertThat(ids("thief")).containsExactly(1L, 2L, 100L);
    assertThat(report).startsWith("success").contains("table " + name("victim"));
    assertThat(
            admin.get(TestAdminClient.table(name("thief")) + "/explain").findValuesAsText("cause"))
        .contains("foreign");
  }

  @Test
  void tableThatMovesOntoAnothersLocationTakesNoRowsAlong() {
    Table victim = builder("victim").create();
    List<DataFile> secret = append(victim, 100, 101);
    admin.describe(name("victim"));
    Table thief = builder("thief").create();
    register(thief, secret);
    thief.updateLocation().setLocation(victim.location()).commit();
    outliveTheLog(thief);

    run("thief", "full");

    assertThat(TableFiles.locations(TableFiles.data(thief)))
        .isEqualTo(TableFiles.locations(secret));
  }

  @ParameterizedTest
  @ValueSource(strings = {"left the path", "unreadable"})
  void pointingAtAnotherTablesDataPathGivesNoRightToItsFiles(String how) throws IOException {
    Table victim = builder("victim").withProperty("write.data.path", outside("theirs")).create();
    List<DataFile> secret = append(victim, 100, 101);
    if (how.equals("unreadable")) {
      Files.delete(Path.of(victim.currentSnapshot().manifestListLocation()));
    } else {
      victim.updateProperties().remove("write.data.path").commit();
    }
    Table thief = builder("thief").withProperty("write.data.path", outside("theirs")).create();
    register(thief, secret);
    thief.updateProperties().remove("write.data.path").commit();

    run("thief", "full");

    assertThat(TableFiles.locations(TableFiles.data(thief)))
        .isEqualTo(TableFiles.locations(secret));
  }

  @Test
  void linkInATablesFolderGivesNoRightToWhatItLeadsTo() throws IOException {
    DataFile secret = append(builder("victim").create(), 100).get(0);
    Table thief = builder("thief").create();
    append(thief, 1);
    Path link =
        Files.createSymbolicLink(
            Path.of(thief.location(), "data", "a.parquet"), Path.of(secret.location()));
    register(
        thief,
        List.of(DataFiles.builder(thief.spec()).copy(secret).withPath(link.toString()).build()));

    run("thief", "full");

    assertThat(TableFiles.locations(TableFiles.data(thief))).contains(link.toString());
  }

  @Test
  void retentionCopiesNoYoungRowsOfAnotherTable() {
    TableWriter victim = new TableWriter(builder("victim").create());
    List<DataFile> secret = victim.append(List.of(victim.row(1L), victim.row(1L << 32)));
    Table thief =
        builder("thief")
            .withProperty("sinter.retention.column", "id")
            .withProperty("sinter.retention.keep", "1d")
            .withProperty("sinter.retention.epoch-unit", "seconds")
            .create();
    register(thief, secret);

    String report = run("thief", "retention");

    assertThat(TableFiles.locations(TableFiles.data(thief)))
        .isEqualTo(TableFiles.locations(secret));
    assertThat(report).contains("table " + name("victim"));
  }

  @Test
  void anotherTablesManifestsAreNotMerged() {
    Table victim =
        builder("victim").withProperty("commit.manifest-merge.enabled", "false").create();
    append(victim, 100, 101);
    Table thief = builder("thief").create();
    append(thief, 1);
    TableOperations operations = ((HasTableOperations) thief).operations();
    Snapshot forged =
        SnapshotParser.fromJson(
            """
            {"snapshot-id": 7, "sequence-number": 9, "timestamp-ms": %d, "manifest-list": "%s",
             "summary": {"operation": "append"}}
            """
                .formatted(
                    System.currentTimeMillis(), victim.currentSnapshot().manifestListLocation()));
    operations.commit(
        operations.current(),
        TableMetadata.buildFrom(operations.current()).setBranchSnapshot(forged, "main").build());

    String report = run("thief", "manifests");

    assertThat(direct.loadTable(name("thief")).currentSnapshot().snapshotId()).isEqualTo(7);
    assertThat(report).contains("table " + name("victim"));
  }

  @Test
  void sourceIsCompactedThoughAnotherTableNamesItsFiles() {
    Table source = builder("source").withProperty("write.data.path", outside("data")).create();
    List<DataFile> files = append(source, 1, 2);
    register(builder("copy").create(), files);

    run("source", "full");

    assertThat(TableFiles.data(source)).hasSize(1);
  }

  @Test
  void importsFromAFolderOfNoTableAreCompactedInEachTableThatHasThem() {
    List<DataFile> landed =
        List.of(export(outside("landing/a.parquet"), 1), export(outside("landing/b.parquet"), 2));
    List<Table> tables = List.of(builder("a").create(), builder("b").create());
    tables.forEach(table -> register(table, landed));

    run("a", "lite", "expire");
    run("b", "lite", "expire");

    assertThat(tables).allMatch(table -> TableFiles.data(table).size() == 1);
    assertThat(ids("b")).containsExactly(1L, 2L);
    assertThat(onDisk(landed)).allMatch(File::exists);
  }

  @Test
  void filesOfADroppedTableAreCompactedInTheTableThatTookThemOver() {
    Table heir = builder("heir").create();
    register(heir, append(builder("source").create(), 1, 2));
    assertThat(run("heir", "full")).startsWith("skipped").contains("table " + name("source"));

    direct.dropTable(name("source"), false);
    run("heir", "full");

    assertThat(TableFiles.data(heir)).hasSize(1);
  }
}
