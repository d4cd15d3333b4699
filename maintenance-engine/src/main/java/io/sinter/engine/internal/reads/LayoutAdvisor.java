package io.sinter.engine.internal.reads;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.files.LocationHash;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.plan.CompactionPlanner;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.plan.UnsupportedFeatures;
import io.sinter.engine.internal.policy.LayoutSetting;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyException;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.reads.LayoutAdvice.Evidence;
import io.sinter.engine.internal.reads.LayoutAdvice.Pruning;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Parallel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.jspecify.annotations.Nullable;

/** Compares a table's scans with its files' bounds. It reads manifests and changes nothing. */
public final class LayoutAdvisor {
  public static final int MIN_SCANS = 10;

  /** From here on, bounds are taken not to prune. An order is worth it only if it gets below. */
  private static final double MUCH_OVERLAP = 0.5;

  /** Each further column of a z-order weakens the others, so it must serve this share of scans. */
  private static final double FURTHER_SHARE = 0.2;

  private static final int MAX_COLUMNS = 4;
  private static final int MAX_EXAMINED = 16;

  /** The bounds of about this many files are held, and stand for all. */
  private static final int MAX_SAMPLE = 20_000;

  /** The scans that filter on just these columns. */
  private record ScanGroup(Set<Integer> columns, double share) {}

  private final SnapshotFiles snapshotFiles;
  private final FrozenTable table;
  private final JobRequest full;
  private final Instant now;
  private final Policy policy;
  private final long scans;
  private final List<ScanGroup> demands;
  private final Map<Integer, Evidence> evidence = new LinkedHashMap<>();

  private LayoutAdvisor(SnapshotFiles files, JobRequest full, ReadActivity reads, Instant now) {
    this.snapshotFiles = files;
    this.table = files.table();
    this.full = full;
    this.now = now;
    this.policy = full.policy();
    this.scans = Math.round(reads.all().scans());
    this.demands =
        reads.filters().stream()
            .map(
                filter ->
                    new ScanGroup(
                        FilterColumn.ids(filter, table.schema()),
                        filter.sums().scans() / reads.all().scans()))
            .toList();
  }

  /** {@code full} is the manual run that would sort the table. */
  public static LayoutAdvice advise(
      SnapshotFiles files, JobRequest full, ReadActivity reads, Instant now) {
    LayoutAdvisor advisor = new LayoutAdvisor(files, full, reads, now);
    if (advisor.scans < MIN_SCANS) {
      return new LayoutAdvice(
          "Sinter needs %d recent scan reports to give advice, and has %d."
              .formatted(MIN_SCANS, advisor.scans),
          advisor.scans,
          0,
          List.of(),
          null,
          false);
    }
    advisor.examine(
        FilterColumn.of(reads, files.table().schema()).stream().limit(MAX_EXAMINED).toList());
    return advisor.decide();
  }

  private void examine(List<FilterColumn> columns) {
    Map<Integer, BoundsOverlap> overlaps = new HashMap<>();
    for (FilterColumn column : columns) {
      if (pruningWithoutBounds(column).isEmpty()) {
        overlaps.put(
            column.id(),
            new BoundsOverlap(column.id(), table.schema().findType(column.id()).asPrimitiveType()));
      }
    }
    // The snapshot's cached files have no bounds, which would take too much room.
    long oneIn = overlaps.isEmpty() ? 1 : 1 + snapshotFiles.index().dataFileCount() / MAX_SAMPLE;
    Parallel.forEach(
        snapshotFiles.manifests().stream()
            .filter(manifest -> !overlaps.isEmpty() && manifest.content() == ManifestContent.DATA)
            .toList(),
        manifest ->
            LiveManifestEntries.forEachLive(
                table,
                manifest,
                file -> {
                  if (LocationHash.of(file.location()) % oneIn == 0) {
                    synchronized (overlaps) {
                      overlaps.values().forEach(overlap -> overlap.add(file));
                    }
                  }
                }));
    for (FilterColumn column : columns) {
      evidence.put(
          column.id(),
          pruningWithoutBounds(column)
              .map(pruning -> new Evidence(column, pruning, null))
              .orElseGet(
                  () -> evidenceFromBounds(column, requireNonNull(overlaps.get(column.id())))));
    }
  }

