package io.sinter.engine.internal.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.internal.storage.Json;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

/** The bytes here were written by version 0.1.0, which did not sort. */
class EarlierFormatsTest {
  /** The files a, of 10 rows less its third, and b, of 5, became x, of 11 rows, and y, of 3. */
  private static final String ROW_MAP =
      "H4sIAAAAAAAA/wsO8g1gYGBgBGImBsZEMJOxAkgxWBuAhTmA4iAGMwMbkEoCsoHqQAo4oQoYwZqBBjBWAkVh2oCKgAqZGABqjlRaYAAAAA==";

  private static final String STAGED =
      """
      {"kind":"rewritten","id":"g1","origin":{"snapshot-id":7,"format-version":2},"inputs":["a","b"],
      "outputs":[{"location":"x","spec-id":0,"partition":[],"bytes":900,"rows":11,"column-sizes":{"1":80},
      "value-counts":{"1":11},"null-counts":{"1":0},"nan-counts":{},"lower-bounds":{"1":"AAAAAAAAAAA="},
      "upper-bounds":null,"split-offsets":[4]}],"columns":[1],"row-map":"m.rowmap",
      "input-bytes-by-path":{"columnar":2}}""";

  @Test
  void rowMapStillTranslates() {
    RowMap map = RowMap.read(new InMemoryInputFile(Base64.getDecoder().decode(ROW_MAP)));
    Map<String, RoaringBitmap> translated = new HashMap<>();

    map.remap("a", RoaringBitmap.bitmapOf(1, 2, 9), translated);
    map.remap("b", RoaringBitmap.bitmapOf(1, 4), translated);

    assertThat(translated)
        .isEqualTo(Map.of("x", RoaringBitmap.bitmapOf(1, 8, 10), "y", RoaringBitmap.bitmapOf(2)));
  }

  @Test
  void stagedRewriteIsReadAsUnsorted() {
    SerializedDataFile output =
        ((StagedWork.Rewritten) Json.read(STAGED, StagedWork.class)).outputs().get(0);

    assertThat(output.rows()).isEqualTo(11);
    assertThat(output.splitOffsets()).containsExactly(4L);
    assertThat(output.sortOrderId()).isZero();
  }

  @Test
  void sortOrderSurvivesJson() {
    String sorted = STAGED.replace("\"rows\"", "\"sort-order-id\":3,\"rows\"");

    StagedWork again = Json.read(Json.write(Json.read(sorted, StagedWork.class)), StagedWork.class);

    assertThat(((StagedWork.Rewritten) again).outputs().get(0).sortOrderId()).isEqualTo(3);
  }
}
