package io.sinter.testing;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The other modules trust this reader and these writers, so they meet known answers here. */
@Tag("slow")
class RowsTest {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()), optional(2, "name", Types.StringType.get()));

  private JdbcCatalog catalog;

  @BeforeEach
  void openCatalog(@TempDir Path folder) {
    catalog = ReferenceCatalog.backend(folder);
  }

  @AfterEach
  void closeCatalog() {
    catalog.close();
  }

  @ParameterizedTest
  @CsvSource({"2,PARQUET", "2,ORC", "3,AVRO"})
  void everyKindOfWriteIsReadBack(int version, FileFormat format) {
    Table table = create(version);
    TableWriter writer = new TableWriter(table).inFormat(format);
    writer.append(TableWriter.rows(0, 3, id -> writer.row(id, "old")));
    writer.append(TableWriter.rows(3, 7, id -> writer.row(id, "old")));
    writer.sharingDeleteFiles().delete(row -> row.id() == 0 || row.id() == 3);
    writer.update(row -> row.id() == 1, row -> row.setField("name", "updated"));
    writer.upsert(List.of(writer.row(2L, "upserted")), "id");
    writer.deleteKeys(List.of(writer.row(4L)), "id");
    writer.rewrite(row -> row.id() == 5, row -> row.setField("name", "copied"));

    assertThat(Rows.of(table))
        .containsExactly(
            Map.of("id", 1L, "name", "updated"),
            Map.of("id", 2L, "name", "upserted"),
            Map.of("id", 5L, "name", "copied"),
            Map.of("id", 6L, "name", "old"));
  }

  @Test
  void updateSeesTheColumnsThatWereChangedSinceTheLastSnapshot() {
    Table table = create(2);
    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(1L, "old"));
    table.updateSchema().renameColumn("name", "title").commit();

    new TableWriter(table).rewrite(row -> true, row -> row.setField("title", "new"));

    assertThat(Rows.of(table)).containsExactly(Map.of("id", 1L, "title", "new"));
  }

  @ParameterizedTest
  @CsvSource({"PARQUET", "AVRO", "ORC"})
  void updatesKeepRowIds(FileFormat format) {
    Table table = create(3);
    TableWriter writer = new TableWriter(table).inFormat(format);
    writer.append(TableWriter.rows(10, 13, id -> writer.row(id, "old")));
    writer.update(row -> row.id() == 10, row -> row.setField("name", "new"));
    writer.rewrite(row -> row.id() == 11, row -> row.setField("name", "new"));

    assertThat(Rows.located(table))
        .extracting(Row::id, Row::rowId, Row::lastUpdated)
        .containsExactlyInAnyOrder(tuple(10L, 0L, 2L), tuple(11L, 1L, 3L), tuple(12L, 2L, 1L));
  }

  @Test
  void equalityDeleteOnADroppedColumnStillApplies() {
    Table table = create(2);
    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(1L, "a"), writer.row(2L, "b"), writer.row(3L));
    writer.deleteKeys(List.of(writer.row(0L, "a"), writer.row(0L)), "name");
    table.updateSchema().deleteColumn("name").commit();

    assertThat(Rows.ids(table)).containsExactly(2L);
  }

  @Test
  void aLostFileOfAnOldSnapshotIsReported() {
    Table table = create(2);
    TableWriter writer = new TableWriter(table);
    DataFile old = writer.append(writer.row(1L)).get(0);
    table.newDelete().deleteFile(old).commit();
    assertThat(TableFiles.missing(table)).isEmpty();

    table.io().deleteFile(old.location());

    assertThat(TableFiles.missing(table)).containsExactly(old.location());
  }

  @Test
  void aSeedAlwaysGivesTheSameRows() {
    for (int seed = 0; seed < 3; seed++) {
      RandomTable first =
          new RandomTable(catalog, TableIdentifier.of("db", "a" + seed), seed).grow(10);
      RandomTable second =
          new RandomTable(catalog, TableIdentifier.of("db", "b" + seed), seed).grow(10);

      assertThat(Rows.of(first.table()))
          .as("%s", first)
          .isNotEmpty()
          .isEqualTo(Rows.of(second.table()));
    }
  }

  private Table create(int version) {
    return catalog.createTable(
        TableIdentifier.of("db", "events"),
        SCHEMA,
        PartitionSpec.unpartitioned(),
        Map.of("format-version", String.valueOf(version)));
  }
}
