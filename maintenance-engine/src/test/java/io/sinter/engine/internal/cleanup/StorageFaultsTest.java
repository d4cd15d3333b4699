package io.sinter.engine.internal.cleanup;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.api.RunType.EXPIRE;
import static io.sinter.engine.api.RunType.LITE;
import static io.sinter.engine.api.RunType.ORPHANS;
import static io.sinter.engine.internal.cleanup.Cleanups.stray;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.repair.FileVerification;
import io.sinter.testing.TableFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Storage that fails halfway, or has lost or damaged a file. */
class StorageFaultsTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  @Test
  void listingThatFailsHalfwayDeletesNothing() {
    FakeObjectStore bucket =
        new FakeObjectStore(
            4,
            file -> {
              if (file == 2) {
                throw new UncheckedIOException(new IOException("connection reset"));
              }
              return new FileInfo("s3://bucket/t/data/" + file, 1, 1);
            });

    assertFailed(
        Cleanups.of(FakeObjectStore.tableWith(WAREHOUSE, "s3://bucket/t/live"), bucket)
            .run(ORPHANS),
        "connection reset");

    assertThat(bucket.deleted).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"manifest cut", "manifest header", "manifest gone", "list cut", "list header"})
  void manifestThatCannotBeReadInFullDeletesNothing(String damage) throws IOException {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 3);
    stray(table, "data/old.parquet");
    Snapshot head = table.currentSnapshot();
    Path path =
        Path.of(
            damage.startsWith("list")
                ? head.manifestListLocation()
                : head.allManifests(table.io()).get(0).path());
    String bytes = Files.readString(path, StandardCharsets.ISO_8859_1);
    int length =
        damage.endsWith("cut")
            ? bytes.length() - 20
            : bytes.indexOf(bytes.substring(bytes.length() - 16)) + 16;
    Files.writeString(path, bytes.substring(0, length), StandardCharsets.ISO_8859_1);
    if (damage.endsWith("gone")) {
      Files.delete(path);
    }
    Set<String> before = TableFiles.onDisk(table);
    Cleanups jobs = Cleanups.of(table).after(Duration.ofDays(9));

    assertFailed(jobs.run(ORPHANS), "Cannot read " + path);
    assertFailed(jobs.run(EXPIRE), "Cannot read " + path);

    assertThat(TableFiles.onDisk(table)).isEqualTo(before);
    assertThat(FileVerification.verify(table).problems())
        .extracting(FileVerification.Problem::location)
        .containsExactly(path.toString());
  }

  @Test
  void fileThatCannotBeDeletedStaysInTheQueue() {
    FakeObjectStore bucket =
        new FakeObjectStore(3, file -> new FileInfo("s3://bucket/t/data/" + file, 1, 1));
    bucket.denied = "s3://bucket/t/data/1";
    Cleanups jobs = Cleanups.of(FakeObjectStore.tableWith(WAREHOUSE, "s3://bucket/t/live"), bucket);

    assertFailed(jobs.run(ORPHANS), "Access denied");

    assertThat(jobs.queue().due(Instant.MAX, "", 9))
        .extracting(SizedFile::location)
        .containsExactly(bucket.denied);
  }

  @Test
  void verifyNamesMissingAndResizedFilesOfOlderSnapshots() throws IOException {
    Table table = WAREHOUSE.table(2);
    List<DataFile> inputs = appendFragments(table, "a", 0, 3);
    assertKeepsRows(table, LITE);
    assertThat(FileVerification.verify(table).files())
        .isEqualTo(TableFiles.reachable(table).size());
    Files.delete(Path.of(inputs.get(0).location()));
    Files.writeString(Path.of(inputs.get(1).location()), "short");

    assertThat(FileVerification.verify(table).problems())
        .extracting(FileVerification.Problem::location, FileVerification.Problem::problem)
        .containsExactlyInAnyOrder(
            tuple(inputs.get(0).location(), "is missing"),
            tuple(
                inputs.get(1).location(),
                "has 5 bytes, but the metadata records " + inputs.get(1).fileSizeInBytes()));
  }
}
