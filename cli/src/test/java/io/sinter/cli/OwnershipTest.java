package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.expressions.Expressions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A file goes only if its table wrote it, and no table names it. */
class OwnershipTest extends CleanupFixture {
  @ParameterizedTest
  @ValueSource(strings = {"write.data.path", "write.metadata.path", "write.object-storage.path"})
  void folderThatAPropertyPointsAtIsNotSwept(String property) {
    Table table = builder("t").create();
    append(table, 1);
    List<Path> exports =
        List.of(stray(outside("exports/a.csv")), stray(outside("exports/data/b.parquet")));
    Path orphan = stray(table.location() + "/data/orphan.parquet");
    table.updateProperties().set(property, outside("exports")).commit();

    String report = run("t", "orphans");

    assertThat(exports).allMatch(Files::exists);
    assertThat(orphan).doesNotExist();
    assertThat(report).startsWith("success").contains("only a table property links it");
  }

  @Test
  void tableThatMovesOntoExportsLeavesThemForGood() {
    List<Path> exports =
        List.of(stray(outside("exports/a.csv")), stray(outside("exports/data/b.parquet")));
    Table table = builder("t").create();
    table.updateLocation().setLocation(outside("exports")).commit();
    append(table, 1);

    run("t", "orphans");
    outliveTheLog(table);
    direct.renameTable(name("t"), name("renamed"));
    run("renamed", "orphans");

    assertThat(exports).allMatch(Files::exists);
  }

