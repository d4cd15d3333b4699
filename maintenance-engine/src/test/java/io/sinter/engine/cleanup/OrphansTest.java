package io.sinter.engine.cleanup;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.Warehouse.BY_PART;
import static io.sinter.engine.Warehouse.SCHEMA;
import static io.sinter.engine.Warehouse.appendFragments;
import static io.sinter.engine.Warehouse.ids;
import static io.sinter.engine.Warehouse.rows;
import static io.sinter.engine.cleanup.Cleanups.age;
import static io.sinter.engine.cleanup.Cleanups.stray;
import static io.sinter.engine.policy.RunType.EXPIRE;
import static io.sinter.engine.policy.RunType.FULL;
import static io.sinter.engine.policy.RunType.LITE;
import static io.sinter.engine.policy.RunType.MANIFESTS;
import static io.sinter.engine.policy.RunType.MEDIUM;
import static io.sinter.engine.policy.RunType.ORPHANS;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.Outcome;
import io.sinter.engine.Warehouse;
import io.sinter.engine.policy.RunType;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.ImmutableGenericPartitionStatisticsFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.FileInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrphansTest {
  @RegisterExtension static final Warehouse WAREHOUSE = Warehouse.local();

  @Test
  void deletesOldOrphansAndNothingElse() throws IOException {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 2);
    new TableWriter(table).delete(row -> row.id() == 1);
    new TableWriter(table).deleteKeys(rows("a", 2, 3), "id");
    long head = table.currentSnapshot().snapshotId();
    table
        .updateStatistics()
        .setStatistics(
            new GenericStatisticsFile(head, stray(table, "metadata/a.stats"), 5, 0, List.of()))
        .commit();
    table
        .updatePartitionStatistics()
        .setPartitionStatistics(
            ImmutableGenericPartitionStatisticsFile.builder()
                .snapshotId(head)
                .path(stray(table, "metadata/partition-stats.parquet"))
                .fileSizeInBytes(5)
                .build())
        .commit();
    Set<String> claimed =
        Set.of(stray(table, "data/staged.parquet"), stray(table, "_sinter/live.rowmap"));
    List.of("_checkpoints/offsets/1", "data/.a.crc", "metadata/version-hint.text")
        .forEach(name -> stray(table, name));
    List<String> orphans =
        List.of(
            stray(table, "_sinter/lost.rowmap"),
            stray(table, "data/_p=1/old.parquet"),
            stray(table, "metadata/old-m0.avro"));
    age(table);
    stray(table, "data/young.parquet");
    Set<String> expected = TableFiles.onDisk(table);
    orphans.forEach(expected::remove);
    Cleanups jobs =
        Cleanups.of(table).with(() -> new Protection(List.of(), List.of(), claimed, Set.of()));

    assertThat(jobs.preview(ORPHANS).files()).extracting(SizedFile::location).isEqualTo(orphans);
    assertThat(jobs.preview(ORPHANS, "publish.row-map-age", "11d").files()).hasSize(2);
    Outcome outcome = jobs.run(ORPHANS);

    assertThat(outcome.counts())
        .containsEntry("deleted-files", 3L)
        .containsEntry("deleted-bytes", 15L);
    assertThat(TableFiles.onDisk(table)).isEqualTo(expected);
    assertHolds(table, ids(0, 20, 1, 2));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void afterAStreamingWorkloadStorageHoldsExactlyTheReachableFiles(int version) {
    Table table =
        WAREHOUSE.table(version, SCHEMA, BY_PART, "write.metadata.previous-versions-max", "3");
    TableWriter writer = new TableWriter(table);
    for (long round = 0; round < 8; round++) {
      long from = round * 10;
      writer.upsert(rows("p" + round % 2, from, from + 25), "id", "part");
      if (round % 3 == 2) {
        writer.delete(row -> row.id() == from);
        writer.files().data(rows("aborted", 0, 5));
        assertKeepsRows(table, round == 2 ? LITE : MEDIUM);
      }
    }
    List<Map<String, Object>> rows = Rows.withLineage(table);
    Cleanups jobs = Cleanups.of(table);

    assertSucceeded(jobs.run(MANIFESTS));
    assertSucceeded(jobs.run(EXPIRE, "expire.older-than", "0s", "expire.retain-last", "2"));
    assertSucceeded(jobs.after(Duration.ofDays(4)).run(ORPHANS));

    Set<String> reachable = TableFiles.reachable(table);
    reachable.addAll(ReachableFileUtil.metadataFileLocations(table, false));
    assertThat(TableFiles.onDisk(table)).isEqualTo(reachable);
    assertThat(Rows.withLineage(table)).isEqualTo(rows);
    assertThat(Verification.of(table).problems()).isEmpty();
  }

  @Test
  void tablesThatShareALocationLoseNothingAndBothSayWhy() {
    Table renamed = WAREHOUSE.table(2);
    Table reused = at(renamed.location());
    appendFragments(renamed, "a", 0, 2);
    appendFragments(reused, "a", 50, 2);
    Set<String> before = TableFiles.onDisk(renamed);

    for (List<Table> pair : List.of(List.of(renamed, reused), List.of(reused, renamed))) {
      Cleanups jobs = Cleanups.of(pair.get(0)).beside(pair.get(1)).after(Duration.ofDays(9));
      assertSkipped(jobs.run(ORPHANS), "shared with table " + pair.get(1).name());
      assertSucceeded(jobs.run(EXPIRE));
      assertThat(jobs.log()).contains("a location of table " + pair.get(1).name());
    }

    assertThat(TableFiles.onDisk(renamed)).containsAll(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"nested", "data path", "link", "unlisted", "longer name"})
  void leavesTheFilesOfAnOverlappingTableAlone(String how, @TempDir Path folder)
      throws IOException {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 1);
    Table other =
        switch (how) {
          case "data path" ->
              WAREHOUSE.table(2, "write.data.path", "file:" + table.location() + "//guest/");
          case "link" ->
              WAREHOUSE.table(
                  2,
                  "write.data.path",
                  Files.createSymbolicLink(folder.resolve("link"), Path.of(table.location()))
                      + "/guest");
          case "longer name" -> at(table.location() + "_2");
          default -> at(table.location() + "/guest");
        };
    appendFragments(other, "a", 50, 2);
    String orphan = stray(table, "guest.parquet");
    Cleanups jobs = Cleanups.of(table).after(Duration.ofDays(4));

    assertSucceeded((how.equals("unlisted") ? jobs : jobs.beside(other)).run(ORPHANS));

    assertThat(new File(orphan)).doesNotExist();
    assertHolds(other, ids(50, 70));
  }

  @Test
  void tableThatMovesInDuringTheDelayKeepsItsFiles() {
    Table table = WAREHOUSE.table(2);
    String file = stray(table, "guest/data/a.parquet");
    Cleanups jobs = Cleanups.of(table).after(Duration.ofDays(4));
    assertSucceeded(jobs.run(ORPHANS, "delete-delay", "1h"));

    jobs.beside(at(table.location() + "/guest")).after(Duration.ofDays(5)).sweep();

    assertThat(new File(file)).exists();
  }

  @Test
  void refusesAWarehouseOrBucketRoot() {
    Table table = WAREHOUSE.table(2);
    String file = stray(table, "other/a.parquet");
    Cleanups jobs =
        Cleanups.of(table)
            .after(Duration.ofDays(4))
            .with(
                () ->
                    new Protection(
                        List.of(),
                        List.of("file://" + table.location() + "/other"),
                        Set.of(),
                        Set.of()));

    assertFailed(jobs.run(ORPHANS), "is the root of");
    assertFailed(
        Cleanups.of(WAREHOUSE.table(2, "write.data.path", "s3://bucket/")).run(ORPHANS),
        "s3://bucket/ is the root of");
    assertThat(new File(file)).exists();
  }

  @Test
  void asksBeforeDeletingAnImplausibleShare() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 2);
    IntStream.range(0, 30).forEach(file -> stray(table, "data/" + file + ".parquet"));
    Cleanups jobs = Cleanups.of(table).after(Duration.ofDays(4));

    assertFailed(jobs.run(ORPHANS), "--max-share 100%");
    assertThat(jobs.preview(ORPHANS).files()).hasSize(30);
    assertSucceeded(jobs.run(ORPHANS, "orphans.max-share", "100%"));

    assertThat(strays(table)).isEmpty();
  }

  @Test
  void asksWhenAnotherCatalogWritesToTheSameFolder() {
    Table table = WAREHOUSE.table(2);
    stray(table, "metadata/00007-other.metadata.json");

    assertFailed(
        Cleanups.of(table).after(Duration.ofDays(4)).run(ORPHANS),
        "another catalog may be writing here");
  }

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

    assertSucceeded(Cleanups.of(inBucket(spelling), bucket).run(ORPHANS));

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
        Cleanups.of(inBucket(spelling), bucket).run(ORPHANS),
        "a spelling that Sinter does not know");

    assertThat(bucket.deleted).isEmpty();
  }

  @Test
  void expiryKeepsAFileThatIsLiveUnderAnotherSpelling() {
    for (String spelling : List.of("s3a://bucket/t//a.parquet", "lake://bucket/t/a.parquet")) {
      Table table = inBucket("s3://bucket/t/a.parquet");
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

  @Test
  void fileWithNoTimeCountsAsYoung() {
    Bucket bucket = new Bucket(3, file -> new FileInfo("s3://bucket/t/" + file, 1, file - 1));

    assertSucceeded(Cleanups.of(inBucket("s3://bucket/t/live"), bucket).run(ORPHANS));

    assertThat(bucket.deleted).containsExactly("s3://bucket/t/2");
  }

  @Test
  void importedFilesAreNeverDeleted() {
    Table source = WAREHOUSE.table(2);
    List<DataFile> files = appendFragments(source, "a", 0, 2);
    for (String gc : List.of("false", "true")) {
      Table table = WAREHOUSE.table(2, "gc.enabled", gc);
      files.forEach(file -> table.newAppend().appendFile(file).commit());
      assertKeepsRows(table, FULL);
      stray(table, "data/old.parquet");
      Set<String> before = TableFiles.onDisk(table);
      Cleanups jobs = Cleanups.of(table).after(Duration.ofDays(9));

      for (RunType type : List.of(EXPIRE, ORPHANS)) {
        if (gc.equals("false")) {
          assertSkipped(jobs.run(type), "gc.enabled=false");
          assertThat(TableFiles.onDisk(table)).isEqualTo(before);
        } else {
          assertSucceeded(jobs.run(type));
          assertThat(jobs.log()).contains("Leaving 2 files", "outside the table's locations");
        }
      }
      assertHolds(source, ids(0, 20));
    }
  }

  @Test
  void turningGcOffDuringTheDelayKeepsTheFiles() {
    Table table = WAREHOUSE.table(2);
    String file = stray(table, "data/old.parquet");
    Cleanups jobs = Cleanups.of(table).after(Duration.ofDays(4));
    assertSucceeded(jobs.run(ORPHANS, "delete-delay", "1h"));
    table.updateProperties().set("gc.enabled", "false").commit();

    jobs.after(Duration.ofDays(5)).sweep();

    assertThat(new File(file)).exists();
  }

  @Test
  void pendingManifestsOfFlinkStayWithTheirFiles() throws IOException {
    String job = "a".repeat(32);
    String operator = "b".repeat(32);
    Table table = WAREHOUSE.table(2);
    table
        .newAppend()
        .set("flink.job-id", job)
        .set("flink.operator-id", operator)
        .set("flink.max-committed-checkpoint-id", "4")
        .commit();
    List<List<String>> parked = new ArrayList<>();
    for (int checkpoint : List.of(4, 5)) {
      DataFile data = new TableWriter(table).files().data(rows("a", 0, 1)).get(0);
      String manifest =
          "%s/metadata/%s-%s-00000-0-%d-00001.avro"
              .formatted(table.location(), job, operator, checkpoint);
      try (ManifestWriter<DataFile> writer =
          ManifestFiles.write(2, table.spec(), table.io().newOutputFile(manifest), 0L)) {
        writer.add(data);
      }
      parked.add(List.of(data.location(), manifest));
    }

    assertSucceeded(Cleanups.of(table).after(Duration.ofDays(10)).run(ORPHANS));
    assertThat(strays(table)).isEqualTo(parked.get(1));
    assertSucceeded(Cleanups.of(table).after(Duration.ofDays(60)).run(ORPHANS));
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void listingThatFailsHalfwayDeletesNothing() {
    Bucket bucket =
        new Bucket(
            4,
            file -> {
              if (file == 2) {
                throw new UncheckedIOException(new IOException("connection reset"));
              }
              return new FileInfo("s3://bucket/t/" + file, 1, 1);
            });

    assertFailed(
        Cleanups.of(inBucket("s3://bucket/t/live"), bucket).run(ORPHANS), "connection reset");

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
    assertThat(Verification.of(table).problems())
        .extracting(Verification.Problem::location)
        .containsExactly(path.toString());
  }

  @Test
  void fileThatCannotBeDeletedStaysInTheLedger() {
    Bucket bucket = new Bucket(3, file -> new FileInfo("s3://bucket/t/" + file, 1, 1));
    bucket.denied = "s3://bucket/t/1";
    Cleanups jobs = Cleanups.of(inBucket("s3://bucket/t/live"), bucket);

    assertFailed(jobs.run(ORPHANS), "Access denied");

    assertThat(jobs.ledger().due(Instant.MAX, "", 9))
        .extracting(SizedFile::location)
        .containsExactly(bucket.denied);
  }

  @Test
  void verifyNamesMissingAndResizedFilesOfOlderSnapshots() throws IOException {
    Table table = WAREHOUSE.table(2);
    List<DataFile> inputs = appendFragments(table, "a", 0, 3);
    assertKeepsRows(table, LITE);
    assertThat(Verification.of(table).files()).isEqualTo(TableFiles.reachable(table).size());
    Files.delete(Path.of(inputs.get(0).location()));
    Files.writeString(Path.of(inputs.get(1).location()), "short");

    assertThat(Verification.of(table).problems())
        .containsExactlyInAnyOrder(
            new Verification.Problem(inputs.get(0).location(), "is missing"),
            new Verification.Problem(
                inputs.get(1).location(),
                "has 5 bytes, and " + inputs.get(1).fileSizeInBytes() + " are recorded"));
  }

  private static Table at(String location) {
    return WAREHOUSE
        .catalog()
        .buildTable(WAREHOUSE.newName(), SCHEMA)
        .withLocation(location)
        .create();
  }

  private static Table inBucket(String liveFile) {
    Table table = WAREHOUSE.table(2, "write.data.path", "s3://bucket/t");
    table.newAppend().appendFile(Bucket.dataFile(liveFile)).commit();
    return table;
  }
}
