package io.sinter.engine.internal.reads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.reads.LayoutAdvice.Evidence;
import io.sinter.engine.internal.reads.LayoutAdvice.Pruning;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.SalesTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.time.Instant;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutAdvisorTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  private static Table shared;

  /** Scans are written as their number and the columns that they filter on. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          10 customer                       | sort(customer)
          10 CUSTOMER                       | sort(customer)
          6 customer, 4                     | sort(customer)
          9 customer, 1 store               | sort(customer)
          5 customer store, 5 store         | sort(store)
          4 customer, 6 store               | zorder(store,customer)
          7 customer, 3 id                  | zorder(customer,id)
          9 customer                        |
          5 customer, 5                     |
          10 id                             |
          10 id customer                    |
          4 customer, 6 id                  |
          10 dropped                        |
          """)
  void suggestsAnOrderOnlyIfMostScansCannotPrune(String scans, String layout) {
    if (shared == null) {
      shared = sales();
    }

    LayoutAdvice advice = advise(shared, scans);

    assertThat(advice.suggestion() == null ? null : advice.suggestion().layout())
        .as(advice.summary())
        .isEqualTo(layout);
  }

  @Test
  void givesTheEvidenceTheCostAndWhatElseWouldChange() {
    Table table = sales();
    table.replaceSortOrder().asc("id").commit();

    LayoutAdvice advice = advise(table, "9 customer, 1 id");

    assertThat(advice.unprunedShare()).isEqualTo(0.9);
    assertThat(advice.columns())
        .extracting(one -> one.column().name(), Evidence::pruning, Evidence::overlap)
        .containsExactly(tuple("customer", Pruning.NONE, 1.0), tuple("id", Pruning.BOUNDS, 0.0));
    long bytes = TableFiles.data(table).stream().mapToLong(DataFile::fileSizeInBytes).sum();
    assertThat(advice.suggestion().cost()).isEqualTo(new LayoutAdvice.Cost(4, bytes, 1));
    assertThat(String.join(" ", advice.suggestion().effects()))
        .contains("replaces the table's sort order", "10% of scans filter on id");
  }

  @Test
  void orderThatIsSetIsNotSuggestedAgain() {
    Table table = sales();
    table.replaceSortOrder().desc("customer").commit();
    assertNone(advise(table, "10 customer"), "has that order already");

    table.updateProperties().set("sinter.layout", "zorder(store,customer)").commit();
    assertNone(advise(table, "5 customer, 5 store"), "has that order already");
  }

  @Test
  void fewFilesAllowFewerColumnsAndOneFileNone() {
    Table table = sales();
    table.updateProperties().set("sinter.target-file-size", "16KB").commit();
    assertThat(advise(table, "4 customer, 6 store").suggestion().layout()).isEqualTo("sort(store)");
    assertNone(advise(table, "5 customer, 5 store"), "too few files of 16KB");

    table.updateProperties().set("sinter.target-file-size", "1GB").commit();
    assertNone(advise(table, "10 customer"), "Lower sinter.target-file-size");
  }

  @Test
  void columnsThatNoOrderWouldHelpAreToldApart() {
    Table table =
        WAREHOUSE.table(
            2,
            SalesTables.SCHEMA,
            PartitionSpec.builderFor(SalesTables.SCHEMA).truncate("id", 1000).build(),
            "sinter.target-file-size",
            "1KB",
            "write.metadata.metrics.column.customer",
            "counts");
    TableWriter writer = new TableWriter(table);
    for (int file = 0; file < 6; file++) {
      int store = file == 0 ? 1 : 2;
      writer.append(
          TableWriter.rows(
              0, 9, id -> writer.row(id, (int) id, store, "https://example.com/" + id)));
    }

    LayoutAdvice advice = advise(table, "4 id, 3 customer, 2 store, 1 note");

    assertNone(advice, "0% of scans");
    assertThat(advice.columns())
        .extracting(Evidence::pruning)
        .containsExactly(Pruning.PARTITIONS, Pruning.NO_BOUNDS, Pruning.BOUNDS, Pruning.NO_BOUNDS);
  }

  private static Table sales() {
    Table table =
        WAREHOUSE.table(
            2, SalesTables.SCHEMA, PartitionSpec.unpartitioned(), "sinter.target-file-size", "2KB");
    SalesTables.append(table, 4);
    return table;
  }

  private static LayoutAdvice advise(Table table, String scans) {
    ReadActivity reads = ReadActivity.ofLoads(0, Instant.EPOCH);
    for (String kind : scans.split(", ")) {
      String[] words = kind.split(" ", 2);
      ReportedScan scan =
          new ReportedScan(words.length == 1 ? Set.of() : Set.of(words[1].split(" ")), 4, 0, null);
      for (int time = 0; time < Integer.parseInt(words[0]); time++) {
        reads = reads.plus(ReadActivity.of(scan, Instant.EPOCH));
      }
    }
    return LayoutAdvisor.advise(
        new SnapshotFilesCache().ofHead(FrozenTable.of(table)),
        new JobRequest(RunType.FULL, Policy.of(table), true),
        reads,
        Instant.now());
  }

  private static void assertNone(LayoutAdvice advice, String reason) {
    assertThat(advice.suggestion()).isNull();
    assertThat(advice.summary()).contains(reason);
  }
}
