package io.sinter.engine.internal.statistics;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.files.ManifestSummary;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.publish.VisibleHistory;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * Which columns' sketches can be extended with the rows that were added, and which need all rows.
 *
 * <p>A sketch cannot forget a value. Each removed row can have taken one distinct value with it, so
 * their number bounds how far an estimate has drifted. A column with few values thus needs all rows
 * after any delete, but it is also the cheapest to read.
 *
 * @param fresh the columns that need all rows
 * @param live the data files of the snapshot
 */
record SketchPlan(
    SnapshotFiles head, List<Types.NestedField> fresh, Volume live, @Nullable Extension extension) {

  /** Some data files, by what their manifests say. */
  record Volume(long files, long bytes, long rows) {}

  /**
   * The sketches that are extended.
   *
   * @param base the file that has them
   * @param columns with their counts of rows as they will be
   */
  record Extension(
      StatisticsFile base, List<ColumnSketch> columns, TableChanges changes, Volume added) {}

  private static final class Sum {
    final LongAdder files = new LongAdder();
    final LongAdder bytes = new LongAdder();
    final LongAdder rows = new LongAdder();

    void add(long moreBytes, long moreRows) {
      files.increment();
      bytes.add(moreBytes);
      rows.add(moreRows);
    }

    Volume volume() {
      return new Volume(files.sum(), bytes.sum(), rows.sum());
    }
  }

  /** {@code maxDrift} is the share by which an estimate may be too high. */
  static SketchPlan of(
      SnapshotFiles head, List<Types.NestedField> columns, double maxDrift, Runnable checkpoint) {
    FrozenTable table = head.table();
    Sum data = new Sum();
    head.index().forEachDataFile(file -> data.add(file.bytes(), file.rows()));
    SketchPlan anew = new SketchPlan(head, columns, data.volume(), null);
    // Nessie shows old statistics as the head's, and only a sequence number gives that away.
    if (table.formatVersion() == 1 && VisibleHistory.of(table) == VisibleHistory.HEAD_ONLY) {
      return anew;
    }
    Map<Long, StatisticsFile> files = new HashMap<>();
    table.statisticsFiles().forEach(file -> files.put(file.snapshotId(), file));
    List<Snapshot> since = new ArrayList<>();
    long headId = requireNonNull(head.snapshot()).snapshotId();
    for (Snapshot ancestor : SnapshotUtil.ancestorsOf(headId, table::snapshot)) {
      StatisticsFile file = files.get(ancestor.snapshotId());
      List<ColumnSketch> known = file == null ? List.of() : sketchesIn(file, ancestor, columns);
      if (file != null
          && !known.isEmpty()
          && isStored(table, file.path(), file.fileSizeInBytes())) {
        return anew.extending(file, known, TableChanges.of(table, since, checkpoint), maxDrift);
      }
      since.add(ancestor);
    }
    return anew;
  }

  /** Whether the snapshot has all these sketches already. */
  boolean isCurrent() {
    return fresh.isEmpty()
        && (extension == null
            || extension.base().snapshotId() == requireNonNull(head.snapshot()).snapshotId());
  }

  /** A file that is lost would otherwise count as up to date until the next write. */
  static boolean isStored(FrozenTable table, String location, long bytes) {
    try {
      return table.io().newInputFile(location).getLength() == bytes;
    } catch (RuntimeException e) {
      return false;
    }
  }

  private static List<ColumnSketch> sketchesIn(
      StatisticsFile file, Snapshot snapshot, List<Types.NestedField> columns) {
    return columns.stream()
        .flatMap(
            column ->
                file.blobMetadata().stream()
                    .flatMap(blob -> ColumnSketch.of(blob, snapshot, column).stream())
                    .limit(1))
        .toList();
  }

  private SketchPlan extending(
      StatisticsFile base, List<ColumnSketch> known, TableChanges changes, double maxDrift) {
    Sum equalities = new Sum();
    Sum positions = new Sum();
    head.index()
        .forEachDeleteFile(
            file ->
                (file.kind() == ManifestSummary.Kind.EQUALITY ? equalities : positions)
                    .add(file.bytes(), file.rows()));
    // One key can delete any number of rows.
    if (changes.mayRemoveRows() && equalities.volume().files() > 0) {
      return this;
    }
    Sum sum = new Sum();
    changes.forEachAddedFile(file -> sum.add(file.fileSizeInBytes(), file.recordCount()));
    Volume added = sum.volume();
    if (added.rows() > live.rows()) {
      return this;
    }
    long leastLiveRows = live.rows() - positions.volume().rows();
    List<ColumnSketch> kept = new ArrayList<>();
    for (ColumnSketch before : known) {
      long rows = before.rows() + added.rows();
      long removed = changes.mayRemoveRows() ? rows - leastLiveRows : before.removedRows();
      // Fewer than none are removed if rows came back without a file, as by dropping a delete file.
      if (removed >= 0 && removed <= maxDrift * before.estimate()) {
        kept.add(new ColumnSketch(before.column(), before.estimate(), rows, removed));
      }
    }
    if (kept.isEmpty()) {
      return this;
    }
    List<Types.NestedField> rest = new ArrayList<>(fresh);
    kept.forEach(sketch -> rest.remove(sketch.column()));
    return new SketchPlan(head, rest, live, new Extension(base, kept, changes, added));
  }
}
