package io.sinter.cluster.discovery;

import io.sinter.engine.internal.cleanup.TableWarnings;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * Which way writers' commits reach a table, as far as Sinter has seen since it began to watch.
 *
 * @param sequenceNumber the highest among the snapshots that have been judged
 * @param timestampMillis the same, for format version 1, which has no sequence numbers
 * @param direct the newest snapshots that bypassed the proxy, the newest first
 */
public record CommitRouting(
    long sequenceNumber, long timestampMillis, List<Direct> direct, @Nullable Instant lastProxied) {
  /** How many of a table's commits the proxy remembers. */
  static final int REMEMBERED = 256;

  /** How many of the newest snapshots are judged. The proxy may have forgotten older ones. */
  private static final int JUDGED = 16;

  static final CommitRouting NONE = new CommitRouting(0, 0, List.of(), null);

  /** Long enough to span the pauses of a nightly job beside a streaming one. */
  private static final Duration MEMORY = Duration.ofHours(25);

  private static final int DIRECT_KEPT = 4;

  /** The way that a table's recent commits took. */
  public enum Path {
    PROXY,
    DIRECT,
    MIXED,
    UNKNOWN;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A snapshot that the proxy did not report. */
  public record Direct(long snapshotId, Instant time) {}

  /**
   * For a table at its first refresh. Nothing tells how the snapshots came that it had before.
   *
   * @param proxied the snapshots that the proxy has lately passed on
   */
  static CommitRouting initial(List<Snapshot> snapshots, Set<Long> proxied) {
    CommitRouting all = NONE.withSnapshots(snapshots, proxied);
    return new CommitRouting(all.sequenceNumber, all.timestampMillis, List.of(), all.lastProxied);
  }

  /** A refresh can precede the proxy's report of a commit, so a later refresh may correct it. */
  CommitRouting withSnapshots(List<Snapshot> snapshots, Set<Long> proxied) {
    Stream<Direct> fresh =
        snapshots.stream()
            .filter(snapshot -> isNew(snapshot) && !TableWarnings.looksWrittenBySinter(snapshot))
            .filter(snapshot -> !SummaryKeys.isMovedCopy(snapshot))
            .sorted(Comparator.comparingLong(Snapshot::timestampMillis).reversed())
            .limit(JUDGED)
            .map(snapshot -> new Direct(snapshot.snapshotId(), time(snapshot)));
    Stream<Instant> passed =
        snapshots.stream()
            .filter(snapshot -> proxied.contains(snapshot.snapshotId()))
            .map(CommitRouting::time);
    return new CommitRouting(
        snapshots.stream().mapToLong(Snapshot::sequenceNumber).reduce(sequenceNumber, Math::max),
        snapshots.stream().mapToLong(Snapshot::timestampMillis).reduce(timestampMillis, Math::max),
        Stream.concat(fresh, direct.stream())
            .filter(commit -> !proxied.contains(commit.snapshotId()))
            .limit(DIRECT_KEPT)
            .toList(),
        Stream.concat(passed, Stream.ofNullable(lastProxied))
            .max(Comparator.naturalOrder())
            .orElse(null));
  }

  public @Nullable Instant lastDirect() {
    return direct.isEmpty() ? null : direct.get(0).time();
  }

  public Path path() {
    Instant lastDirect = lastDirect();
    if (lastDirect == null) {
      return lastProxied == null ? Path.UNKNOWN : Path.PROXY;
    } else if (lastProxied == null || lastDirect.isAfter(lastProxied.plus(MEMORY))) {
      return Path.DIRECT;
    }
    return lastProxied.isAfter(lastDirect.plus(MEMORY)) ? Path.PROXY : Path.MIXED;
  }

  private boolean isNew(Snapshot snapshot) {
    return snapshot.sequenceNumber() == 0
        ? snapshot.timestampMillis() > timestampMillis
        : snapshot.sequenceNumber() > sequenceNumber;
  }

  private static Instant time(Snapshot snapshot) {
    return Instant.ofEpochMilli(snapshot.timestampMillis());
  }
}