  private Evidence evidenceFromBounds(FilterColumn column, BoundsOverlap overlap) {
    if (metricsMode(column) instanceof MetricsModes.Truncate cut
        && overlap.sharePrefix(cut.length())) {
      return new Evidence(column, Pruning.NO_BOUNDS, null);
    }
    double share = overlap.share();
    return new Evidence(
        column, share < MUCH_OVERLAP ? Pruning.BOUNDS : Pruning.NONE, Rounding.rounded(share));
  }

  private MetricsModes.MetricsMode metricsMode(FilterColumn column) {
    return MetricsConfig.forTable(table).columnMode(column.name());
  }

  private Optional<Pruning> pruningWithoutBounds(FilterColumn column) {
    if (table.spec().getFieldsBySourceId(column.id()).stream()
        .anyMatch(field -> !field.transform().isVoid())) {
      return Optional.of(Pruning.PARTITIONS);
    } else if (LayoutSetting.whyUnsortable(table.schema(), column.id()).isPresent()) {
      return Optional.of(Pruning.UNSORTABLE);
    }
    MetricsModes.MetricsMode mode = metricsMode(column);
    return mode instanceof MetricsModes.None || mode instanceof MetricsModes.Counts
        ? Optional.of(Pruning.NO_BOUNDS)
        : Optional.empty();
  }

  private LayoutAdvice decide() {
    List<ScanGroup> unpruned =
        demands.stream()
            .filter(
                demand -> hasPruning(demand, Pruning.NONE) && !hasPruning(demand, Pruning.BOUNDS))
            .toList();
    double share = share(unpruned.stream());
    String finding =
        "%s of scans could skip files if the rows were in another order."
            .formatted(Rounding.percent(share));
    if (snapshotFiles.index().dataFileCount() == 0) {
      return advice("The table has no files.", 0, null);
    } else if (share <= 0.5) {
      return advice(
          finding + " Sinter suggests an order only if more than half would benefit.", share, null);
    }
    Optional<String> obstacle = UnsupportedFeatures.whyNotRewritable(table);
    if (obstacle.isPresent()) {
      return advice(finding + " " + obstacle.get(), share, null);
    }
    List<Integer> columns = chooseColumns(unpruned);
    if (isOrderedBy(columns)) {
      return awaitingFull(finding, share)
          .orElseGet(
              () ->
                  advice(
                      finding + " The table has that order already, and Full has nothing to sort.",
                      share,
                      null));
    }
    // Where files are too few to cluster by all columns, the first ones may serve most scans.
    for (int count = columns.size(); count > 0; count--) {
      List<Integer> first = columns.subList(0, count);
      LayoutAdvice.Suggestion suggestion = suggest(first);
      if (suggestion.estimate().shareOpened() > MUCH_OVERLAP
          || (count < columns.size() && !servesMostScans(first, unpruned))) {
        continue;
      } else if (!isOrderedBy(first)) {
        return advice(
            "%s Use the row order %s.".formatted(finding, suggestion.layout()), share, suggestion);
      }
      Optional<LayoutAdvice> pending = awaitingFull(finding, share);
      if (pending.isPresent()) {
        return pending.get();
      }
    }
    return advice(
        "%s However, each partition fills too few files of %s for scans to skip many. Lower %s."
            .formatted(
                finding,
                Units.formatSize(policy.fileSizes().target()),
                PolicyKeys.TARGET_FILE_SIZE.property()),
        share,
        null);
  }

  /** For a table that has the right order. Empty if Full would sort nothing. */
  private Optional<LayoutAdvice> awaitingFull(String finding, double share) {
    String summary =
        finding
            + " The table has that order already. Run Full to sort the files that are not sorted yet.";
    return CompactionPlanner.preview(snapshotFiles, full, now).hasWork()
        ? Optional.of(
            new LayoutAdvice(summary, scans, share, List.copyOf(evidence.values()), null, true))
        : Optional.empty();
  }

  private static boolean servesMostScans(List<Integer> columns, List<ScanGroup> among) {
    return share(among.stream().filter(one -> !Collections.disjoint(one.columns(), columns))) > 0.5;
  }

  /** A column that prunes today can be among them, since the new order undoes the present one. */
  private List<Integer> chooseColumns(List<ScanGroup> unpruned) {
    List<Integer> chosen = new ArrayList<>(List.of(bestColumn(unpruned).orElseThrow()));
    while (chosen.size() < MAX_COLUMNS) {
      List<ScanGroup> unserved =
          demands.stream().filter(one -> Collections.disjoint(one.columns(), chosen)).toList();
      Optional<Integer> next =
          bestColumn(unserved).filter(id -> shareServed(id, unserved) >= FURTHER_SHARE);
      if (next.isEmpty()) {
        break;
      }
      chosen.add(next.get());
    }
    return chosen;
  }

