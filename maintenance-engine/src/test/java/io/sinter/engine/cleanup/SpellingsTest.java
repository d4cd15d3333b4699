package io.sinter.engine.cleanup;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.policy.RunType.ORPHANS;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.Warehouse;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.FileInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One file under several locations. */
class SpellingsTest {
  @RegisterExtension static final Warehouse WAREHOUSE = Warehouse.local();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "s3://bucket/t/data/a.parquet",
        "s3a://bucket/t/data/a.parquet",
        "S3N://bucket/t//data/./a.parquet"
      })
  void knownSpellingsProtectALiveFile(String spelling) {
    Bucket bucket =
        new Bucket(
            2,
            file ->
                new FileInfo("s3://bucket/t/data/" + (file == 0 ? "a" : "b") + ".parquet", 1, 1));

    assertSucceeded(Cleanups.of(Bucket.tableWith(WAREHOUSE, spelling), bucket).run(ORPHANS));

    assertThat(bucket.deleted).containsExactly("s3://bucket/t/data/b.parquet");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lake://bucket/t/data/x y/a.parquet",
        "s3://alias/t/data/x y/a.parquet",
        "s3://bucket/t/data/x%20y/a.parquet"
      })
  void unknownSpellingStopsTheRun(String spelling) {
    Bucket bucket =
        new Bucket(
            2,
            file ->
                new FileInfo(
                    "s3://bucket/t/data/x y/" + (file == 0 ? "a" : "b") + ".parquet", 1, 1));

    assertFailed(
        Cleanups.of(Bucket.tableWith(WAREHOUSE, spelling), bucket).run(ORPHANS),
        "a spelling that Sinter does not know");

    assertThat(bucket.deleted).isEmpty();
  }

  @Test
  void expiryKeepsAFileThatIsLiveUnderAnotherSpelling() {
    for (String spelling : List.of("s3a://bucket/t//a.parquet", "lake://bucket/t/a.parquet")) {
      Table table = Bucket.tableWith(WAREHOUSE, "s3://bucket/t/a.parquet");
      table
          .newOverwrite()
          .overwriteByRowFilter(Expressions.alwaysTrue())
          .addFile(Bucket.dataFile(spelling))
          .commit();
      Bucket bucket = new Bucket(0, null);

      assertSucceeded(Cleanups.of(table, bucket).expireAll());

      assertThat(bucket.deleted).isNotEmpty().allMatch(file -> file.endsWith(".avro"));
    }
  }
}
