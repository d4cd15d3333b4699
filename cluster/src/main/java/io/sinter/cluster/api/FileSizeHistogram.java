package io.sinter.cluster.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.files.ManifestSummary;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.policy.FileSizes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A table's live files by size, in buckets that reach from the smallest to the target. */
public record FileSizeHistogram(
    @JsonUnwrapped TableName table, long targetFileSize, long smallFileSize, List<Bucket> buckets) {
  /** All below this share the first bucket. */
  private static final long FLOOR = 1024;

  /** The files from {@code from} bytes to just below {@code to}. */
  public record Bucket(long from, long to, long dataFiles, long deleteFiles, long bytes) {}

  public static FileSizeHistogram of(TableName table, SnapshotFiles files, FileSizes sizes) {
    NavigableMap<Long, Totals> byEnd = new TreeMap<>(Map.of(end(sizes.target()), Totals.NONE));
    Consumer<ManifestSummary.Entry> count =
        file -> byEnd.merge(end(file.bytes()), file.totals(), Totals::plus);
    files.index().forEachDataFile(count);
    files.index().forEachDeleteFile(count);
    List<Bucket> buckets = new ArrayList<>();
    for (long end = byEnd.firstKey(); end > 0 && end <= byEnd.lastKey(); end *= 2) {
      buckets.add(bucket(end, byEnd.getOrDefault(end, Totals.NONE)));
    }
    return new FileSizeHistogram(table, sizes.target(), sizes.small(), buckets);
  }

  private static Bucket bucket(long end, Totals files) {
    return new Bucket(
        end == FLOOR ? 0 : end / 2, end, files.dataFiles(), files.deleteFiles(), files.bytes());
  }

  private static long end(long bytes) {
    return Math.max(FLOOR, Long.highestOneBit(bytes) * 2);
  }
}
