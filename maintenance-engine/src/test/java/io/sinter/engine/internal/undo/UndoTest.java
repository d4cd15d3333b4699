package io.sinter.engine.internal.undo;

import static io.sinter.engine.Compactions.assertFailed;
import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.interruptedBy;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.api.RunType.LITE;
import static io.sinter.engine.api.RunType.MEDIUM;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.cleanup.Cleanups;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each table starts with the ids 0 to 39, ten to a file. The ids 5 to 19 are 99 days old. */
@Tag("slow")
class UndoTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  private final LocalDate today = LocalDate.now(ZoneOffset.UTC);
  private static final String[] BAD_LAYOUT = {"layout", "zorder(text,id)"};
  private static final String[] DESPITE_DELETES = {"undo.despite-deletes", "true"};

  private Table table;
  private TableWriter writer;
  private RecordedRuns runs;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void retentionGetsItsRowsBackBesideLaterOnesWhateverBecameOfItsOutput(int version) {
    create(version);
    List<Map<String, Object>> before = Rows.withLineage(table);
    long start = table.currentSnapshot().snapshotId();
    String run = runs.retention();
    List<DataFile> appended = append(40, 50);
    runs.run(FULL, BAD_LAYOUT);
    runs.expireRowMaps();

    Set<String> onDisk = TableFiles.onDisk(table);
    assertThat(runs.preview(run).counts()).containsEntry("rows", 15L).containsEntry("files", 2L);
    assertThat(TableFiles.onDisk(table)).isEqualTo(onDisk);
    assertThat(runs.paused()).isEmpty();
    assertSucceeded(runs.undo(run));

    assertHolds(table, ids(0, 50));
    assertThat(Rows.withLineage(table)).containsAll(before);
    assertThat(runs.paused()).containsExactly(RunType.RETENTION);
    assertThat(table.currentSnapshot().operation()).isEqualTo("overwrite");
    assertThat(appendedSince(start)).isEqualTo(TableFiles.locations(appended));
    assertSkipped(runs.undo(run), "has undone the run already");
    assertSurvivesStockExpiry(ids(0, 50));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void restoredRowsObeyEarlierDeletesAndLaterKeysEvenOnceThoseAreDropped(int version) {
    create(version);
    writer.sharingDeleteFiles().delete(row -> row.id() == 6 || row.id() == 11);
    writer.deleteKeys(rows(12, 13), "id");
    String run = runs.retention();
    writer.upsert(List.of(writer.row(7L, today, "a", "newer")), "id");
    writer.deleteKeys(rows(13, 14), "id");
    runs.run(FULL);
    assertThat(TableFiles.deletes(table)).isEmpty();

    assertSucceeded(runs.undo(run, interruptedBy(() -> writer.deleteKeys(rows(14, 15), "id"))));

    assertHolds(table, ids(0, 40, 6, 11, 12, 13, 14));
    assertThat(Rows.located(table))
        .filteredOn(row -> row.id() == 7)
        .extracting(row -> row.get("text"))
        .containsExactly("newer");
    // Not even the bytes of a deleted row come back.
    assertThat(TableFiles.data(table).stream().mapToLong(DataFile::recordCount).sum())
        .isEqualTo(36);
  }

  @Test
  void equalityDeleteFromBeforeARowArrivedDoesNotTakeItNow() {
    create(2);
    writer.upsert(rows(10, 12), "id");
    assertSucceeded(runs.undo(runs.retention()));
    assertHolds(table, ids(0, 40));
  }

  @ParameterizedTest
  @ValueSource(strings = {"by position", "copy on write", "no match"})
  void statementThatMightHaveMatchedRemovedRowsNeedsConsent(String kind) {
    create(2);
    String run = runs.retention();
    switch (kind) {
      case "by position" -> writer.delete(row -> row.id() == 30);
      case "copy on write" ->
          writer.rewrite(row -> row.id() == 30, row -> row.setField("text", ""));
      default -> table.newDelete().deleteFromRowFilter(Expressions.equal("id", -1)).commit();
    }
    assertRefused(run, "Snapshot " + table.currentSnapshot().snapshotId());
    assertThat(runs.preview(run, DESPITE_DELETES).warnings())
        .singleElement()
        .asString()
        .contains("Repeat");
    assertSucceeded(runs.undo(run, DESPITE_DELETES));
    assertHolds(table, kind.equals("by position") ? ids(0, 40, 30) : ids(0, 40));
  }

  @Test
  void upsertUnderANewerSpecNeedsConsentToo() {
    create(2);
    String run = runs.retention();
    table.updateSpec().addField("part").commit();
    runs.run(FULL);
    new TableWriter(table).upsert(rows(7, 8), "id", "part");
    assertRefused(run, "in another partition spec");
  }

  @Test
  void statementDuringTheUndoStopsItAndLeavesNothingBehind() {
    create(2);
    String run = runs.retention();
    assertFailed(
        runs.undo(run, interruptedBy(() -> writer.delete(row -> row.id() == 30))),
        "might have matched");
    assertThat(Rows.ids(table)).hasSize(24);
    assertThat(runs.paused()).isEmpty();
    assertThat(strays(table)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void noConsentBringsBackRowsThatAnErasedDeleteMightHaveMatched(boolean inThisStore) {
    create(2);
    String run = runs.retention();
    writer.delete(row -> row.id() == 30);
    if (inThisStore) {
      runs.pretend(RunType.ERASE);
    } else {
      table.rewriteManifests().set("sinter.run-type", "erase").commit();
    }
    assertFailed(runs.undo(run, DESPITE_DELETES), "meant for erasure");
  }

  @Test
  void erasedRowsDoNotComeBackToDiskWithTheFilesThatHeldThem() {
    create(2);
    writer.delete(row -> row.id() == 3);
    String run = runs.run(FULL);
    runs.run(RunType.ERASE);
    assertSucceeded(runs.undo(run));
    assertThat(TableFiles.deletes(table)).isEmpty();
    assertHolds(table, ids(0, 40, 3));

    run = runs.run(FULL);
    writer.delete(row -> row.id() == 4);
    assertRefused(runs.run(RunType.ERASE), "never undone");
    assertRefused(run, "has removed or rewritten");
  }

  @Test
  void retentionOfSeveralCommitsIsUndoneInOneOrNotAtAll() {
    create(2);
    append(10, 13);
    append(13, 16);
    List<Long> before = Rows.ids(table);
    runs.batchFiles(1);
    String run = runs.retention();
    assertThat(runs.commits()).hasSizeGreaterThan(1);
    assertRefused(run, "larger heap");

    runs.batchFiles(100);
    long last = table.currentSnapshot().snapshotId();
    assertSucceeded(runs.undo(run));
    assertHolds(table, before);
    assertThat(table.currentSnapshot().parentId()).isEqualTo(last);

    table.manageSnapshots().rollbackTo(table.snapshot(last).parentId()).commit();
    assertRefused(run, "rolled back");
  }

  @ParameterizedTest
  @CsvSource({"1,lite", "2,medium", "2,full", "3,full"})
  void compactionGetsItsFilesBackInTheirOrder(int version, RunType type) throws IOException {
    create(version);
    List<DataFile> inputs = TableFiles.data(table);
    Set<List<Long>> layout = idsByFile();
    List<Map<String, Object>> before = Rows.withLineage(table);
    long start = table.currentSnapshot().snapshotId();
    String run = runs.run(type, BAD_LAYOUT);
    runs.expireRowMaps();

    assertSucceeded(runs.undo(run));

    assertThat(idsByFile()).isEqualTo(layout);
    assertThat(Rows.withLineage(table)).isEqualTo(before);
    assertThat(table.currentSnapshot().operation()).isEqualTo("replace");
    assertThat(appendedSince(start)).isEmpty();
    assertThat(runs.paused()).containsExactlyInAnyOrder(LITE, MEDIUM, FULL);
    if (version < 3) {
      assertThat(contents(TableFiles.data(table))).isEqualTo(contents(inputs));
    }
    assertSurvivesStockExpiry(ids(0, 40));
  }

  /** The reason for the copies. */
  @Test
  void stockExpiryDeletesAPathThatWasAddedAgain() {
    create(2);
    List<DataFile> inputs = TableFiles.data(table);
    runs.run(FULL);
    RewriteFiles swap = table.newRewrite().deleteFile(TableFiles.data(table).get(0));
    inputs.forEach(swap::addFile);
    swap.commit();
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertThat(TableFiles.missing(table)).containsExactlyElementsOf(TableFiles.locations(inputs));
  }

  @ParameterizedTest
  @CsvSource({"2,lite", "2,full", "3,medium", "3,full"})
  void deletesBeforeSinceAndDuringTheUndoAllHold(int version, RunType type) {
    create(version);
    writer.sharingDeleteFiles().delete(row -> row.id() == 1 || row.id() == 21);
    writer.deleteKeys(rows(2, 3), "id");
    String run = runs.run(type, BAD_LAYOUT);
    append(40, 50);
    writer.delete(row -> row.id() == 3 || row.id() == 33);
    writer.upsert(rows(4, 6), "id");
    AtomicReference<List<Map<String, Object>>> expected = new AtomicReference<>();

    assertSucceeded(
        runs.undo(
            run,
            interruptedBy(
                () -> {
                  writer.update(row -> row.id() == 8, row -> row.setField("text", ""));
                  writer.sharingDeleteFiles().delete(row -> row.id() == 28 || row.id() == 43);
                  writer.deleteKeys(rows(9, 10), "id");
                  expected.set(Rows.withLineage(table));
                })));

    assertThat(Rows.withLineage(table)).isEqualTo(expected.get());
    assertThat(idsByFile()).contains(ids(10, 20), ids(20, 30, 21, 28), ids(30, 40, 33));
    assertSurvivesStockExpiry(ids(0, 50, 1, 21, 2, 3, 33, 28, 43, 9));
  }

  @Test
  void laterCompactionsOfTheOutputAreReversedWithIt() {
    create(2);
    String first = runs.run(FULL, BAD_LAYOUT);
    writer.delete(row -> row.id() == 1);
    append(40, 50);
    String second = runs.run(FULL, "layout", "zorder(id,day)");
    writer.delete(row -> row.id() == 2);
    assertSucceeded(runs.undo(second));
    writer.delete(row -> row.id() == 3 || row.id() == 44);

    assertThat(runs.preview(first).warnings()).singleElement().asString().contains(second);
    assertSucceeded(runs.undo(first));

    assertThat(idsByFile())
        .containsExactlyInAnyOrder(
            ids(0, 10, 1, 2, 3), ids(10, 20), ids(20, 30), ids(30, 40), ids(40, 50, 44));
    assertThat(TableFiles.deletes(table)).isEmpty();
  }

  @Test
  void runThatWasReversedWithAnEarlierOneDoesNotBringThatOnesOutputBack() {
    create(2);
    String first = runs.run(FULL, BAD_LAYOUT);
    append(40, 50);
    String second = runs.run(FULL, "layout", "zorder(id,day)");
    assertSucceeded(runs.undo(first));

    assertRefused(second, "which undid the earlier run " + first);
  }

  @Test
  void deleteDuringTheUndoHoldsWhereAnotherUndoHasCopiedTheOutput() {
    OverlappingFulls fulls = overlappingFulls();
    assertSucceeded(runs.undo(fulls.second()));

    assertSucceeded(
        runs.undo(fulls.first(), interruptedBy(() -> writer.delete(row -> row.id() > 0))));

    assertThat(Rows.ids(table)).containsExactly(0L, 0L, 0L);
    assertThat(TableFiles.data(table)).hasSize(6);
  }

  @Test
  void restOfARunIsUndoneAfterAnEarlierRunHasTakenOneOfItsCommits() {
    OverlappingFulls fulls = overlappingFulls();
    assertSucceeded(runs.undo(fulls.first()));

    assertThat(runs.preview(fulls.second()).warnings())
        .singleElement()
        .asString()
        .contains(fulls.first());
    assertSucceeded(
        runs.undo(fulls.second(), interruptedBy(() -> writer.delete(row -> row.id() > 0))));

    assertThat(Rows.ids(table)).containsExactly(0L, 0L, 0L);
    assertThat(TableFiles.data(table)).hasSize(6);
  }

  @Test
  void withoutRowMapsOnlyDeletesByKeyCanBeTracedBack() {
    create(2);
    String run = runs.run(FULL, BAD_LAYOUT);
    writer.deleteKeys(rows(5, 6), "id");
    runs.run(LITE, "small-file-size", "1KB");
    assertThat(TableFiles.equalityDeletes(table)).isEmpty();
    runs.expireRowMaps();
    assertThat(runs.preview(run).counts()).containsEntry("rows", 39L);

    writer.delete(row -> row.id() == 6);
    assertRefused(run, "deleted 1 row by position");
  }

  @Test
  void copyOnWriteOfAnOutputIsRefused() {
    create(2);
    String run = runs.run(FULL);
    writer.rewrite(row -> row.id() == 3, row -> row.setField("text", ""));
    assertRefused(run, "Snapshot " + table.currentSnapshot().snapshotId() + " (overwrite)");
  }

  @Test
  void deleteThatAWriterTookBackIsNotAppliedAgain() {
    create(2);
    String run = runs.run(FULL);
    DeleteFile deletes = writer.deleteKeys(rows(3, 4), "id").get(0);
    table.newRowDelta().removeDeletes(deletes).commit();
    assertRefused(run, "now hold 40 rows, and the restored files would hold 39");
  }

  @Test
  void rowsGoBackToTheirSpecUnlessUpsertsWouldMissThem() {
    create(2);
    Set<List<Long>> layout = idsByFile();
    table.updateSpec().addField(Expressions.bucket("id", 3)).commit();
    String run = runs.run(FULL);
    table
        .updateSchema()
        .renameColumn("text", "note")
        .addColumn("more", Types.LongType.get())
        .commit();
    writer.delete(row -> row.id() == 39);

    table.updateProperties().set("write.upsert.enabled", "true").commit();
    assertRefused(run, "used for upserts");
    table.updateProperties().remove("write.upsert.enabled").commit();
    List<Map<String, Object>> before = Rows.of(table);
    assertSucceeded(runs.undo(run));

    assertThat(Rows.of(table)).isEqualTo(before);
    assertThat(idsByFile()).hasSameSizeAs(layout).contains(ids(0, 10), ids(30, 39));
    assertThat(TableFiles.data(table)).extracting(DataFile::specId).containsOnly(0);
  }

  @Test
  void rowIdsThatWereGivenSinceAreNotChanged() {
    create(2);
    String run = runs.run(FULL);
    table.updateProperties().set("format-version", "3").commit();
    append(40, 50);
    assertRefused(run, "row ids");
  }

  @Test
  void filesThatAreGoneExpiredOrBackAlreadyAreRefused() {
    create(2);
    DataFile old =
        Rows.located(table).stream()
            .filter(row -> row.id() == 10)
            .findAny()
            .orElseThrow()
            .position()
            .file();
    String run = runs.retention();
    long after = table.currentSnapshot().snapshotId();
    table.newAppend().appendFile(old).commit();
    assertRefused(run, "in the table twice");

    table.manageSnapshots().rollbackTo(after).commit();
    table.updateSchema().deleteColumn("day").commit();
    assertRefused(run, "retention column has been dropped");

    Cleanups.of(table).run(RunType.EXPIRE, "expire.older-than", "0s", "delete-delay", "1h");
    assertThat(table.io().newInputFile(old.location()).exists()).isTrue();
    assertRefused(run, "deletion queue");
  }

  @Test
  void lostOutputIsReplacedByItsInputs() {
    create(2);
    String run = runs.run(FULL);
    table.io().deleteFile(TableFiles.data(table).get(0).location());
    assertSucceeded(runs.undo(run));
    assertThat(Rows.ids(table)).isEqualTo(ids(0, 40));
  }

  @Test
  void missingInputIsNamed() {
    create(2);
    String input = TableFiles.data(table).get(0).location();
    String run = runs.run(FULL);
    table.io().deleteFile(input);
    assertRefused(run, input);
  }

  @Test
  void damagedInputDoesNotReplaceASoundOutput() throws IOException {
    create(2);
    Path input = Path.of(TableFiles.data(table).get(0).location());
    String run = runs.run(FULL);
    byte[] bytes = Files.readAllBytes(input);
    Arrays.fill(bytes, 4, 100, (byte) 0);
    Files.write(input, bytes);

    assertFailed(runs.undo(run), input.toString());

    assertHolds(table, ids(0, 40));
    assertThat(runs.paused()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void overwrittenInputDoesNotReplaceASoundOutput(int version) throws IOException {
    create(version);
    table.updateProperties().set(TableProperties.PARQUET_COMPRESSION, "uncompressed").commit();
    DataFile input = append(40, 50).get(0);
    DataFile other = append(50, 60).get(0);
    assertThat(other.fileSizeInBytes()).isEqualTo(input.fileSizeInBytes());
    String run = runs.run(FULL);
    Files.write(Path.of(input.location()), Files.readAllBytes(Path.of(other.location())));

    assertFailed(runs.undo(run), input.location());

    assertHolds(table, ids(0, 60));
  }

  @Test
  void importedFileIsRestoredOnlyWhileItsColumnsMeanTheSame() throws IOException {
    create(2);
    String mapping = NameMappingParser.toJson(MappingUtil.create(table.schema()));
    table.updateProperties().set(TableProperties.DEFAULT_NAME_MAPPING, mapping).commit();
    importRow(40, "secret");
    String run = runs.run(FULL);

    table.updateProperties().remove(TableProperties.DEFAULT_NAME_MAPPING).commit();
    assertRefused(run, TableProperties.DEFAULT_NAME_MAPPING);
    table.updateProperties().set(TableProperties.DEFAULT_NAME_MAPPING, mapping).commit();
    table.updateSchema().renameColumn("text", "note").commit();
    assertSucceeded(runs.undo(run));
    assertThat(Rows.of(table)).anyMatch(row -> "secret".equals(row.get("note")));

    run = runs.run(FULL);
    table.updateSchema().deleteColumn("note").commit();
    table.updateSchema().addColumn("text", Types.StringType.get()).commit();
    assertRefused(run, "column text");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void importedFileIsNotRestoredOnceAnotherColumnHasHadItsName(boolean byRename)
      throws IOException {
    create(2);
    String mapping = NameMappingParser.toJson(MappingUtil.create(table.schema()));
    table.updateProperties().set(TableProperties.DEFAULT_NAME_MAPPING, mapping).commit();
    importRow(40, "secret");
    String run = runs.run(FULL);

    if (byRename) {
      table.updateSchema().deleteColumn("text").commit();
      table.updateSchema().renameColumn("part", "text").commit();
    } else {
      table.updateSchema().renameColumn("text", "note").commit();
      table.updateSchema().addColumn("text", Types.StringType.get()).commit();
      table.updateSchema().deleteColumn("text").commit();
    }

    assertRefused(run, byRename ? "column text" : "column note");
  }

  @Test
  void rowsThatLackAValueWhichIsNowRequiredAreNotRestored() {
    create(2);
    writer.append(writer.row(40L, today.minusDays(99)));
    String run = runs.retention();
    table.updateSchema().allowIncompatibleChanges().requireColumn("text").commit();

    assertFailed(runs.undo(run), "column text");
  }

  @Test
  void anotherTablesFileIsNotCopied() {
    create(2);
    String run = runs.retention();
    RunContext context =
        RunContext.standalone()
            .withOwnership(
                (own, files) -> Map.of(files.iterator().next(), "it belongs to table x"));
    assertFailed(runs.undo(run, context), "it belongs to table x");
  }

  @Test
  void branchFollowsAnUndoneCompactionAndHoldsBackRestoredRows() {
    create(2);
    String retention = runs.retention();
    String full = runs.run(FULL);
    table.manageSnapshots().createBranch("audit").commit();
    writer.onBranch("audit").append(rows(40, 50));

    assertRefused(retention, "The branch audit");
    assertSucceeded(runs.undo(full, "publish.max-wait", "0s"));
    table.manageSnapshots().fastForwardBranch("main", "audit").removeBranch("audit").commit();
    assertSucceeded(runs.undo(retention));
    assertHolds(table, ids(0, 50));
  }

  @ParameterizedTest
  @CsvSource({
    "expire, gone for good",
    "orphans, gone for good",
    "erase, never undone",
    "undo, run that job again",
    "repair, Only row retention and compactions",
    "lite, committed nothing"
  })
  void otherRunsAreRefused(RunType type, String reason) {
    table = WAREHOUSE.table(2);
    runs = new RecordedRuns(table);
    assertRefused(runs.pretend(type), reason);
    assertRefused("nobody", "no run nobody");
  }

  private record OverlappingFulls(String first, String second) {}

  /** The first takes one of two partitions. The second takes both, in several commits. */
  private OverlappingFulls overlappingFulls() {
    create(2);
    table.updateSpec().addField(Expressions.truncate("id", 20)).commit();
    runs.run(FULL);
    append(0, 40);
    String first = runs.run(FULL, "where", "id < 20");
    append(0, 40);
    runs.batchFiles(2);
    String second = runs.run(FULL);
    runs.batchFiles(100);
    return new OverlappingFulls(first, second);
  }

  private void create(int version) {
    table = WAREHOUSE.table(version, RecordedRuns.SCHEMA, PartitionSpec.unpartitioned());
    writer = new TableWriter(table);
    runs = new RecordedRuns(table);
    for (long from = 0; from < 40; from += 10) {
      append(from, from + 10);
    }
  }

  private List<DataFile> append(long from, long to) {
    return writer.append(rows(from, to));
  }

  /** Adds a Parquet file that has no field ids. */
  private void importRow(long id, String text) throws IOException {
    Path file = Path.of(table.location(), "data", "imported.parquet");
    MessageType type =
        MessageTypeParser.parseMessageType(
            "message m { required int64 id; optional binary text (STRING); }");
    try (ParquetWriter<Group> out =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(type).build()) {
      out.write(new SimpleGroup(type).append("id", id).append("text", text));
    }
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(table.spec())
                .withInputFile(table.io().newInputFile(file.toString()))
                .withRecordCount(1)
                .build())
        .commit();
  }

  private List<Record> rows(long from, long to) {
    return TableWriter.rows(
        from,
        to,
        id -> writer.row(id, today.minusDays(id >= 5 && id < 20 ? 99 : 0), "a", "" + id * 7 % 10));
  }

  private Set<List<Long>> idsByFile() {
    return Set.copyOf(
        Rows.located(table).stream()
            .collect(
                groupingBy(
                    row -> row.position().file().location(),
                    Collectors.mapping(Row::id, Collectors.toList())))
            .values());
  }

  /** The files that an incremental reader gets. */
  private Set<String> appendedSince(long snapshotId) {
    Set<String> files = new HashSet<>();
    table
        .newIncrementalAppendScan()
        .fromSnapshotExclusive(snapshotId)
        .planFiles()
        .forEach(task -> files.add(task.file().location()));
    return files;
  }

  private static Set<List<Object>> contents(List<DataFile> files) throws IOException {
    Set<List<Object>> all = new HashSet<>();
    for (DataFile file : files) {
      ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(Path.of(file.location())));
      all.add(List.of(bytes, file.lowerBounds(), file.upperBounds(), file.valueCounts()));
    }
    return all;
  }

  private void assertSurvivesStockExpiry(List<Long> ids) {
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertThat(table.snapshots()).hasSize(1);
    assertHolds(table, ids);
  }

  /** Both the preview and the run refuse, and nothing changes. */
  private void assertRefused(String run, String reason) {
    table.refresh();
    Snapshot head = table.currentSnapshot();
    Set<RunType> paused = Set.copyOf(runs.paused());
    JobPlan preview = runs.preview(run);
    assertThat(preview.summary()).contains(reason);
    assertThat(preview.verdict()).isEqualTo(Preview.Verdict.REFUSED);
    assertFailed(runs.undo(run), reason);
    assertThat(table.currentSnapshot()).isEqualTo(head);
    assertThat(runs.paused()).isEqualTo(paused);
  }
}
