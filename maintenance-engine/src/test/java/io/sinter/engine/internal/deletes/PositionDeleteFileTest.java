package io.sinter.engine.internal.deletes;

import static io.sinter.engine.TestWarehouse.BY_PART;
import static io.sinter.engine.TestWarehouse.SCHEMA;
import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import io.sinter.testing.ContentWriter;
import io.sinter.testing.Position;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

class PositionDeleteFileTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  @ParameterizedTest
  @CsvSource({
    "zstd,ZSTD,1020001",
    "gzip,GZIP,20001",
    "snappy,SNAPPY,20001",
    "lz4_raw,LZ4_RAW,20001",
    "uncompressed,UNCOMPRESSED,2",
    "brotli,ZSTD,2"
  })
  void icebergReadsThePositionsAndWouldHaveWrittenTheSameBounds(
      String property, String codec, int count) throws IOException {
    Table table = WAREHOUSE.table(2, SCHEMA, BY_PART);
    ContentWriter iceberg = new ContentWriter(table);
    DataFile target = iceberg.data(rows("a".repeat(100), 0, 1)).get(0);
    RoaringBitmap positions = new RoaringBitmap();
    for (int index = 0; index < count; index++) {
      positions.add(5 + 3 * index);
    }
    DeleteFile ends =
        iceberg
            .positionDeletes(List.of(new Position(target, 5), new Position(target, 2 + 3L * count)))
            .get(0);
    table.updateProperties().set("write.delete.parquet.compression-codec", property).commit();
    FrozenTable frozen = FrozenTable.of(table);

    DeleteFile written =
        new DeleteFileWriter(new OutputFiles(frozen, location -> {}))
            .write(frozen, target, positions);

    PositionDeleteIndex read =
        new BaseDeleteLoader(file -> table.io().newInputFile(file))
            .loadPositionDeletes(List.of(written), target.location());
    RoaringBitmap found = new RoaringBitmap();
    read.forEach(position -> found.add((int) position));
    assertThat(found.equals(positions)).isTrue();
    assertThat(written.recordCount()).isEqualTo(count);
    assertThat(written.partition()).isEqualTo(ends.partition());
    assertThat(written.lowerBounds()).isEqualTo(ends.lowerBounds());
    assertThat(written.upperBounds()).isEqualTo(ends.upperBounds());
    Path path = Path.of(written.location());
    assertThat(path).hasSize(written.fileSizeInBytes());
    try (ParquetFileReader footer = ParquetFileReader.open(new LocalInputFile(path))) {
      assertThat(footer.getRowGroups().get(0).getColumns())
          .allMatch(chunk -> chunk.getCodec().name().equals(codec));
    }
  }

  /** The third file's rows cross from one row group into the next, and 300 ids need two bytes. */
  @Test
  void oneFileCanNameManyDataFiles() {
    Table table = WAREHOUSE.table(2);
    DataFile model = new ContentWriter(table).data(rows("a", 0, 1)).get(0);
    Map<DataFile, RoaringBitmap> deleted = new LinkedHashMap<>();
    for (int file = 299; file >= 0; file--) {
      deleted.put(
          DataFiles.builder(table.spec())
              .copy(model)
              .withPath("/data/%03d.parquet".formatted(file))
              .build(),
          RoaringBitmap.bitmapOfRange(file, file == 2 ? 1_000_100 : 2L * file + 1));
    }
    FrozenTable frozen = FrozenTable.of(table);

    DeleteFile written =
        new DeleteFileWriter(new OutputFiles(frozen, location -> {})).writeRows(frozen, deleted);

    BaseDeleteLoader iceberg = new BaseDeleteLoader(file -> table.io().newInputFile(file));
    for (DataFile target : deleted.keySet()) {
      if (target.location().matches(".*(000|002|003|299).*")) {
        RoaringBitmap found = new RoaringBitmap();
        iceberg
            .loadPositionDeletes(List.of(written), target.location())
            .forEach(position -> found.add((int) position));
        assertThat(found.equals(deleted.get(target))).as(target.location()).isTrue();
      }
    }
    int path = MetadataColumns.DELETE_FILE_PATH.fieldId();
    assertThat(List.of(written.lowerBounds().get(path), written.upperBounds().get(path)))
        .map(bound -> StandardCharsets.UTF_8.decode(bound.duplicate()).toString())
        .containsExactly("/data/000.parquet", "/data/299.parquet");
  }
}
