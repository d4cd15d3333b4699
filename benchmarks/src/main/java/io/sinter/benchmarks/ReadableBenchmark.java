package io.sinter.benchmarks;

import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.readable.ReadableView;
import io.sinter.engine.internal.readable.ViewKeeper;
import io.sinter.engine.internal.storage.CpuTimer;
import io.sinter.engine.internal.storage.MemoryBudget;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.roaringbitmap.RoaringBitmap;

/**
 * The CPU time in which the readable view follows one upsert, on a table and on one ten times as
 * large.
 */
final class ReadableBenchmark {
  private static final int ROWS_PER_FILE = 100_000;
  private static final int FILES = 10;
  private static final int KEYS_PER_COMMIT = 1000;
  private static final int COMMITS = 40;
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.required(2, "version", Types.IntegerType.get()));

  private final BenchmarkEnvironment env;
  private final List<DataFile> files = new ArrayList<>();
  private int tables;

  /** One table, whose upserts are spread evenly over all of its files. */
  private final class Upserted implements AutoCloseable {
    final TableIdentifier name =
        TableIdentifier.of(BenchmarkEnvironment.NAMESPACE, "upserted" + ++tables);
    final ViewKeeper keeper = new ViewKeeper(MemoryBudget.ofHeap(), env.folder);
    final Random random = new Random(1);
    final Table table;
    final long rows;
    int commits;

    Upserted(int version, int size) {
      table =
          env.catalog.createTable(
              name,
              SCHEMA,
              PartitionSpec.unpartitioned(),
              Map.of("format-version", String.valueOf(version)));
      rows = (long) size * ROWS_PER_FILE;
      AppendFiles append = table.newAppend();
      files.subList(0, size).forEach(append::appendFile);
      append.commit();
    }

    /** Gives the milliseconds of CPU time that the view took, from its load to its commit. */
    double upsert() {
      TableWriter writer = new TableWriter(table);
      commits++;
      writer.upsert(
          random
              .longs(0, rows)
              .distinct()
              .limit(KEYS_PER_COMMIT)
              .mapToObj(id -> writer.row(id, commits))
              .toList(),
          "id");
      CpuTimer cpu = new CpuTimer();
      try (CpuTimer.Span span = cpu.start()) {
        keeper.update(env.catalog.loadTable(name), RunContext.standalone());
      }
      return cpu.drain().toNanos() / 1e6;
    }

    void check() throws IOException {
      table.refresh();
      RoaringBitmap ids = new RoaringBitmap();
      long view = table.snapshot(ReadableView.REF).snapshotId();
      try (CloseableIterable<Record> found =
          IcebergGenerics.read(table).useSnapshot(view).select("id").build()) {
        for (Record row : found) {
          if (!ids.checkedAdd(row.get(0, Long.class).intValue())) {
            throw new IllegalStateException("The view of " + name + " has a key twice: " + row);
          }
        }
      }
      if (ids.getLongCardinality() != rows) {
        throw new IllegalStateException("The view of " + name + " lacks rows.");
      }
    }

    @Override
    public void close() {
      keeper.close();
    }
  }

  ReadableBenchmark(BenchmarkEnvironment env) {
    this.env = env;
  }

  void run() throws IOException {
    Report.progress("Writing the files");
    TableWriter writer =
        new TableWriter(
            env.catalog.createTable(
                TableIdentifier.of(BenchmarkEnvironment.NAMESPACE, "files"), SCHEMA));
    for (long from = 0; from < 10L * FILES * ROWS_PER_FILE; from += ROWS_PER_FILE) {
      files.addAll(
          writer
              .files()
              .data(TableWriter.rows(from, from + ROWS_PER_FILE, id -> writer.row(id, 0))));
    }
    Report.progress("Warming up");
    for (int version : List.of(2, 3)) {
      try (Upserted warm = new Upserted(version, FILES)) {
        IntStream.range(0, 2 * COMMITS).forEach(commit -> warm.upsert());
      }
    }
    Report report =
        new Report(
            "Format version",
            "1 million rows",
            "10 million rows",
            "Ratio",
            "First commit, 10 million rows");
    for (int version : List.of(2, 3)) {
      try (Upserted small = new Upserted(version, FILES);
          Upserted large = new Upserted(version, 10 * FILES)) {
        small.upsert();
        double first = large.upsert();
        double ofSmall = 0;
        double ofLarge = 0;
        // The mean, and not the median, so that the merges of the index count.
        for (int commit = 0; commit < COMMITS; commit++) {
          ofSmall += small.upsert() / COMMITS;
          ofLarge += large.upsert() / COMMITS;
        }
        small.check();
        large.check();
        report.row(
            version,
            Report.millis(ofSmall),
            Report.millis(ofLarge),
            Report.ratio(ofLarge, ofSmall),
            Report.seconds(first / 1000));
      }
    }
  }
}
