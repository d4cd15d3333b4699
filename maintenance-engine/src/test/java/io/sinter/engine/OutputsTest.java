package io.sinter.engine;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.Compactions.interruptedBy;
import static io.sinter.engine.Compactions.run;
import static io.sinter.engine.Compactions.strays;
import static io.sinter.engine.TestWarehouse.BY_PART;
import static io.sinter.engine.TestWarehouse.SCHEMA;
import static io.sinter.engine.TestWarehouse.appendFragments;
import static io.sinter.engine.TestWarehouse.ids;
import static io.sinter.engine.TestWarehouse.rows;
import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.api.RunType.LITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.internal.deletes.DeleteFileWriter;
import io.sinter.engine.internal.publish.CommitGate;
import io.sinter.engine.internal.publish.MemoryRunJournal;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.roaringbitmap.RoaringBitmap;

/** The files that a run writes, and when it publishes them. */
class OutputsTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  @Test
  void writePropertiesAreHonoured() throws IOException {
    Table table = WAREHOUSE.table(2);
    for (long id = 0; id < 1500; id += 500) {
      new TableWriter(table).append(rows("a", id, id + 500));
    }
    table
        .updateProperties()
        .set("write.data.path", table.location() + "/elsewhere")
        .set("write.metadata.path", table.location() + "/books")
        .set("write.parquet.compression-codec", "gzip")
        .set("write.parquet.row-group-size-bytes", "16384")
        .set("write.parquet.bloom-filter-enabled.column.id", "true")
        .set("write.parquet.bloom-filter-max-bytes", "1024")
        .set("write.metadata.metrics.column.text", "none")
        .commit();

    assertKeepsRows(table, LITE);

    DataFile output = TableFiles.data(table).get(0);
    assertThat(output.location()).startsWith(table.location() + "/elsewhere/");
    assertThat(table.currentSnapshot().manifestListLocation()).contains("/books/");
    assertThat(output.lowerBounds()).containsOnlyKeys(1, 2);
    try (var file = ParquetFileReader.open(new LocalInputFile(Path.of(output.location())))) {
      assertThat(file.getRowGroups()).hasSizeGreaterThan(1);
      for (BlockMetaData group : file.getRowGroups()) {
        assertThat(group.getColumns())
            .allMatch(column -> column.getCodec() == CompressionCodecName.GZIP);
        assertThat(group.getColumns())
            .map(column -> column.getBloomFilterOffset() > 0)
            .containsExactly(true, false, false);
      }
    }
  }

  @Test
  void fullIntoMorePartitionsThanCanBeOpenKeepsEveryRowInItsOwn() {
    Table table = WAREHOUSE.table(2);
    appendFragments(table, "a", 0, 7);
    table.updateSpec().addField("id").commit();

    assertSucceeded(
        run(
            table,
            FULL,
            interruptedBy(() -> new TableWriter(table).delete(row -> row.id() == 68))));

    assertHolds(table, ids(0, 70, 68));
    assertThat(Rows.located(table))
        .allMatch(row -> row.position().file().partition().get(0, Long.class) == row.id());
  }

  @Test
  void longRunThatIsStoppedKeepsTheSlicesThatItPublished() {
    Table table = WAREHOUSE.table(2, SCHEMA, BY_PART);
    for (int part = 0; part < 3; part++) {
      appendFragments(table, "p" + part, 20L * part, 2);
    }
    AtomicInteger finished = new AtomicInteger();
    InstantSource twoMinutesAGroup = () -> Instant.EPOCH.plusSeconds(120L * finished.get());
    RunProgress stopsAfterASlice =
        new RunProgress() {
          private boolean published;

          @Override
          public void log(String line) {
            published |= line.startsWith("Published");
          }

          @Override
          public void addFinished(int groups, long bytes) {
            finished.addAndGet(groups);
          }

          @Override
          public void checkpoint() {
            if (published) {
              throw new CancellationException();
            }
          }
        };
    RunContext context =
        new RunContext(
            new MemoryRunJournal(),
            CommitGate.NONE,
            stopsAfterASlice,
            Runnable::run,
            twoMinutesAGroup.withZone(ZoneOffset.UTC));

    assertThatThrownBy(() -> run(table, FULL, context)).isInstanceOf(CancellationException.class);

    assertThat(finished).hasValue(1);
    assertThat(TableFiles.data(table)).hasSize(5);
    assertHolds(table, ids(0, 60));
  }

  @Test
  void groupsSideBySideKeepAGlobalEqualityDeleteUntilTheLastIsDone() {
    Table table = WAREHOUSE.table(2);
    table.updateSpec().addField("part").commit();
    for (int part = 0; part < 4; part++) {
      appendFragments(table, "p" + part, 20L * part, 2);
    }
    TableWriter writer = new TableWriter(table);
    writer.underSpec(0).deleteKeys(TableWriter.rows(0, 4, part -> writer.row(20 * part)), "id");
    AtomicLong minutes = new AtomicLong();
    InstantSource racing = () -> Instant.EPOCH.plusSeconds(120 * minutes.incrementAndGet());
    Table watched =
        CommitInterceptor.commits(
            table,
            commit -> {
              commit.run();
              assertHolds(WAREHOUSE.reopen(table), ids(0, 80, 0, 20, 40, 60));
            });
    ExecutorService threads = Executors.newFixedThreadPool(2);

    try {
      assertSucceeded(
          run(
              watched,
              FULL,
              new RunContext(
                  new MemoryRunJournal(),
                  CommitGate.NONE,
                  RunProgress.SILENT,
                  threads,
                  racing.withZone(ZoneOffset.UTC))));
    } finally {
      threads.shutdown();
    }

    assertThat(TableFiles.data(table)).hasSize(4);
    assertThat(TableFiles.deletes(table)).isEmpty();
    assertThat(strays(table)).isEmpty();
  }

  @Test
  void deletesThatAreAskedForAgainAfterAnUpgradeComeAsAVector() {
    Table table = WAREHOUSE.table(2);
    DataFile target = appendFragments(table, "a", 0, 1).get(0);
    DeleteFileWriter files =
        new DeleteFileWriter(new OutputFiles(FrozenTable.of(table), location -> {}));
    DeleteFile first = files.write(FrozenTable.of(table), target, RoaringBitmap.bitmapOf(1));
    assertThat(files.write(FrozenTable.of(table), target, RoaringBitmap.bitmapOf(1)))
        .isSameAs(first);

    table.updateProperties().set("format-version", "3").commit();

    assertThat(files.write(FrozenTable.of(table), target, RoaringBitmap.bitmapOf(1)).format())
        .isEqualTo(FileFormat.PUFFIN);
  }
}
