package io.sinter.engine.internal.statistics;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.interruptedBy;
import static io.sinter.engine.Compactions.run;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static io.sinter.engine.internal.statistics.StoredStatistics.computePartitionsWithIceberg;
import static io.sinter.engine.internal.statistics.StoredStatistics.estimates;
import static io.sinter.engine.internal.statistics.StoredStatistics.partitionCounts;
import static io.sinter.engine.internal.statistics.StoredStatistics.partitions;
import static io.sinter.engine.internal.statistics.StoredStatistics.truePartitionCounts;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.CommitInterceptor;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.cleanup.Cleanups;
import io.sinter.engine.internal.publish.CommitGate;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.storage.CatalogAnswer;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.GenericBlobMetadata;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionStatistics;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.RESTException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Another engine's statistics across Sinter's commits. */
class CarriedStatisticsTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();
  private static final Map<String, Long> ESTIMATES = Map.of("id", 40L);

  @ParameterizedTest
  @CsvSource({"lite, 1", "lite, 2", "medium, 3", "full, 2", "manifests, 2"})
  void jobThatChangesNoRowCarriesThemPastExpiry(RunType type, int version) throws IOException {
    Table table = fragments(version);
    if (version > 1) {
      new TableWriter(table).upsert(rows("a", 1, 3), "id");
      new TableWriter(table).delete(row -> row.id() == 35);
    }
    String file = analyze(table);
    long analyzed = table.currentSnapshot().snapshotId();

    assertKeepsRows(table, type);

    assertThat(StoredStatistics.file(table).orElseThrow().blobMetadata().get(0).sourceSnapshotId())
        .as("a sketch from before deletes were applied says so")
        .isEqualTo(
            version > 1 && type.isCompaction() ? analyzed : table.currentSnapshot().snapshotId());
    assertThat(estimates(table)).isEqualTo(ESTIMATES);
    assertThat(partitionCounts(table)).hasSize(2).isEqualTo(truePartitionCounts(table));
    assertSucceeded(Cleanups.of(table).expireAll());
    Cleanups.age(table);
    Cleanups.of(table).run(RunType.ORPHANS);
    assertThat(estimates(table)).isEqualTo(ESTIMATES);
    assertThat(Path.of(file)).exists();

    appendFragments(table, "b", 40, 1);
    computePartitionsWithIceberg(table);
    assertThat(partitionCounts(table)).isEqualTo(truePartitionCounts(table));
  }

  @Test
  void conversionCarriesThemAndStockExpirySparesTheSharedFile() throws IOException {
    Table table = fragments(2, "sinter.small-file-size", "1KB");
    TableWriter writer = new TableWriter(table);
    writer.append(rows("c", 100, 400));
    writer.deleteKeys(rows("c", 101, 103), "id");
    String file = analyze(table);

    assertKeepsRows(table, RunType.LITE);
    assertThat(table.snapshots()).extracting(Snapshot::operation).contains("overwrite");
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThat(estimates(table)).isEqualTo(ESTIMATES);
    assertThat(Path.of(file)).exists();
    assertThat(partitionCounts(table)).hasSize(3).isEqualTo(truePartitionCounts(table));
  }

  @Test
  void untouchedPartitionKeepsTheTimeOfASnapshotThatHasExpired() throws IOException {
    Table table = WAREHOUSE.table(2, TestWarehouse.SCHEMA, TestWarehouse.BY_PART);
    appendFragments(table, "a", 0, 1);
    long first = table.currentSnapshot().snapshotId();
    appendFragments(table, "b", 10, 3);
    analyze(table);
    Cleanups.of(table).expireAll();

    assertKeepsRows(table, RunType.LITE);

    assertThat(partitions(table))
        .extracting(PartitionStatistics::lastUpdatedSnapshotId)
        .containsExactly(first, table.currentSnapshot().snapshotId());
  }

  @Test
  void statisticsThatArriveWhileTheRewriteWaitsAreCarried() {
    Table table = fragments(2);
    Table writer = WAREHOUSE.reopen(table);

    Runnable insert =
        () -> {
          appendFragments(writer, "a", 40, 1);
          setSketch(writer, writer.currentSnapshot());
        };
    assertSucceeded(run(table, RunType.LITE, interruptedBy(insert)));

    assertThat(estimates(table)).isEqualTo(ESTIMATES);
  }

  @Test
  void branchThatMovesAlongKeepsItsOwn() {
    Table table = fragments(2, "sinter.publish.max-wait", "0s");
    table.manageSnapshots().createBranch("audit").commit();
    new TableWriter(table).onBranch("audit").append(rows("a", 40, 50));
    setSketch(table, table.snapshot("audit"));

    assertKeepsRows(table, RunType.LITE);
    assertThat(estimates(table)).isEmpty();
    table.manageSnapshots().fastForwardBranch("main", "audit").commit();

    assertThat(estimates(table)).isEqualTo(ESTIMATES);
  }

  @Test
  void outdatedOnesStayBehindAndExpirySaysThatItRemovesThem() throws IOException {
    Table table = fragments(2);
    analyze(table);
    appendFragments(table, "a", 40, 1);
    assertKeepsRows(table, RunType.LITE);
    assertThat(estimates(table)).isEmpty();
    computePartitionsWithIceberg(table);
    assertThat(partitionCounts(table)).isEqualTo(truePartitionCounts(table));

    Cleanups cleanups = Cleanups.of(table);
    assertThat(cleanups.preview(RunType.EXPIRE, "expire.older-than", "0s").warnings())
        .singleElement()
        .asString()
        .contains("column statistics", "statistics.enabled");
    cleanups.expireAll();
    assertThat(cleanups.log()).contains("column statistics");
  }

  @Test
  void damagedFilesBlockNoCompaction() throws IOException {
    Table table = fragments(2);
    Files.delete(Path.of(analyze(table)));
    Files.writeString(Path.of(table.partitionStatisticsFiles().get(0).path()), "damaged");

    assertSucceeded(run(table, RunType.LITE));

    assertThat(partitionCounts(table)).hasSize(2).isEqualTo(truePartitionCounts(table));
  }

  @Test
  void damagedLengthThatExceedsTheHeapBlocksNoCompaction() throws IOException {
    Table table = fragments(2, "write.format.default", "avro");
    analyze(table);
    Path file = Path.of(table.partitionStatisticsFiles().get(0).path());
    byte[] bytes = Files.readAllBytes(file);
    String text = new String(bytes, ISO_8859_1);
    // The header ends with the marker that ends the file. A count and a length follow it.
    int length = text.indexOf(text.substring(text.length() - 16)) + 17;
    System.arraycopy(HexFormat.of().parseHex("feffffff0f"), 0, bytes, length, 5);
    Files.write(file, bytes);

    assertSucceeded(run(table, RunType.LITE));

    assertThat(partitionCounts(table)).hasSize(2).isEqualTo(truePartitionCounts(table));
  }

  @Test
  void recountThatOutlastsTheHoldOfABusyWriterIsGivenUp() throws IOException {
    Table table = fragments(2);
    analyze(table);
    Table writer = WAREHOUSE.reopen(table);
    AtomicInteger attempts = new AtomicInteger();
    CommitGate hurried =
        attempt -> {
          assertThat(attempts.incrementAndGet()).isLessThan(10);
          writer.updateProperties().set("attempt", attempts.toString()).commit();
          // There is time for everything except writing partition statistics.
          long written = countPartitionFiles(table);
          attempt.send(Instant.MIN);
          if (countPartitionFiles(table) == written) {
            CommitGate.NONE.commit(attempt);
          }
        };

    assertSucceeded(run(table, RunType.LITE, RunContext.standalone().withGate(hurried)));

    assertThat(estimates(table)).isEqualTo(ESTIMATES);
    assertThat(strays(table)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 403, 409, 500})
  void catalogThatRefusesStatisticsBlocksNoCompaction(int status) throws IOException {
    Table table = fragments(2);
    analyze(table);
    Table refusing =
        CommitInterceptor.refusing(
            table,
            MetadataUpdate.SetStatistics.class::isInstance,
            () -> {
              RuntimeException refusal =
                  status == 409 ? new CommitFailedException("No") : new RESTException("No");
              CatalogAnswer.attach(refusal, status, null);
              return refusal;
            });
    List<String> log = new ArrayList<>();
    RunProgress impatient =
        new RunProgress() {
          @Override
          public void log(String line) {
            log.add(line);
          }

          @Override
          public void sleep(Duration time) {}
        };

    assertSucceeded(run(refusing, RunType.LITE, RunContext.standalone().withProgress(impatient)));

    assertThat(TableFiles.data(table)).hasSize(2);
    assertHolds(table, ids(0, 40));
    assertThat(log).anyMatch(line -> line.contains("sends it without them"));
  }

  private static long countPartitionFiles(Table table) {
    return TableFiles.onDisk(table).stream()
        .filter(file -> file.contains("partition-stats"))
        .count();
  }

  private static Table fragments(int version, String... properties) {
    Table table = WAREHOUSE.table(version, TestWarehouse.SCHEMA, TestWarehouse.BY_PART, properties);
    appendFragments(table, "a", 0, 3);
    appendFragments(table, "b", 30, 1);
    return table;
  }

  /** Gives the location of the table's statistics file. */
  private static String analyze(Table table) throws IOException {
    computePartitionsWithIceberg(table);
    return setSketch(table, table.currentSnapshot());
  }

  private static String setSketch(Table table, Snapshot snapshot) {
    long id = snapshot.snapshotId();
    String file = Cleanups.stray(table, "metadata/" + id + "-" + UUID.randomUUID() + ".stats");
    var blob =
        new GenericBlobMetadata(
            "apache-datasketches-theta-v1",
            id,
            snapshot.sequenceNumber(),
            List.of(1),
            Map.of("ndv", "40"));
    table
        .updateStatistics()
        .setStatistics(new GenericStatisticsFile(id, file, 5, 0, List.of(blob)))
        .commit();
    return file;
  }
}
