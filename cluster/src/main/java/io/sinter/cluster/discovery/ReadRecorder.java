package io.sinter.cluster.discovery;

import static java.util.Objects.requireNonNull;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.ReadActivityStore;
import io.sinter.engine.internal.reads.ReadActivity;
import io.sinter.engine.internal.reads.ReportedScan;
import io.sinter.engine.internal.reads.ScanComparison;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Gathers the reads that this node's catalog port sees. They stay in memory until {@link #save}, so
 * noting one waits for neither the store nor the cluster.
 */
public final class ReadRecorder {
  private static final int MAX_TABLES = 20_000;
  private static final int TABLES_PER_TRANSACTION = 100;

  /** A table can be read before the refresher or the poller has found it. */
  private static final Duration WHILE_UNKNOWN = Duration.ofMinutes(2);

  private record Unsaved(ReadActivity activity, long scans, List<ScanComparison.Sample> samples) {
    Unsaved plus(Unsaved later) {
      return new Unsaved(
          activity.plus(later.activity),
          scans + later.scans,
          Stream.concat(samples.stream(), later.samples.stream())
              .skip(Math.max(0, samples.size() + later.samples.size() - ScanComparison.WIDTH))
              .toList());
    }
  }

  private final TableStatusCache statuses;
  private final ReadActivityStore reads;
  private final Clock clock;
  private final Map<TableName, Unsaved> unsaved = new ConcurrentHashMap<>();

  public ReadRecorder(TableStatusCache statuses, ReadActivityStore reads, Clock clock) {
    this.statuses = statuses;
    this.reads = reads;
    this.clock = clock;
  }

  public void recordLoads(TableName table, long times) {
    addUnsaved(table, new Unsaved(ReadActivity.ofLoads(times, clock.instant()), 0, List.of()));
  }

  public void recordScan(TableName table, ReportedScan scan) {
    Instant now = clock.instant();
    addUnsaved(
        table,
        new Unsaved(ReadActivity.of(scan, now), 1, List.of(ScanComparison.Sample.of(scan, now))));
  }

  /** With all that this node has seen. Other nodes' reads follow within seconds. */
  public ReadActivity of(TableId table) {
    save();
    return reads.of(table, clock.instant());
  }

  /** What cannot be saved is kept for the next call. */
  public synchronized void save() {
    List<TableName> names = List.copyOf(unsaved.keySet());
    for (int from = 0; from < names.size(); from += TABLES_PER_TRANSACTION) {
      save(names.subList(from, Math.min(names.size(), from + TABLES_PER_TRANSACTION)));
    }
  }

  private void save(List<TableName> names) {
    Map<TableName, Unsaved> taken = new HashMap<>();
    List<ReadActivityStore.Batch> batches = new ArrayList<>();
    Instant longAgo = clock.instant().minus(WHILE_UNKNOWN);
    try {
      for (TableName name : names) {
        Optional<TableId> id = statuses.status(name).flatMap(TableStatus::id);
        if (id.isPresent()) {
          Unsaved seen = requireNonNull(unsaved.remove(name));
          taken.put(name, seen);
          batches.add(
              new ReadActivityStore.Batch(id.get(), seen.activity(), seen.scans(), seen.samples()));
        } else if (requireNonNull(unsaved.get(name)).activity().since().isBefore(longAgo)) {
          unsaved.remove(name);
        }
      }
      reads.add(batches);
    } catch (RuntimeException e) {
      taken.forEach((name, seen) -> unsaved.merge(name, seen, (newer, old) -> old.plus(newer)));
      throw e;
    }
  }

  private void addUnsaved(TableName table, Unsaved seen) {
    if (unsaved.size() < MAX_TABLES || unsaved.containsKey(table)) {
      unsaved.merge(table, seen, Unsaved::plus);
    }
  }
}
