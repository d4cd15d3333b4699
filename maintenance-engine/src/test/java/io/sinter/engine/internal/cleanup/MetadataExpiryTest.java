package io.sinter.engine.internal.cleanup;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.TestWarehouse.BY_PART;
import static io.sinter.engine.TestWarehouse.SCHEMA;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.api.RunType.EXPIRE;
import static io.sinter.engine.api.RunType.FULL;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.CommitInterceptor;
import io.sinter.engine.Compactions;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.testing.TableWriter;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.BlobMetadata;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.GenericBlobMetadata;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetadataExpiryTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.rest();

  private static final String[] AT_ONCE = {"expire.older-than", "0s", "expire.metadata-age", "0s"};

  private long nextId;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void dropsTheSchemasThatThePreviewNamesAndKeepsATags(int version) {
    Table table = withSchemas(WAREHOUSE.table(version), 4);
    long tagged = Cleanups.snapshotIds(table).get(1);
    table.manageSnapshots().createTag("audit", tagged).commit();
    Cleanups jobs = Cleanups.of(table);

    JobPlan preview = jobs.preview(EXPIRE, "expire.older-than", "0s");
    assertThat(preview.expiring().metadata().schemas()).containsExactly(0, 2);
    assertThat(preview.summary()).contains("Would drop 2 schemas");
    assertThat(jobs.expireAll().counts()).containsEntry("schemas", 2L);

    assertThat(schemas(table)).containsExactly(1, 3);
    assertThat(table.newScan().useRef("audit").schema().columns()).hasSize(4);
    assertHolds(table, ids(0, 4));
  }

  @Test
  void keyTurnsItOff() {
    Table table = withSchemas(WAREHOUSE.table(2, "sinter.expire.clean-metadata", "false"), 2);
    assertSucceeded(Cleanups.of(table).run(EXPIRE, AT_ONCE));
    assertThat(schemas(table)).containsExactly(0, 1);
  }

  @Test
  void batchThatBeganUnderAFormerSpecStillCommits() {
    Table table = WAREHOUSE.table(2, SCHEMA, BY_PART);
    Table batch = WAREHOUSE.reopen(table);
    DataFile written = new TableWriter(batch).append(new TableWriter(batch).row(7L, "a")).get(0);
    table.refresh();
    table.newDelete().deleteFile(written).commit();
    table.updateSpec().removeField("part").commit();
    append(table);
    append(table);
    Cleanups jobs = Cleanups.of(table);

    assertSucceeded(jobs.expireAll());
    assertThat(jobs.log()).contains("Keeping 1 partition spec", "expire.metadata-age (1d)");
    batch.refresh();
    batch.newAppend().appendFile(written).commit();
    assertThat(specs(table)).containsExactly(0, 1);
  }

  @Test
  void specGoesOnceNoManifestNamesItAndItsAgeHasPassed() {
    Table table = WAREHOUSE.table(2, SCHEMA, BY_PART);
    append(table);
    table.updateSpec().removeField("part").commit();
    table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    Cleanups jobs = Cleanups.of(table).after(Duration.ofDays(2));

    // The head has a manifest of the old spec, with one deleted entry.
    assertSucceeded(jobs.expireAll());
    assertThat(specs(table)).containsExactly(0, 1);

    append(table);
    assertThat(jobs.expireAll().counts()).containsEntry("specs", 1L);
    assertThat(specs(table)).containsExactly(1);
    assertHolds(table, ids(1, 2));
  }

  @Test
  void schemaThatWasCurrentSinceTheLastWriteStaysForItsAge() {
    Table table = WAREHOUSE.table(2);
    append(table);
    addColumn(table);
    addColumn(table);

    assertSkipped(Cleanups.of(table).expireAll(), "No snapshot");
    assertThat(schemas(table)).containsExactly(0, 1, 2);
    assertSucceeded(Cleanups.of(table).after(Duration.ofDays(2)).expireAll());
    assertThat(schemas(table)).containsExactly(0, 2);
  }

  @Test
  void lowIdThatWasCurrentAgainStaysAndTheHighestIsNeverGivenTwice() {
    Table table = withSchemas(WAREHOUSE.table(2), 2);
    table.updateSchema().deleteColumn("c1").commit();
    addColumn(table);
    assertSucceeded(Cleanups.of(table).expireAll());
    assertThat(schemas(table)).containsExactly(0, 1, 2);

    table.updateSchema().deleteColumn("c2").commit();
    append(table);
    assertSucceeded(Cleanups.of(table).run(EXPIRE, AT_ONCE));
    assertThat(schemas(table)).containsExactly(0, 2);
    addColumn(table);
    assertThat(table.schema().schemaId()).isEqualTo(3);
  }

  @Test
  void snapshotsTellTheAgeWhereTheLogIsTooShort() {
    Table table = withSchemas(WAREHOUSE.table(2, "write.metadata.previous-versions-max", "1"), 2);
    addColumn(table);
    addColumn(table);
    addColumn(table);
    assertSucceeded(Cleanups.of(table).expireAll());
    assertThat(schemas(table)).containsExactly(1, 2, 3, 4);
  }

  @Test
  void lastSchemaWithTheKeyOfALiveEqualityDeleteStays() {
    Table table = withSchemas(WAREHOUSE.table(2), 2);
    TableWriter writer = new TableWriter(table);
    writer.deleteKeys(List.of(writer.row(0L, "a", "text 0")), "text");
    table.updateSchema().deleteColumn("text").commit();
    append(table);

    assertSucceeded(Cleanups.of(table).run(EXPIRE, AT_ONCE));
    assertThat(schemas(table)).containsExactly(1, 2);
    assertSucceeded(Compactions.run(table, FULL));
    assertHolds(table, ids(1, 3));
    assertSucceeded(Cleanups.of(table).run(EXPIRE, AT_ONCE));
    assertThat(schemas(table)).containsExactly(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"spec", "order", "statistics", "name", "nothing"})
  void lastSchemaWithAColumnThatIsStillNamedStays(String namedBy) {
    Table table = WAREHOUSE.table(2);
    addColumn(table);
    switch (namedBy) {
      case "spec" -> {
        table.updateSpec().addField("text").commit();
        table.updateSpec().removeField("text").commit();
      }
      case "order" -> {
        table.replaceSortOrder().asc("text").commit();
        table.replaceSortOrder().commit();
      }
      case "name" ->
          table
              .updateProperties()
              .set(
                  "schema.name-mapping.default",
                  NameMappingParser.toJson(MappingUtil.create(table.schema())))
              .commit();
      default -> {}
    }
    table.updateSchema().deleteColumn("text").renameColumn("c1", "renamed").commit();
    append(table);
    if (namedBy.equals("statistics")) {
      long id = table.currentSnapshot().snapshotId();
      BlobMetadata blob = new GenericBlobMetadata("sketch", id, 1, List.of(3), Map.of());
      String file = Cleanups.stray(table, "metadata/a.stats");
      table
          .updateStatistics()
          .setStatistics(new GenericStatisticsFile(id, file, 5, 1, List.of(blob)))
          .commit();
    }

    assertSucceeded(Cleanups.of(table).run(EXPIRE, AT_ONCE));
    assertThat(schemas(table)).isEqualTo(namedBy.equals("nothing") ? List.of(2) : List.of(1, 2));
  }

  @Test
  void flinkJobKeepsSpecsAndUnlessToldOtherwiseSchemas() {
    Table table = WAREHOUSE.table(2, SCHEMA, BY_PART);
    table.updateSpec().removeField("part").commit();
    addColumn(table);
    table
        .newAppend()
        .set("flink.job-id", "j")
        .set("flink.max-committed-checkpoint-id", "4")
        .commit();
    Cleanups jobs = Cleanups.of(table).after(Duration.ofDays(10));

    assertThat(jobs.preview(EXPIRE).warnings())
        .singleElement()
        .asString()
        .contains("1 schema and 1 partition spec", "Flink job j");
    assertThat(jobs.run(EXPIRE, "expire.keep-flink-schemas", "false").counts())
        .containsOnlyKeys("schemas");
    assertThat(jobs.after(Duration.ofDays(31)).run(EXPIRE).counts()).containsOnlyKeys("specs");
  }

  @Test
  void streamThatIsDownKeepsTheSpecsSinceItsLastCommit() {
    Table table = WAREHOUSE.table(2, SCHEMA, BY_PART);
    table.newAppend().set("kafka.connect.offsets.control.group", "{}").commit();
    table.updateSpec().removeField("part").commit();

    assertSkipped(Cleanups.of(table).after(Duration.ofDays(10)).run(EXPIRE), "No snapshot");
    assertSucceeded(Cleanups.of(table).after(Duration.ofDays(31)).run(EXPIRE));
    assertThat(specs(table)).containsExactly(1);
  }

  @Test
  void specThatAWriterUsesDuringTheRunStays() {
    Table table = WAREHOUSE.table(2, SCHEMA, BY_PART);
    table.updateSpec().removeField("part").commit();
    append(table);
    AtomicBoolean first = new AtomicBoolean(true);
    Table raced =
        CommitInterceptor.commits(
            table,
            send -> {
              if (first.getAndSet(false)) {
                TableWriter late = new TableWriter(WAREHOUSE.reopen(table)).underSpec(0);
                late.append(late.row(1L, "a"));
              }
              send.run();
            });

    assertSkipped(Cleanups.of(raced).run(EXPIRE, AT_ONCE), "could not be dropped");
    assertThat(first).isFalse();
    assertHolds(table, ids(0, 2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"400", "409", "500", "ignored"})
  void snapshotsExpireWhereTheCatalogDoesNotKnowTheUpdate(String answer) {
    Table table = withSchemas(WAREHOUSE.table(2), 2);
    AtomicInteger commits = new AtomicInteger();
    Table old =
        CommitInterceptor.commits(
            table,
            send -> {
              switch (commits.incrementAndGet() == 1 ? "" : answer) {
                case "400" -> throw new BadRequestException("Unknown action");
                case "409" -> throw new CommitFailedException("Unknown action");
                case "500" ->
                    throw new CommitStateUnknownException(new RuntimeException("Unknown"));
                case "ignored" -> {}
                default -> send.run();
              }
            });
    Cleanups jobs = Cleanups.of(old);

    Outcome outcome = jobs.run(EXPIRE, AT_ONCE);
    assertSucceeded(outcome);
    assertThat(outcome.counts()).containsEntry("snapshots", 1L).doesNotContainKey("schemas");
    assertThat(jobs.log()).contains("Cannot drop 1 schema, because the catalog");
    assertThat(commits).hasValue(2);
  }

  /** Leaves this many schemas, each with a snapshot. */
  private Table withSchemas(Table table, int count) {
    append(table);
    for (int schema = 1; schema < count; schema++) {
      addColumn(table);
      append(table);
    }
    return table;
  }

  private void append(Table table) {
    table.refresh();
    TableWriter writer = new TableWriter(table);
    Record row = writer.row(nextId, "a");
    if (table.schema().findField("text") != null) {
      row.setField("text", "text " + nextId);
    }
    nextId++;
    writer.append(row);
  }

  private static void addColumn(Table table) {
    int next = Collections.max(schemas(table)) + 1;
    table.updateSchema().addColumn("c" + next, Types.IntegerType.get()).commit();
  }

  private static List<Integer> schemas(Table table) {
    table.refresh();
    return table.schemas().keySet().stream().sorted().toList();
  }

  private static List<Integer> specs(Table table) {
    table.refresh();
    return table.specs().keySet().stream().sorted().toList();
  }
}
