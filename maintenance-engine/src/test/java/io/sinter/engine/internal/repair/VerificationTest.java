package io.sinter.engine.internal.repair;

import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.repair.FileFault.Kind;
import io.sinter.engine.internal.repair.FileVerification.Affects;
import io.sinter.engine.internal.repair.FileVerification.Problem;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.MemoryBudget;
import io.sinter.testing.RandomTable;
import io.sinter.testing.Seeds;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class VerificationTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void deepCheckFindsWhatTheSizeDoesNotShow(FileFormat format) throws IOException {
    Table table = WAREHOUSE.table(2);
    TableWriter writer = new TableWriter(table).inFormat(format);
    String page = writer.append(rows("a", 0, 1000)).get(0).location();
    String zeroed = writer.append(rows("a", 1000, 1010)).get(0).location();
    String cut = writer.append(rows("a", 1010, 1020)).get(0).location();
    writer.delete(row -> row.id() == 1);
    String positions = TableFiles.positionDeletes(table).get(0).location();
    String keys = writer.deleteKeys(rows("a", 2, 3), "id").get(0).location();
    assertThat(deep(table).problems()).isEmpty();
    assertThat(deep(table).files()).isEqualTo(TableFiles.reachable(table).size());

    String miscounted =
        Damage.appendMisstated(writer, table, rows("a", 1020, 1030), 0, 5).location();
    Damage.zeroAPage(page);
    for (String file : List.of(zeroed, positions, keys)) {
      Damage.zero(file);
    }
    assertThat(FileVerification.verify(table).problems()).isEmpty();
    Damage.truncate(cut);

    assertThat(deep(table).problems())
        .extracting(Problem::location, Problem::kind)
        .containsExactlyInAnyOrder(
            tuple(page, Kind.DAMAGED),
            tuple(zeroed, Kind.DAMAGED),
            tuple(cut, Kind.DAMAGED),
            tuple(positions, Kind.DAMAGED),
            tuple(keys, Kind.DAMAGED),
            tuple(miscounted, Kind.ENTRY));
  }

  @ParameterizedTest
  @CsvSource({"PARQUET, 2, a", "PARQUET, 1, b", "ORC, 2, a"})
  void deepCheckFindsAnotherFileOfTheSameSizeAndRowCount(FileFormat format, long id, String part)
      throws IOException {
    Table table = WAREHOUSE.table(2, "write.orc.compression-codec", "none");
    TableWriter writer = new TableWriter(table).inFormat(format);
    DataFile victim = writer.append(writer.row(1L, "a", "text")).get(0);
    DataFile other = writer.append(writer.row(id, part, "text")).get(0);
    assertThat(other.fileSizeInBytes()).isEqualTo(victim.fileSizeInBytes());

    Files.write(Path.of(victim.location()), Files.readAllBytes(Path.of(other.location())));

    assertThat(deep(table).problems())
        .extracting(Problem::location, Problem::kind)
        .containsExactly(tuple(victim.location(), Kind.OVERWRITTEN));
  }

  @Test
  void boundsThatAreLooseOrCutShortAreNoSignOfAnotherFile() {
    Table table = WAREHOUSE.table(2);
    TableWriter writer = new TableWriter(table);
    DataFile file = writer.files().data(List.of(writer.row(5L, "abcd", "text"))).get(0);
    ByteBuffer cut = Conversions.toByteBuffer(Types.StringType.get(), "ab");
    Map<Integer, ByteBuffer> lower =
        Map.of(1, Conversions.toByteBuffer(Types.LongType.get(), 0L), 2, cut);
    Map<Integer, ByteBuffer> upper =
        Map.of(1, Conversions.toByteBuffer(Types.LongType.get(), 9L), 2, cut);
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(table.spec())
                .copy(file)
                .withMetrics(new Metrics(1L, null, null, null, null, lower, upper))
                .build())
        .commit();

    assertThat(deep(table).problems()).isEmpty();
  }

  @Test
  void lostStatisticsFileNamesTheJobThatReplacesIt() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 1);
    String path = table.location() + "/metadata/lost.stats";
    table
        .updateStatistics()
        .setStatistics(
            new GenericStatisticsFile(table.currentSnapshot().snapshotId(), path, 9, 9, List.of()))
        .commit();

    assertThat(verify(table, false).problems())
        .singleElement()
        .extracting(Problem::problem)
        .asString()
        .contains("is missing", "the statistics job");
  }

  @Test
  void zeroesInTheHeaderOfAManifestListAreNotTakenForAFaultOfStorage() throws IOException {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 1);
    Path list = Path.of(table.currentSnapshot().manifestListLocation());
    byte[] bytes = Files.readAllBytes(list);

    for (int at = 0; at < 100; at++) {
      byte[] zeroed = bytes.clone();
      Arrays.fill(zeroed, at, at + 8, (byte) 0);
      Files.write(list, zeroed);
      assertThat(verify(table, false).problems()).allMatch(found -> found.kind() == Kind.DAMAGED);
    }
  }

  @Test
  void deepCheckReadsEachVectorOfAPuffinFile() throws IOException {
    Table table = WAREHOUSE.table(3);
    appendFragments(table, "a", 0, 3);
    new TableWriter(table).sharingDeleteFiles().delete(row -> row.id() % 10 == 1);
    assertThat(deep(table).problems()).isEmpty();
    assertThat(deep(table).files()).isEqualTo(TableFiles.reachable(table).size());

    for (DeleteFile vector : TableFiles.deletes(table)) {
      Path puffin = Path.of(vector.location());
      byte[] bytes = Files.readAllBytes(puffin);
      byte[] flipped = bytes.clone();
      flipped[(int) (vector.contentOffset() + vector.contentSizeInBytes() - 6)] ^= 2;
      Files.write(puffin, flipped);
      assertThat(deep(table).problems()).extracting(Problem::kind).containsExactly(Kind.DAMAGED);
      Damage.zero(vector.location());
      assertThat(deep(table).problems()).extracting(Problem::kind).containsExactly(Kind.DAMAGED);
      Files.write(puffin, bytes);
    }
  }

  @Test
  void columnsThatTheTableHasDroppedAreReadToo() throws IOException {
    Table table = WAREHOUSE.table(2);
    String file = new TableWriter(table).append(rows("a", 0, 1000)).get(0).location();
    table.updateSchema().deleteColumn("text").commit();
    Damage.zeroAPage(file);

    assertThat(deep(table).problems())
        .singleElement()
        .extracting(Problem::problem)
        .asString()
        .contains("text");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachProblemSaysWhichSnapshotsItHurts(boolean deep) throws IOException {
    Table table = WAREHOUSE.table(2);
    List<DataFile> files = appendFragments(table, "a", 0, 3);
    table.newDelete().deleteFile(files.get(0)).commit();
    long tagged = table.currentSnapshot().snapshotId();
    table.manageSnapshots().createTag("audit", tagged).createBranch("side", tagged).commit();
    table.newDelete().deleteFile(files.get(1)).commit();
    table.rewriteManifests().clusterBy(file -> "").commit();
    for (DataFile file : files) {
      Damage.lose(file.location());
    }

    assertThat(verify(table, deep).problems())
        .extracting(Problem::location, Problem::affects, Problem::refs)
        .containsExactly(
            tuple(files.get(2).location(), Affects.CURRENT, List.of("audit", "main", "side")),
            tuple(files.get(1).location(), Affects.REFS, List.of("audit", "side")),
            tuple(files.get(0).location(), Affects.HISTORY, List.of()));
  }

  @Test
  void fileLargerThanTheBudgetIsReadWithinIt() {
    Table table = WAREHOUSE.table(2, "write.parquet.compression-codec", "uncompressed");
    TableWriter writer = new TableWriter(table);
    String filler = "x".repeat(100_000);
    DataFile file =
        writer.append(TableWriter.rows(0, 400, id -> writer.row(id, "a", id + filler))).get(0);
    MemoryBudget budget = new MemoryBudget(16 << 20);

    assertThat(file.fileSizeInBytes()).isGreaterThan(2 * budget.bytes());
    assertThat(FileVerification.verify(table, true, budget, RunProgress.SILENT).problems())
        .isEmpty();
  }

  static LongStream seeds() {
    return Seeds.range(1, 4);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void soundFilesOfAnyShapeAreNeitherDamagedNorOverwritten(long seed) {
    Table table = new RandomTable(WAREHOUSE.catalog(), WAREHOUSE.newName(), seed).grow(10).table();
    assertThat(deep(table).problems()).isEmpty();

    FrozenTable head = FrozenTable.reload(table);
    FileInspector inspector = new FileInspector(head, MemoryBudget.ofHeap(), () -> {});
    List<ContentFile<?>> files = new ArrayList<>(TableFiles.data(table));
    files.addAll(TableFiles.deletes(table));
    // An entry without metrics gets this addition, and no other is allowed.
    String doubt = ". It may have been overwritten, which no column metric can show";
    for (ContentFile<?> file : files) {
      long bytes = file.fileSizeInBytes();
      ContentFile<?> wrong =
          CorrectedEntries.withFigures(head, file, bytes + 1, file.recordCount());
      assertThat(inspector.inspect(wrong, FileInspector.Depth.FOOTER).orElseThrow())
          .extracting(fault -> fault.text().replace(doubt, ""), FileFault::bytes, FileFault::rows)
          .containsExactly(
              "has %d bytes, but the metadata records %d".formatted(bytes, bytes + 1),
              bytes,
              file.recordCount());
    }
  }

  private static FileVerification deep(Table table) {
    return verify(table, true);
  }

  private static FileVerification verify(Table table, boolean deep) {
    return FileVerification.verify(table, deep, MemoryBudget.ofHeap(), RunProgress.SILENT);
  }
}
