package io.sinter.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.Rows;
import io.sinter.testing.TableWriter;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Cleanup through the API, on tables whose owners have loosened every limit that they can. */
abstract class CleanupFixture extends ServerFixture {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));

  private static final Map<String, String> LOOSE =
      Map.of(
          "sinter.expire.older-than", "0s",
          "sinter.orphans.older-than", "1s",
          "sinter.orphans.max-share", "100%",
          "sinter.delete-delay", "0s",
          "write.metadata.previous-versions-max", "2");

  @BeforeEach
  void createNamespace() {
    direct.createNamespace(Namespace.of(namespace));
  }

  @AfterEach
  void dropTables() {
    direct.listTables(Namespace.of(namespace)).forEach(table -> direct.dropTable(table, false));
  }

  Catalog.TableBuilder builder(String table) {
    return direct.buildTable(name(table), SCHEMA).withProperties(LOOSE);
  }

  /** A folder of this test's own, beside the warehouse. */
  String outside(String name) {
    return folder.resolve(namespace).resolve(name).toString();
  }

  /** Appends a file for each id, and gives the files. */
  static List<DataFile> append(Table table, long... ids) {
    table.refresh();
    TableWriter writer = new TableWriter(table);
    return LongStream.of(ids)
        .mapToObj(id -> writer.append(List.of(writer.row(id))))
        .flatMap(List::stream)
        .toList();
  }

  static void register(Table table, List<DataFile> files) {
    table.refresh();
    AppendFiles append = table.newAppend();
    files.forEach(append::appendFile);
    append.commit();
  }

  /** A Parquet file of one row that no table has written, as an export or a landing zone holds. */
  DataFile export(String location, long id) {
    Table scratch = builder("scratch").withLocation(outside("scratch")).create();
    DataFile written = append(scratch, id).get(0);
    direct.dropTable(name("scratch"), false);
    try {
      Files.createDirectories(Path.of(location).getParent());
      Files.move(Path.of(written.location()), Path.of(location));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    age(Path.of(location));
    return DataFiles.builder(scratch.spec()).copy(written).withPath(location).build();
  }

  /** An old file that no table names. */
  static Path stray(String location) {
    try {
      Files.createDirectories(Path.of(location).getParent());
      return age(Files.writeString(Path.of(location), "stray"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Path age(Path file) {
    try {
      return Files.setLastModifiedTime(
          file, FileTime.from(Instant.now().minus(Duration.ofDays(9))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Commits until nothing in the table's metadata shows where it once was. */
  static void outliveTheLog(Table table) {
    table.refresh();
    table.rewriteManifests().clusterBy(file -> "").commit();
    table
        .expireSnapshots()
        .expireOlderThan(Long.MAX_VALUE)
        .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
        .commit();
    for (int commit = 0; commit < 3; commit++) {
      table.updateProperties().set("touched", UUID.randomUUID().toString()).commit();
    }
  }

  static List<File> onDisk(List<DataFile> files) {
    return files.stream().map(file -> new File(file.location())).toList();
  }

  List<Long> ids(String table) {
    return Rows.ids(direct.loadTable(name(table)));
  }

  /** Does the runs in turn, and gives the last one's status, reason and log as text. */
  String run(String table, String... types) {
    String report = "";
    for (String type : types) {
      String id = admin.start(name(table), type);
      JsonNode run = admin.ended(id);
      report =
          run.path("status").asText()
              + " "
              + run.path("reason").asText()
              + " "
              + admin.get("/api/v1/runs/" + id + "/log");
    }
    return report;
  }
}
