package io.sinter.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.columnar.ColumnarMerger;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.LayoutSetting;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.SortLabel;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.testing.RandomTable;
import io.sinter.testing.RandomValues;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.Seeds;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.ReplaceSortOrder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.expressions.Term;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Try more seeds with {@code -Dseeds=500}, or one with {@code -Dfirst-seed=N -Dseeds=1}. */
class RandomSortsTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();
  private static final FileTime NEVER = FileTime.fromMillis(0);

  @TempDir Path spills;
  private Random random;
  private Table table;

  /** Empty where the table has a sort order. */
  private List<String> zOrder = List.of();

  static LongStream seeds() {
    return Seeds.range(1, 12);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void rowsAreKeptAndOrderedWhileWritersDelete(long seed) throws IOException {
    random = new Random(~seed * 0x9E3779B97F4A7C15L);
    RandomTable history = new RandomTable(WAREHOUSE.catalog(), WAREHOUSE.newName(), seed).grow(8);
    table = history.table();
    boolean large = seed % 4 == 1;
    if (large) {
      fillOnePartition();
    } else if (random.nextBoolean()) {
      history.evolveSpec();
      history.write();
    }
    chooseOrder(seed % 3 == 2);
    table
        .updateProperties()
        .set("sinter.target-file-size", large ? "64KB" : "8KB")
        .set("sinter.full.force-repartition", "true")
        .commit();
    Files.setLastModifiedTime(spills, NEVER);

    try (ColumnarMerger merger = new ColumnarMerger(random.nextInt(1, 4), 1 << 20, spills)) {
      JobRunner compaction = new JobRunner(merger);
      runBesideWriters(
          compaction, large || random.nextBoolean() ? RunType.FULL : RunType.MEDIUM, history);
      assertOrderOfEachFile();

      List<Map<String, Object>> before = rows();
      run(compaction, RunType.FULL, RunContext.standalone());
      assertThat(rows()).isEqualTo(before);
      assertThat(TableFiles.deletes(table)).isEmpty();
      assertThat(TableFiles.data(table))
          .allMatch(
              file -> file.specId() == table.spec().specId() && SortLabel.of(file).isPresent());
      if (zOrder.isEmpty()) {
        RowOrderAssertions.assertSorted(table);
      } else {
        assertOrderOfEachFile();
      }
      for (RunType type : List.of(RunType.LITE, RunType.MEDIUM, RunType.FULL)) {
        assertThat(run(compaction, type, RunContext.standalone()))
            .as("%s", type)
            .isEqualTo(Outcome.Status.SKIPPED);
      }
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(
          "Seed %d, %s %s after%n%s".formatted(seed, table.sortOrder(), zOrder, history), e);
    }
    if (large) {
      assertThat(Files.getLastModifiedTime(spills)).as("the time of a spill").isNotEqualTo(NEVER);
    }
    assertThat(spills).isEmptyDirectory();
    assertThat(TableFiles.missing(table)).isEmpty();
  }

  private void runBesideWriters(JobRunner compaction, RunType type, RandomTable history) {
    AtomicReference<List<Map<String, Object>>> expected = new AtomicReference<>(rows());
    run(
        compaction,
        type,
        Compactions.interruptedBy(
            () -> {
              if (TableUtil.formatVersion(table) > 1) {
                new TableWriter(table).delete(row -> row.id() % 7 == 3);
              }
              if (random.nextBoolean()) {
                history.write();
              }
              expected.set(rows());
            }));
    assertThat(rows()).isEqualTo(expected.get());
  }

  private Outcome.Status run(JobRunner compaction, RunType type, RunContext context) {
    Table own = WAREHOUSE.reopen(table);
    Outcome outcome =
        compaction.run(
            own, new JobRequest(type, Policy.of(own), true), CleanupContext.standalone(), context);
    assertThat(outcome.status()).as(outcome.reason()).isNotEqualTo(Outcome.Status.FAILED);
    return outcome.status();
  }

  private void assertOrderOfEachFile() {
    List<Row> rows = Rows.located(table);
    if (zOrder.isEmpty()) {
      RowOrderAssertions.assertNoFalseClaim(table, rows);
    } else {
      RowOrderAssertions.assertZOrdered(
          table,
          rows.stream().filter(row -> SortLabel.of(row.position().file()).isPresent()).toList(),
          zOrder);
    }
  }

  private void fillOnePartition() {
    for (PartitionField field : table.spec().fields()) {
      if (!field.transform().isVoid()) {
        table.updateSpec().removeField(field.name()).commit();
      }
    }
    new TableWriter(table).append(new RandomValues(random).rows(table.schema(), 1_000_000, 12_000));
  }

  private void chooseOrder(boolean interleaved) {
    table.refresh();
    Schema schema = table.schema();
    List<String> columns = new ArrayList<>();
    schema.idToName().keySet().stream()
        .sorted()
        .filter(id -> LayoutSetting.whyUnsortable(schema, id).isEmpty())
        .forEach(id -> columns.add(schema.findColumnName(id)));
    Collections.shuffle(columns, random);
    List<String> chosen =
        columns.subList(0, Math.min(columns.size(), random.nextInt(interleaved ? 2 : 1, 5)));
    if (interleaved) {
      zOrder = chosen;
      table
          .updateProperties()
          .set("sinter.layout", "zorder(" + String.join(",", chosen) + ")")
          .commit();
      return;
    }
    ReplaceSortOrder order = table.replaceSortOrder();
    for (String column : chosen) {
      List<Term> terms = RowOrderAssertions.terms(column, schema.findType(column));
      Term term = terms.get(random.nextBoolean() ? 0 : random.nextInt(terms.size()));
      NullOrder nulls = random.nextInt(2) == 0 ? NullOrder.NULLS_FIRST : NullOrder.NULLS_LAST;
      order = random.nextBoolean() ? order.asc(term, nulls) : order.desc(term, nulls);
    }
    order.commit();
  }

  /** With their lineage, which a table lacks from an upgrade to version 3 until the next commit. */
  private List<Map<String, Object>> rows() {
    table.refresh();
    if (TableUtil.formatVersion(table) >= 3 && table.currentSnapshot().firstRowId() == null) {
      table.newAppend().commit();
    }
    return Rows.withLineage(table);
  }
}