  private Optional<Integer> bestColumn(List<ScanGroup> among) {
    return evidence.values().stream()
        .filter(column -> column.overlap() != null)
        .map(column -> column.column().id())
        .max(Comparator.comparingDouble(id -> shareServed(id, among)));
  }

  private boolean isOrderedBy(List<Integer> columns) {
    return currentOrder()
        .filter(
            order ->
                order.interleaved()
                    ? order.sourceIds().containsAll(columns)
                    : columns.equals(List.of(order.fields().get(0).sourceId()))
                        && order.fields().get(0).transform().preservesOrder())
        .isPresent();
  }

  private Optional<RowOrder> currentOrder() {
    try {
      return RowOrder.of(table, policy);
    } catch (PolicyException e) {
      // A z-order that names a dropped column is no order, and the advice replaces it.
      return Optional.empty();
    }
  }

  private LayoutAdvice.Suggestion suggest(List<Integer> ids) {
    List<String> names = ids.stream().map(table.schema()::findColumnName).toList();
    Map<PartitionId, Long> sizes = new HashMap<>();
    snapshotFiles
        .index()
        .forEachDataFile(file -> sizes.merge(file.partition(), file.bytes(), Long::sum));
    Collection<Long> partitions = sizes.values();
    long files = 0;
    double opened = 0;
    for (long bytes : partitions) {
      long needed = Math.max(1, policy.fileSizes().filesNeeded(bytes));
      files += needed;
      // In a grid of files, one value of one column picks one slice. A z-order is cut by size and
      // not along the grid, so its files reach into the next slice too.
      opened +=
          ids.size() == 1
              ? 1
              : Math.min((double) needed, 2 * Math.pow((double) needed, 1 - 1.0 / ids.size()));
    }
    return new LayoutAdvice.Suggestion(
        (ids.size() == 1 ? "sort" : "zorder") + LayoutSetting.formatColumns(names),
        names,
        new LayoutAdvice.Cost(
            snapshotFiles.index().dataFileCount(),
            partitions.stream().mapToLong(Long::longValue).sum(),
            partitions.size()),
        new LayoutAdvice.Estimate(files, Rounding.rounded(opened / files)),
        effects(ids));
  }

  private List<String> effects(List<Integer> ids) {
    List<String> effects = new ArrayList<>();
    if (ids.size() == 1) {
      effects.add(
          (table.sortOrder().isSorted()
                  ? "It replaces the table's sort order."
                  : "It becomes the table's sort order.")
              + " Writers that follow that, as Spark does, will sort what they write.");
    }
    if (policy.get(PolicyKeys.LAYOUT).kind() != LayoutSetting.Kind.SORT) {
      String layout = policy.setting(PolicyKeys.LAYOUT).orElseThrow().text();
      effects.add("It replaces " + PolicyKeys.LAYOUT.property() + "=" + layout + ".");
    }
    evidence.values().stream()
        .filter(other -> other.pruning() == Pruning.BOUNDS && !ids.contains(other.column().id()))
        .map(Evidence::column)
        .forEach(
            column ->
                effects.add(
                    "%s of scans filter on %s, whose bounds prune today and may not afterwards."
                        .formatted(Rounding.percent(column.share()), column.name())));
    return effects;
  }

  private boolean hasPruning(ScanGroup demand, Pruning pruning) {
    return demand.columns().stream()
        .map(evidence::get)
        .anyMatch(column -> column != null && column.pruning() == pruning);
  }

  private static double shareServed(int column, List<ScanGroup> among) {
    return share(among.stream().filter(demand -> demand.columns().contains(column)));
  }

  /** Rounded, or the decay of a few seconds would decide between equals. */
  private static double share(Stream<ScanGroup> demands) {
    return Math.round(1000 * demands.mapToDouble(ScanGroup::share).sum()) / 1000.0;
  }

  private LayoutAdvice advice(
      String summary, double share, LayoutAdvice.@Nullable Suggestion suggestion) {
    return new LayoutAdvice(
        summary, scans, share, List.copyOf(evidence.values()), suggestion, false);
  }
}