  @ParameterizedTest
  @ValueSource(strings = {"t", "exports"})
  void tableThatIsCreatedOnExportsSweepsOnlyWhatItsWritersLeft(String name) {
    List<Path> exports =
        Stream.of("2030/a.parquet", "data/b.parquet", "data/c.csv", "metadata/README")
            .map(file -> stray(outside("exports/" + file)))
            .toList();
    Table table = builder(name).withLocation(outside("exports")).create();
    TableWriter writer = new TableWriter(table);
    Path orphan = age(Path.of(writer.files().data(List.of(writer.row(1L))).get(0).location()));

    run(name, "orphans");

    assertThat(exports).allMatch(Files::exists);
    assertThat(orphan).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"no ids", "delta", "link", "orc"})
  @Tag("slow")
  void laterExportInAFolderThatTheTableUsesOutlivesExpiry(String how) throws IOException {
    Table table = builder("t").withProperty("write.data.path", outside("lake")).create();
    String location = outside("lake/team/part-0." + (how.equals("orc") ? "orc" : "parquet"));
    if (how.equals("link")) {
      Files.createDirectories(Path.of(outside("lake")));
      Files.createSymbolicLink(
          Path.of(outside("lake/team")), Files.createDirectories(Path.of(outside("elsewhere"))));
    }
    DataFile export = export(location, 1);
    if (how.equals("delta")) {
      stray(outside("lake/team/_delta_log/00000000000000000000.json"));
    } else if (how.equals("no ids")) {
      Files.delete(Path.of(location));
      MessageType plain =
          MessageTypeParser.parseMessageType("message export { required int64 id; }");
      try (ParquetWriter<Group> writer =
          ExampleParquetWriter.builder(new LocalOutputFile(Path.of(location)))
              .withConf(new PlainParquetConfiguration())
              .withType(plain)
              .build()) {
        writer.write(new SimpleGroup(plain).append("id", 1L));
      }
    }
    Files.setLastModifiedTime(Path.of(location), FileTime.from(Instant.now().plusSeconds(1)));
    register(
        table,
        List.of(
            DataFiles.builder(table.spec())
                .copy(export)
                .withFileSizeInBytes(Files.size(Path.of(location)))
                .build()));
    table.newDelete().deleteFile(location).commit();

    assertThat(run("t", "expire")).startsWith("success").contains("Leaving 1 file");
    assertThat(new File(location)).exists();
  }

  @Test
  void fileThatAnotherTableNamesThroughALinkStays() throws IOException {
    Table source = builder("source").create();
    DataFile file = append(source, 1, 2).get(0);
    Path link =
        Files.createSymbolicLink(folder.resolve(namespace + ".parquet"), Path.of(file.location()));
    Table copy = builder("copy").create();
    register(
        copy, List.of(DataFiles.builder(copy.spec()).copy(file).withPath(link.toString()).build()));

    run("source", "full", "expire");

    assertThat(ids("copy")).containsExactly(1L);
  }

  @Test
  void tableWhoseDataPathLiesAboveTheOthersStopsNoneOfTheirCleanup() {
    builder("wide").withProperty("write.data.path", folder.toString()).create();
    Path orphan = stray(builder("t").create().location() + "/data/orphan.parquet");

    run("t", "orphans");

    assertThat(orphan).doesNotExist();
  }

  @Test
  void tableAboveSintersDataFolderTakesNothingOfIt() {
    Path own = stray(folder.resolve("data/notes").toString());
    Table table = builder("t").withLocation(folder.toString()).create();
    DataFile entry =
        DataFiles.builder(table.spec())
            .withPath(own.toString())
            .withFormat(FileFormat.PARQUET)
            .withFileSizeInBytes(5)
            .withRecordCount(1)
            .build();
    register(table, List.of(entry));
    table.newDelete().deleteFile(entry).commit();

    String report = run("t", "expire");

    assertThat(own).exists();
    assertThat(report).contains("a location of Sinter itself");
  }

  @Test
  void exportsThatAreRegisteredAndPointedAtOutliveExpiry() {
    List<DataFile> exports =
        List.of(export(outside("exports/a.parquet"), 1), export(outside("exports/b.parquet"), 2));
    Table table = builder("t").withProperty("write.data.path", outside("exports")).create();
    register(table, exports);
    List<DataFile> own = append(table, 3);

    run("t", "full", "expire");

    assertThat(onDisk(exports)).allMatch(File::exists);
    assertThat(onDisk(own)).noneMatch(File::exists);
    assertThat(ids("t")).containsExactly(1L, 2L, 3L);
  }

  @Test
  void formerSharerOfADataPathKeepsItsFiles() {
    builder("a").withProperty("write.data.path", outside("shared")).create();
    Table b = builder("b").withProperty("write.data.path", outside("shared")).create();
    onDisk(append(b, 1, 2)).forEach(file -> age(file.toPath()));
    b.updateProperties().set("write.data.path", outside("own")).commit();

    run("a", "orphans");

    assertThat(ids("b")).containsExactly(1L, 2L);
  }

  @Test
  void renamedAndMovedTableKeepsItsFilesInItsSuccessorsLocation() {
    Table old = builder("t").create();
    onDisk(append(old, 1, 2)).forEach(file -> age(file.toPath()));
    direct.renameTable(name("t"), name("old"));
    old = direct.loadTable(name("old"));
    old.updateLocation().setLocation(outside("moved")).commit();
    outliveTheLog(old);
    Path orphan = stray(builder("t").create().location() + "/data/orphan.parquet");

    String report = run("t", "orphans");

    assertThat(ids("old")).containsExactly(1L, 2L);
    assertThat(orphan).doesNotExist();
    assertThat(report).contains("table " + name("old") + " of catalog default needs them");
  }

  @ParameterizedTest
  @ValueSource(strings = {"same", "scheme", "link"})
  @Tag("slow")
  void importedFilesOutliveTheirSourceUntilTheImporterLetsGo(String spelling) throws IOException {
    Table source = builder("source").create();
    Table copy = builder("copy").create();
    List<DataFile> files = append(source, 1, 2);
    run("source", "orphans");
    Path link =
        Files.createSymbolicLink(folder.resolve("link" + namespace), Path.of(source.location()));
    String prefix =
        switch (spelling) {
          case "scheme" -> "file://" + source.location();
          case "link" -> link.toString();
          default -> source.location();
        };
    register(
        copy,
        files.stream()
            .map(
                file ->
                    DataFiles.builder(source.spec())
                        .copy(file)
                        .withPath(file.location().replace(source.location(), prefix))
                        .build())
            .toList());
    onDisk(files).forEach(file -> age(file.toPath()));

    run("source", "full", "expire", "orphans");
    assertThat(ids("copy")).containsExactly(1L, 2L);

    copy.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    run("source", "orphans");
    assertThat(onDisk(files)).as("an older snapshot needs them").allMatch(File::exists);

    run("copy", "expire");
    run("source", "orphans");
    assertThat(onDisk(files)).noneMatch(File::exists);
    assertThat(ids("source")).containsExactly(1L, 2L);
  }

  @Test
  void tablesThatShareAPrefixFreeTheirOwnReplacedFiles() {
    Map<String, List<DataFile>> files = new HashMap<>();
    for (String table : List.of("a", "b")) {
      files.put(
          table,
          append(
              builder(table)
                  .withProperty("write.data.path", outside("shared"))
                  .withProperty("write.object-storage.enabled", "true")
                  .create(),
              1,
              2));
    }

    run("a", "full", "expire");

    assertThat(onDisk(files.get("a"))).noneMatch(File::exists);
    assertThat(ids("a")).containsExactly(1L, 2L);
    assertThat(ids("b")).containsExactly(1L, 2L);
  }

  @Test
  void fileOfAnUnknownWriterInASharedPathIsFreedIfItCameAfterTheTable() throws IOException {
    Table table = builder("t").withProperty("write.data.path", outside("shared")).create();
    DataFile file = export(outside("shared/batch-1.parquet"), 1);
    Files.setLastModifiedTime(
        Path.of(file.location()), FileTime.from(Instant.now().plusSeconds(1)));
    register(table, List.of(file));
    append(table, 2);

    run("t", "full", "expire");

    assertThat(new File(file.location())).doesNotExist();
  }

  @Test
  void neighbourWhoseManifestCannotBeReadStopsDeletionUntilItCan() throws IOException {
    Table source = builder("source").create();
    List<DataFile> files = append(source, 1, 2);
    Table copy = builder("copy").create();
    register(copy, files.subList(0, 1));
    Path list = Path.of(copy.currentSnapshot().manifestListLocation());
    byte[] whole = Files.readAllBytes(list);
    Files.write(list, Arrays.copyOf(whole, whole.length - 20));

    String report = run("source", "full", "expire");
    assertThat(onDisk(files)).allMatch(File::exists);
    assertThat(report).startsWith("failed").contains("table " + name("copy"), "truncated");

    Files.write(list, whole);
    run("source", "expire");
    assertThat(onDisk(files)).extracting(File::exists).containsExactly(true, false);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void neighboursMissingManifestListStopsDeletionOnlyIfItIsAHeads(boolean head) throws IOException {
    Table broken = builder("broken").create();
    append(broken, 1, 2);
    Snapshot snapshot = head ? broken.currentSnapshot() : broken.snapshots().iterator().next();
    Files.delete(Path.of(snapshot.manifestListLocation()));
    Path orphan = stray(builder("t").create().location() + "/data/orphan.parquet");

    run("t", "orphans");

    assertThat(Files.exists(orphan)).isEqualTo(head);
  }

  @Test
  void tableInTheSameFolderThatNoCatalogListsKeepsItsFiles() {
    Table hidden = builder("t").create();
    append(hidden, 1);
    String metadata = TableUtil.metadataFileLocation(hidden);
    direct.dropTable(name("t"), false);
    Table table = builder("t").create();
    append(table, 7, 8, 9);
    Path orphan = stray(table.location() + "/data/orphan.parquet");
    TableFiles.onDisk(table).forEach(file -> age(Path.of(file)));

    String report = run("t", "orphans");

    assertThat(Rows.ids(direct.registerTable(name("again"), metadata))).containsExactly(1L);
    assertThat(orphan).doesNotExist();
    assertThat(report).contains("a table that no catalog lists");
  }

  @Test
  void whatAPurgeLeftInTheSameFolderIsSwept() {
    append(builder("t").create(), 1, 2, 3, 4, 5);
    direct.dropTable(name("t"), true);
    Table table = builder("t").create();
    Set<String> before = TableFiles.onDisk(table);
    before.forEach(file -> age(Path.of(file)));

    run("t", "orphans");

    assertThat(before).hasSizeGreaterThan(1);
    assertThat(TableFiles.onDisk(table)).containsExactly(TableUtil.metadataFileLocation(table));
  }

  @Test
  void ownerCannotGiveAwayWhatACopyInAnotherCatalogHasWritten() {
    Table table = builder("t").create();
    Table copy = direct.registerTable(name("copy"), TableUtil.metadataFileLocation(table));
    List<DataFile> files = append(copy, 1, 2);
    direct.dropTable(name("copy"), false);
    TableFiles.onDisk(table).forEach(file -> age(Path.of(file)));

    String report = run("t", "orphans");

    assertThat(onDisk(files)).allMatch(File::exists);
    assertThat(report).contains("another catalog may be writing here");
  }

  @ParameterizedTest
  @CsvSource({
    "_delta_log/00000000000000000007.json, Delta Lake",
    ".hoodie/hoodie.properties, Hudi",
    "schema/schema-0, Paimon",
    "snapshot/snapshot-3, Paimon"
  })
  void folderThatAnotherFormatManagesIsLeftAlone(String log, String format) {
    Table table = builder("t").create();
    List<DataFile> replaced = append(table, 1, 2);
    run("t", "full");
    stray(table.location() + "/" + log);
    Path newer = stray(table.location() + "/data/part-00000.parquet");

    List<String> reports = List.of(run("t", "orphans"), run("t", "expire"));

    assertThat(newer).exists();
    assertThat(onDisk(replaced)).allMatch(File::exists);
    assertThat(reports).allMatch(report -> report.contains(format + " also manages"));
  }

  @Test
  void deltaTableInsideATablesFolderIsLeftAlone() {
    String data = builder("t").create().location() + "/data";
    stray(data + "/guest/_delta_log/00000000000000000000.json");
    Path theirs = stray(data + "/guest/part-00000.parquet");
    Path orphan = stray(data + "/part-00000.parquet");

    run("t", "orphans");

    assertThat(theirs).exists();
    assertThat(orphan).doesNotExist();
  }

  @Test
  void filesThatKafkaConnectMayYetAppendStay() throws IOException {
    Table table = builder("t").create();
    Path neverCommitted =
        stray(
            table.location() + "/data/00001-1767139200000-" + UUID.randomUUID() + "-00001.parquet");
    run("t", "orphans");
    assertThat(neverCommitted).exists();

    table
        .newAppend()
        .set("kafka.connect.offsets.control-iceberg.connect-sink", "{\"0\":7}")
        .commit();
    Path beforeItsLastCommit = stray(table.location() + "/data/before.parquet");
    Path after = stray(table.location() + "/data/after.parquet");
    Files.setLastModifiedTime(after, FileTime.from(Instant.now().minusSeconds(5)));
    run("t", "orphans");

    assertThat(after).exists();
    assertThat(beforeItsLastCommit).doesNotExist();
  }
}
