package io.sinter.engine.internal.cleanup;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.api.RunType.ORPHANS;
import static io.sinter.engine.internal.cleanup.Cleanups.stray;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.TestWarehouse;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.FileInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One file under several locations. */
class LocationVariantsTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "s3://bucket/t/data/a.parquet",
        "s3a://bucket/t/data/a.parquet",
        "S3N://bucket/t//data/./a.parquet"
      })
  void knownSpellingsProtectALiveFile(String spelling) {
    FakeObjectStore bucket =
        new FakeObjectStore(
            2,
            file ->
                new FileInfo("s3://bucket/t/data/" + (file == 0 ? "a" : "b") + ".parquet", 1, 1));

    assertSucceeded(
        Cleanups.of(FakeObjectStore.tableWith(WAREHOUSE, spelling), bucket).run(ORPHANS));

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
    FakeObjectStore bucket =
        new FakeObjectStore(
            2,
            file ->
                new FileInfo(
                    "s3://bucket/t/data/x y/" + (file == 0 ? "a" : "b") + ".parquet", 1, 1));

    assertFailed(
        Cleanups.of(FakeObjectStore.tableWith(WAREHOUSE, spelling), bucket).run(ORPHANS),
        "at a path that the listing did not return");

    assertThat(bucket.deleted).isEmpty();
  }

  @Test
  void expiryKeepsAFileThatIsLiveUnderAnotherSpelling() {
    for (String spelling :
        List.of("s3a://bucket/t//data/a.parquet", "lake://bucket/t/data/a.parquet")) {
      Table table = FakeObjectStore.tableWith(WAREHOUSE, "s3://bucket/t/data/a.parquet");
      table
          .newOverwrite()
          .overwriteByRowFilter(Expressions.alwaysTrue())
          .addFile(FakeObjectStore.dataFile(spelling))
          .commit();
      FakeObjectStore bucket = FakeObjectStore.empty();

      assertSucceeded(Cleanups.of(table, bucket).expireAll());

      assertThat(bucket.deleted).isNotEmpty().allMatch(file -> file.endsWith(".avro"));
    }
  }

  @Test
  void dataPathThatIsAnotherNameOfAFolderOfTheTableLosesNothing(@TempDir Path folder)
      throws IOException {
    Table table = WAREHOUSE.table(2);
    Path data = Files.createDirectories(Path.of(table.location(), "data"));
    table
        .updateProperties()
        .set("write.data.path", Files.createSymbolicLink(folder.resolve("link"), data).toString())
        .commit();
    appendFragments(table, "a", 0, 3);
    String orphan = stray(table, "metadata/old-m0.avro");
    Cleanups jobs = Cleanups.of(table).after(Duration.ofDays(4));

    assertSucceeded(jobs.run(ORPHANS));

    assertHolds(table, ids(0, 30));
    assertThat(new File(orphan)).doesNotExist();
    assertThat(jobs.log()).contains("Leaving 3 files", "the same names at another path");
  }
}
