package io.sinter.engine.internal.cleanup;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.reachable.TableFolders;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.util.SnapshotUtil;

/** What an operator should know about a table before maintaining it, told by metadata alone. */
public final class TableWarnings {
  private static final Duration LATELY = Duration.ofDays(30);
  private static final int WRITERS_NAMED = 3;

  private TableWarnings() {}

  /** By its summary, which anyone can write. That does for telling people, and for nothing else. */
  public static boolean looksWrittenBySinter(Snapshot snapshot) {
    return snapshot.summary() != null && snapshot.summary().containsKey(SummaryKeys.RUN_TYPE);
  }

  public static Optional<String> gcDisabled(FrozenTable table) {
    return table.isGcEnabled() ? Optional.empty() : Optional.of(DeletionCheck.GC_DISABLED);
  }

  public static Optional<String> streamingWriters(FrozenTable table) {
    List<String> writers =
        newestFirst(table)
            .flatMap(snapshot -> StreamingMarkers.of(snapshot).stream())
            .map(StreamingMarkers.Marker::writer)
            .distinct()
            .toList();
    if (writers.isEmpty()) {
      return Optional.empty();
    }
    int others = writers.size() - WRITERS_NAMED;
    return Optional.of(
        "The table has streaming markers of %s%s. Expiry retains each writer's newest marker and all later snapshots, until the marker is older than %s."
            .formatted(
                writers.stream().limit(WRITERS_NAMED).collect(joining("; ")),
                others > 0 ? " and " + others + " more" : "",
                PolicyKeys.MARKER_LIMIT.property()));
  }

  /** Trino, and Sinter's own job, use the newest column statistics in the history of main. */
  static Optional<String> lastStatistics(FrozenTable table, Set<Long> expiring) {
    Set<Long> analyzed =
        table.statisticsFiles().stream().map(StatisticsFile::snapshotId).collect(toSet());
    return SnapshotUtil.currentAncestorIds(table).stream()
        .filter(analyzed::contains)
        .findFirst()
        .filter(expiring::contains)
        .map(
            id ->
                "The table's newest column statistics expire with snapshot %d, and query planners will then have none. To keep them fresh, set sinter.statistics.enabled, or run the statistics job."
                    .formatted(id));
  }

  public static Optional<String> otherCompactors(FrozenTable table, Instant now) {
    List<Snapshot> rewrites =
        newestFirst(table)
            .filter(snapshot -> DataOperations.REPLACE.equals(snapshot.operation()))
            .filter(snapshot -> !looksWrittenBySinter(snapshot))
            .filter(snapshot -> snapshot.timestampMillis() > now.minus(LATELY).toEpochMilli())
            .toList();
    if (rewrites.isEmpty()) {
      return Optional.empty();
    }
    Snapshot last = rewrites.get(0);
    String engine = last.summary().get("engine-name");
    return Optional.of(
        "Another tool has committed %s, the last at %s%s. Disable it before you enable Sinter, or their rewrites will conflict."
            .formatted(
                Units.plural(rewrites.size(), "rewrite"),
                Instant.ofEpochMilli(last.timestampMillis()).truncatedTo(ChronoUnit.SECONDS),
                engine == null ? "" : " with " + engine));
  }

  /**
   * For each that shares a folder, lies in another's or holds one, one such neighbour. It takes
   * time in proportion to their number.
   */
  public static Map<TableFolders, String> overlappingLocations(List<TableFolders> all) {
    Map<String, Set<TableFolders>> owners = new LinkedHashMap<>();
    for (TableFolders folders : all) {
      for (String folder : folders.folders()) {
        owners
            .computeIfAbsent(Locations.resolved(folder), key -> new LinkedHashSet<>())
            .add(folders);
      }
    }
    Map<TableFolders, String> overlaps = new HashMap<>();
    owners.forEach(
        (folder, inner) -> {
          for (String above = folder; !above.isEmpty(); above = Locations.parent(above)) {
            for (TableFolders one : inner) {
              owners.getOrDefault(above, Set.of()).stream()
                  .filter(other -> !other.equals(one))
                  .findFirst()
                  .ifPresent(
                      other -> {
                        overlaps.putIfAbsent(one, describeOverlap(folder, other));
                        overlaps.putIfAbsent(other, describeOverlap(folder, one));
                      });
            }
          }
        });
    return overlaps;
  }

  private static String describeOverlap(String folder, TableFolders other) {
    return "The table shares %s with %s. Expiry still deletes each table's own files, but orphan removal skips a directory that both use."
        .formatted(folder, other.owner());
  }

  private static Stream<Snapshot> newestFirst(FrozenTable table) {
    return table.metadata().snapshots().stream()
        .sorted(Comparator.comparingLong(Snapshot::timestampMillis).reversed());
  }
}
