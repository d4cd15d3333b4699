package io.sinter.engine.internal.statistics;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.apache.iceberg.GenericBlobMetadata;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.puffin.BlobMetadata;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinReader;
import org.apache.iceberg.puffin.PuffinWriter;
import org.apache.iceberg.types.Types;

/** Carries out a plan as one Puffin file. A wide table is done a group of columns at a time. */
final class SketchFileWriter {
  /** The part of the memory budget that the sketches of one task may take. */
  private static final int BUDGET_SHARE = 8;

  private static final long MAX_FOOTER_BYTES = 16 << 20;

  private final JobContext context;
  private final SketchPlan plan;
  private final FrozenTable table;
  private final Snapshot snapshot;
  private long rowsRead;

  SketchFileWriter(JobContext context, SketchPlan plan) {
    this.context = context;
    this.plan = plan;
    this.table = plan.head().table();
    this.snapshot = requireNonNull(plan.head().snapshot());
  }

  /** The most rows that it has read for any column. */
  long rowsRead() {
    return rowsRead;
  }

  StatisticsFile write(OutputFiles outputs) {
    OutputFile file = outputs.newTableStatistics(snapshot.snapshotId());
    try (PuffinWriter puffin = Puffin.write(file).createdBy("Sinter").build()) {
      List<Types.NestedField> fresh = new ArrayList<>(plan.fresh());
      SketchPlan.Extension extension = plan.extension();
      if (extension != null) {
        for (List<ColumnSketch> group : groups(extension.columns())) {
          if (!extend(extension, group, puffin)) {
            group.forEach(sketch -> fresh.add(sketch.column()));
          }
        }
      }
      groups(fresh).forEach(group -> compute(group, puffin));
      puffin.finish();
      return new GenericStatisticsFile(
          snapshot.snapshotId(),
          file.location(),
          puffin.fileSize(),
          puffin.footerSize(),
          GenericBlobMetadata.from(puffin.writtenBlobsMetadata()));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + file.location(), e);
    }
  }

  private void compute(List<Types.NestedField> columns, PuffinWriter puffin) {
    SketchScan scan =
        new SketchScan(
            context, plan.head(), columns, Collections.nCopies(columns.size(), ThetaSketch.EMPTY));
    scan.addLiveRows();
    add(
        columns.stream().map(column -> new ColumnSketch(column, 0, scan.rows(), 0)).toList(),
        scan,
        puffin);
  }

  /**
   * False if that takes a file which cannot be read. The snapshot itself may need none of those.
   */
  private boolean extend(
      SketchPlan.Extension extension, List<ColumnSketch> group, PuffinWriter puffin) {
    List<Types.NestedField> columns = group.stream().map(ColumnSketch::column).toList();
    SketchScan scan;
    try {
      scan = new SketchScan(context, plan.head(), columns, read(extension.base(), columns));
      scan.addNewRows(extension.changes());
    } catch (CancellationException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      context
          .progress()
          .log("Reading all rows, since the sketches cannot be extended: " + Causes.describe(e));
      return false;
    }
    add(group, scan, puffin);
    return true;
  }

  private void add(List<ColumnSketch> group, SketchScan scan, PuffinWriter puffin) {
    rowsRead = Math.max(rowsRead, scan.rows());
    for (int column = 0; column < group.size(); column++) {
      puffin.add(group.get(column).toBlob(scan.sketch(column), snapshot));
    }
  }

  /** Any client can name a file as Sinter's, with any sizes. */
  private List<ThetaSketch> read(StatisticsFile file, List<Types.NestedField> columns)
      throws IOException {
    if (file.fileFooterSizeInBytes() > MAX_FOOTER_BYTES) {
      throw new IOException(file.path() + " has too large a footer");
    } else if (!context
        .runContext()
        .ownership()
        .findForeignFiles(table, List.of(file.path()))
        .isEmpty()) {
      throw new IOException(file.path() + " is not this table's");
    }
    try (PuffinReader reader =
        Puffin.read(table.io().newInputFile(file.path()))
            .withFileSize(file.fileSizeInBytes())
            .withFooterSize(file.fileFooterSizeInBytes())
            .build()) {
      List<ThetaSketch> sketches = new ArrayList<>();
      for (Types.NestedField column : columns) {
        BlobMetadata blob =
            reader.fileMetadata().blobs().stream()
                .filter(one -> ColumnSketch.isSketchOf(column, one.type(), one.inputFields()))
                .filter(one -> one.compressionCodec() == null)
                .filter(one -> one.length() <= ThetaSketch.MAX_BYTES)
                .findFirst()
                .orElseThrow(
                    () -> new IOException(file.path() + " has no sketch of " + column.name()));
        sketches.add(
            ThetaSketch.fromBytes(reader.readAll(List.of(blob)).iterator().next().second()));
      }
      return sketches;
    }
  }

  private <T> List<List<T>> groups(List<T> columns) {
    long room = context.merger().memory().bytes() / BUDGET_SHARE;
    int size = (int) Math.max(1, room / SketchBuilder.MAX_BYTES);
    return IntStream.iterate(0, from -> from < columns.size(), from -> from + size)
        .mapToObj(from -> columns.subList(from, Math.min(columns.size(), from + size)))
        .toList();
  }
}
