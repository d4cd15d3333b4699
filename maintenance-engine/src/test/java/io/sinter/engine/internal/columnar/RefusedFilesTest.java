package io.sinter.engine.internal.columnar;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.Compactions;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.rewrite.MemoryRefusedFiles;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFiles;
import io.sinter.testing.ContentWriter;
import io.sinter.testing.Position;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A file that cannot be rewritten exactly stays, is remembered, and keeps no other from its turn.
 */
class RefusedFilesTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  private static final Types.NestedField ID = required(1, "id", Types.LongType.get());
  private static final Schema NARROW =
      new Schema(ID, optional(2, "amount", Types.IntegerType.get()));
  private static final Schema WIDE = new Schema(ID, optional(2, "amount", Types.LongType.get()));

  private final RefusedFiles refused = new MemoryRefusedFiles();
  private final JobRunner compaction = new JobRunner(Compactions.MERGER);
  private final Table table = WAREHOUSE.table(2, NARROW, PartitionSpec.unpartitioned());
  private final ReadRecordingIO reads = new ReadRecordingIO(table.io());

  @ParameterizedTest
  @CsvSource({"LITE,PARQUET", "MEDIUM,AVRO", "FULL,ORC"})
  void othersAreCompactedAndTheFileIsNotReadAgain(RunType type, FileFormat format) {
    good(0);
    DataFile bad = tooLarge(1, format);
    good(2);
    good(3);

    Outcome first = run(type);

    assertSucceeded(first);
    assertThat(first.reason()).contains(bad.location(), "amount as int64", "type, int,");
    assertThat(first.removed().dataFiles()).isEqualTo(3);
    assertThat(refused.all())
        .extracting(RefusedFile::cause)
        .containsExactly(RefusedFile.Cause.VALUE);
    assertThat(Compactions.strays(table)).isEmpty();

    List<Long> requests = reads.of(bad);
    IntStream.range(4, 8).forEach(this::good);
    Outcome second = run(type);

    assertSucceeded(second);
    assertThat(second.reason()).isNull();
    assertThat(reads.of(bad)).isNotEmpty().isEqualTo(requests);
    assertThat(TableFiles.locations(TableFiles.data(table))).hasSize(2).contains(bad.location());
    assertSkipped(run(RunType.LITE), bad.location());
  }

  @Test
  @Tag("slow")
  void manySuchFilesCostEachOtherFileThreeReadsAtMost() {
    DataFile first = good(0);
    for (int id = 1; id <= 20; id++) {
      tooLarge(2L * id, FileFormat.PARQUET);
      good(2L * id + 1);
    }

    assertThat(run(RunType.FULL).reason()).contains("19 more refused files");

    assertThat(refused.all()).hasSize(20);
    assertThat(TableFiles.data(table)).hasSize(21);
    assertThat(reads.of(first)).hasSizeLessThanOrEqualTo(3);
  }

  @Test
  void wideningTheColumnLetsTheFileIn() {
    good(0);
    tooLarge(1, FileFormat.PARQUET);
    run(RunType.FULL);
    assertThat(compaction.refusedFiles(table, refused)).hasSize(1);

    table.updateSchema().updateColumn("amount", Types.LongType.get()).commit();

    assertThat(compaction.refusedFiles(table, refused)).isEmpty();
    assertSucceeded(run(RunType.FULL));
    assertThat(refused.all()).isEmpty();
    assertThat(TableFiles.data(table)).hasSize(1);
    assertThat(Rows.located(table))
        .map(row -> row.get("amount"))
        .containsExactlyInAnyOrder(7L, 1L << 40);
  }

  @Test
  void valueOfADeletedRowRefusesNothing() {
    DataFile file =
        append(
            FileFormat.PARQUET,
            TableWriter.rows(0, 100, id -> row(WIDE, id, id == 50 ? 1L << 40 : id % 2)));
    table
        .newRowDelta()
        .addDeletes(
            new ContentWriter(table).positionDeletes(List.of(new Position(file, 50))).get(0))
        .commit();

    assertSucceeded(run(RunType.FULL));

    assertThat(refused.all()).isEmpty();
    assertThat(Rows.ids(table)).isEqualTo(TestWarehouse.ids(0, 100, 50));
  }

  @Test
  void fileThatIsRestoredInItsPlaceIsTriedAgain() throws IOException {
    good(0);
    Path path = Path.of(good(1).location());
    byte[] whole = Files.readAllBytes(path);
    Files.write(path, Arrays.copyOf(whole, whole.length / 2));
    assertFailed(run(RunType.MEDIUM), "Cannot read " + path);
    assertSkipped(run(RunType.MEDIUM), "Cannot read " + path);

    Files.write(path, whole);

    assertSucceeded(run(RunType.MEDIUM));
    assertThat(refused.all()).isEmpty();
    assertThat(TableFiles.data(table)).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "AVRO", "ORC"})
  void failureOfTheStorageIsNotHeldAgainstTheFile(FileFormat format) {
    DataFile file = append(format, List.of(row(NARROW, 0, 7)));
    good(1);

    reads.breakOff(file, true);
    assertFailed(run(RunType.FULL), "Cannot read " + file.location());
    assertThat(refused.all()).isEmpty();

    reads.breakOff(file, false);
    assertSucceeded(run(RunType.FULL));
    assertThat(Rows.ids(table)).containsExactly(0L, 1L);
  }

  @Test
  void equalityDeleteStaysAsLongAsItMayApplyToARefusedFile() {
    DataFile bad = tooLarge(0, FileFormat.PARQUET);
    append(FileFormat.PARQUET, List.of(row(NARROW, 0, 7), row(NARROW, 1, 7)));
    good(2);
    List<DeleteFile> deletes =
        new TableWriter(table).deleteKeys(List.of(row(NARROW, 0, 7)), "id", "amount");

    assertSucceeded(run(RunType.FULL));

    assertThat(TableFiles.locations(TableFiles.deletes(table)))
        .isEqualTo(TableFiles.locations(deletes));
    assertThat(TableFiles.data(table))
        .extracting(DataFile::recordCount)
        .containsExactlyInAnyOrder(1L, 2L);
    assertSkipped(run(RunType.LITE), bad.location());
  }

  @ParameterizedTest(name = "by position: {0}")
  @ValueSource(booleans = {true, false})
  void damagedDeleteFileHoldsBackOnlyTheFilesThatItAppliesTo(boolean byPosition)
      throws IOException {
    DataFile target = append(FileFormat.PARQUET, List.of(row(NARROW, 0, 7), row(NARROW, 1, 7)));
    if (byPosition) {
      new TableWriter(table).delete(row -> row.id() == 0);
    } else {
      new TableWriter(table).deleteKeys(List.of(row(NARROW, 0, 7)), "id");
    }
    good(2);
    good(3);
    Path deletes = Path.of(TableFiles.deletes(table).get(0).location());
    byte[] whole = Files.readAllBytes(deletes);
    Files.write(deletes, new byte[whole.length]);

    assertFailed(run(RunType.FULL), "Cannot read " + deletes);

    assertThat(TableFiles.locations(TableFiles.data(table))).hasSize(2).contains(target.location());
    Files.write(deletes, whole);
    assertThat(Rows.ids(table)).containsExactly(1L, 2L, 3L);
  }

  @Test
  void columnUnderAnIdThatTheTableNeverHadIsNotTakenForNull() {
    DataFile foreign =
        append(
            FileFormat.PARQUET,
            List.of(row(new Schema(ID, optional(6, "amount", Types.IntegerType.get())), 0, 7)));

    assertSkipped(run(RunType.FULL), foreign.location() + ": its column amount has the field id 6");
  }

  @Test
  void deletingTheRowThatDoesNotFitLetsTheFileIn() {
    DataFile file = append(FileFormat.PARQUET, List.of(row(WIDE, 0, 7L), row(WIDE, 1, 1L << 40)));
    assertSkipped(run(RunType.FULL), file.location());

    table
        .newRowDelta()
        .addDeletes(new ContentWriter(table).positionDeletes(List.of(new Position(file, 1))).get(0))
        .commit();

    assertSucceeded(run(RunType.FULL));
    assertThat(refused.all()).isEmpty();
    assertThat(Rows.ids(table)).containsExactly(0L);
  }

  @Test
  void columnsNumberedFromZeroAreNotShifted() {
    Schema own =
        new Schema(
            required(0, "id", Types.LongType.get()), required(1, "amount", Types.LongType.get()));
    append(FileFormat.PARQUET, List.of(row(own, 5, 7L)));

    assertSkipped(run(RunType.FULL), "its column id has the field id 0");
  }

  @Test
  void unidentifiedColumnIsKnownByItsFormerName() {
    append(
        FileFormat.PARQUET,
        List.of(row(new Schema(ID, optional(6, "amount", Types.IntegerType.get())), 0, 7)));
    table.updateSchema().renameColumn("amount", "total").commit();

    assertSkipped(run(RunType.FULL), "its column amount has the field id 6");
  }

  @Test
  void nameMappingThatIsNotJsonIsNamed() {
    good(0);
    table.updateProperties().set(TableProperties.DEFAULT_NAME_MAPPING, "oops").commit();

    assertFailed(run(RunType.FULL), "schema.name-mapping.default is not a valid name mapping");
  }

  @Test
  void retentionSaysWhyTheOldRowsOfARefusedFileStay() {
    append(FileFormat.PARQUET, List.of(row(NARROW, Instant.now().getEpochSecond(), 7)));
    DataFile old =
        append(
            FileFormat.PARQUET,
            List.of(row(WIDE, 0, 7L), row(WIDE, Instant.now().getEpochSecond(), 1L << 40)));
    table
        .updateProperties()
        .set("sinter.retention.column", "id")
        .set("sinter.retention.keep", "1d")
        .set("sinter.retention.epoch-unit", "seconds")
        .commit();
    JobRunner cleanup = new JobRunner(Compactions.MERGER);
    JobRequest request = new JobRequest(RunType.RETENTION, Policy.of(table), true, refused);

    assertSkipped(
        cleanup.run(table, request, CleanupContext.standalone(), RunContext.standalone()),
        old.location());
    assertSkipped(
        cleanup.run(table, request, CleanupContext.standalone(), RunContext.standalone()),
        "Old rows may stay. Cannot rewrite " + old.location());
    assertThat(TableFiles.data(table)).hasSize(2);
  }

  private Outcome run(RunType type) {
    table.refresh();
    return compaction.run(
        reads.live(table),
        new JobRequest(type, Policy.of(table), true, refused),
        CleanupContext.standalone(),
        RunContext.standalone());
  }

  private DataFile good(long id) {
    return append(FileFormat.PARQUET, List.of(row(NARROW, id, 7)));
  }

  private DataFile tooLarge(long id, FileFormat format) {
    return append(format, List.of(row(WIDE, id, 1L << 40)));
  }

  /** With no statistics, which would be in the file's types. */
  private DataFile append(FileFormat format, List<Record> rows) {
    DataFile written = new ContentWriter(table).inFormat(format).data(rows).get(0);
    DataFile file = written.copyWithoutStats();
    table.refresh();
    table.newAppend().appendFile(file).commit();
    return file;
  }

  private static Record row(Schema schema, long id, Object amount) {
    return GenericRecord.create(schema).copy("id", id, "amount", amount);
  }
}
