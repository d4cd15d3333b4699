package io.sinter.engine.internal.columnar;

import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.RandomSchemas;
import io.sinter.testing.RandomValues;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongFunction;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.roaringbitmap.RoaringBitmap;

/** Equality deletes, matched on the pages of their key columns. */
class EqualityKeysTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();
  @AutoClose static final ColumnarMerger ROOMY = new ColumnarMerger(2, 64 << 20);
  @AutoClose static final ColumnarMerger TIGHT = new ColumnarMerger(2, 1 << 20);

  static List<Type> types() {
    return RandomSchemas.primitives(3);
  }

  /** Each format has a decoder of its own, and each must find the keys of the other. */
  @ParameterizedTest
  @MethodSource("types")
  @Tag("slow")
  void keysOfEveryTypeMatchAcrossFormats(Type type) {
    Schema schema =
        new Schema(
            Types.NestedField.optional(
                1, "outer", Types.StructType.of(Types.NestedField.optional(2, "key", type))));
    // Without bounds, every delete file is held against every data file.
    Table table =
        WAREHOUSE.table(
            3,
            schema,
            PartitionSpec.unpartitioned(),
            TableProperties.DEFAULT_WRITE_METRICS_MODE,
            "none");
    List<Record> rows = new RandomValues(new Random(7)).rows(table.schema(), 0, 80);
    for (FileFormat format : List.of(FileFormat.PARQUET, FileFormat.AVRO)) {
      new TableWriter(table).inFormat(format).append(rows);
    }
    new TableWriter(table).deleteKeys(rows.subList(0, 1), "outer.key");
    if (type.typeId() != Type.TypeID.BOOLEAN) {
      new TableWriter(table).deleteKeys(rows.subList(1, 8), "outer.key");
      new TableWriter(table).inFormat(FileFormat.AVRO).deleteKeys(rows.subList(8, 16), "outer.key");
    }

    Map<String, RoaringBitmap> matched = match(FrozenTable.of(table), ROOMY);

    Map<String, RoaringBitmap> expected = new HashMap<>();
    TableFiles.data(table)
        .forEach(
            file -> expected.put(file.location(), RoaringBitmap.bitmapOfRange(0, rows.size())));
    Rows.located(table)
        .forEach(
            row ->
                expected
                    .get(row.position().file().location())
                    .remove((int) row.position().offset()));
    assertThat(matched).isEqualTo(expected);
    assertThat(matched.values())
        .allSatisfy(positions -> assertThat(positions.getCardinality()).isBetween(1, 79));
  }

  @Test
  void keysBeyondTheBudgetAreSpilledAndEachFileIsReadOnce() {
    Table table = WAREHOUSE.table(2);
    TableWriter writer = new TableWriter(table);
    DataFile old = writer.append(rows("a", 0, 30_000)).get(0);
    List<DeleteFile> deletes =
        new ArrayList<>(writer.deleteKeys(rows("a", 1000, 21_000), "id", "text"));
    DataFile again = writer.append(rows("a", 0, 5000)).get(0);
    for (long from = 4000; from < 25_000; from += 7000) {
      deletes.addAll(writer.deleteKeys(rows("a", from, from + 3000), "id", "text"));
    }
    ReadRecordingIO roomy = new ReadRecordingIO(table.io());
    ReadRecordingIO tight = new ReadRecordingIO(table.io());

    Map<String, RoaringBitmap> expected =
        Map.of(
            old.location(),
            RoaringBitmap.bitmapOfRange(1000, 21_000),
            again.location(),
            RoaringBitmap.bitmapOfRange(4000, 5000));
    assertThat(match(roomy.over(table), ROOMY)).isEqualTo(expected);
    assertThat(match(tight.over(table), TIGHT)).isEqualTo(expected);

    assertThat(roomy.bytesOf(old)).isLessThan(old.fileSizeInBytes() * 3 / 2);
    assertThat(List.of(old, again))
        .allSatisfy(file -> assertThat(tight.bytesOf(file)).isEqualTo(roomy.bytesOf(file)));
    Path absent = WAREHOUSE.folder().resolve("absent");
    try (ColumnarMerger nowhere = new ColumnarMerger(2, 1 << 20, absent)) {
      assertThatThrownBy(() -> match(FrozenTable.of(table), nowhere))
          .hasMessageStartingWith("Cannot spill to " + absent);
    }
    assertThat(deletes).allSatisfy(file -> assertThat(tight.of(file)).isEqualTo(roomy.of(file)));
  }

  @Test
  void spilledKeysThatAreFarLargerThanTheFirstStillMatch() {
    Table table = WAREHOUSE.table(2, TableProperties.DEFAULT_WRITE_METRICS_MODE, "none");
    TableWriter writer = new TableWriter(table);
    LongFunction<Record> row =
        id -> writer.row(id, null, id < 12_000 ? "k" + id : "x".repeat(1500) + id);
    DataFile file = writer.append(TableWriter.rows(11_000, 13_100, row)).get(0);
    writer.deleteKeys(TableWriter.rows(0, 13_000, row), "text");

    assertThat(match(FrozenTable.of(table), TIGHT))
        .isEqualTo(Map.of(file.location(), RoaringBitmap.bitmapOfRange(0, 2000)));
  }

  @Test
  void onlyKeyColumnsOfFilesWithinTheBoundsAreRead() {
    Table table = WAREHOUSE.table(2);
    TableWriter writer = new TableWriter(table);
    DataFile within = writer.append(rows("a", 0, 30_000)).get(0);
    DataFile outside = writer.append(rows("a", 30_000, 30_100)).get(0);
    writer.deleteKeys(rows("a", 5, 8), "id");
    ReadRecordingIO reads = new ReadRecordingIO(table.io());

    Map<String, RoaringBitmap> matched = match(reads.over(table), ROOMY);

    assertThat(matched)
        .isEqualTo(
            Map.of(
                within.location(),
                RoaringBitmap.bitmapOf(5, 6, 7),
                outside.location(),
                new RoaringBitmap()));
    assertThat(reads.of(outside)).isEmpty();
    assertThat(reads.bytesOf(within)).isLessThan(within.fileSizeInBytes() / 4);
  }

  @Test
  void neighbouringColumnsDoNotRunTogether() {
    Table table = WAREHOUSE.table(2, TableProperties.DEFAULT_WRITE_METRICS_MODE, "none");
    TableWriter writer = new TableWriter(table);
    String longerThanAPage = "x".repeat(100_000);
    DataFile file =
        writer
            .append(
                writer.row(0L, "ab", "c"),
                writer.row(1L, "a", "bc"),
                writer.row(2L, "", null),
                writer.row(3L, null, ""),
                writer.row(4L, longerThanAPage, "a"),
                writer.row(5L, longerThanAPage, "b"))
            .get(0);
    writer.deleteKeys(
        List.of(
            writer.row(0L, "a", "bc"),
            writer.row(0L, longerThanAPage, "b"),
            writer.row(0L, null, "")),
        "part",
        "text");

    assertThat(match(FrozenTable.of(table), TIGHT))
        .isEqualTo(Map.of(file.location(), RoaringBitmap.bitmapOf(1, 3, 5)));
  }

  private static Map<String, RoaringBitmap> match(FrozenTable table, FileMerger merger) {
    SnapshotFiles files = new SnapshotFilesCache().ofHead(table);
    return merger
        .deleteMatcher(table, () -> {})
        .match(
            files.dataFiles(),
            files.deletes()::equalityDeletesOf,
            refusal -> {
              throw refusal;
            });
  }
}
