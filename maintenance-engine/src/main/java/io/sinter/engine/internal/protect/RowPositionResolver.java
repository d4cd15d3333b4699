package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.files.LocationHash;
import io.sinter.engine.internal.files.RemovedDataFiles;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.CompactReceipt;
import io.sinter.engine.internal.rewrite.RowMap;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import io.sinter.engine.internal.storage.FrozenTable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Finds where the rows of replaced data files are now. */
final class RowPositionResolver {
  private static final int MAX_SNAPSHOTS_SEARCHED = 100;

  /** Some rows of a file, which the client knows as rows of {@code origin}. */
  private record Rows(String file, RoaringBitmap positions, String origin) {}

  private final SnapshotFiles files;
  private final FrozenTable table;
  private final List<Snapshot> ancestors = new ArrayList<>();
  private final List<CompactReceipt> ofAncestors;
  private final List<CompactReceipt> ofExpired;
  private final Map<String, RowMap> rowMaps = new HashMap<>();
  private @Nullable RemovedDataFiles removedByWriters;

  RowPositionResolver(SnapshotFiles files, List<CompactReceipt> all) {
    List<CompactReceipt> receipts = withoutUndoneRemovals(all);
    this.files = files;
    this.table = files.table();
    for (Snapshot next = files.snapshot();
        next != null && ancestors.size() <= table.metadata().snapshots().size();
        next = next.parentId() == null ? null : table.snapshot(next.parentId())) {
      ancestors.add(next);
    }
    Set<Long> ancestorIds = new HashSet<>();
    ancestors.forEach(snapshot -> ancestorIds.add(snapshot.snapshotId()));
    this.ofAncestors =
        receipts.stream().filter(receipt -> ancestorIds.contains(receipt.snapshotId())).toList();
    this.ofExpired =
        receipts.stream().filter(receipt -> table.snapshot(receipt.snapshotId()) == null).toList();
  }

  /**
   * Whether deletes on a file that is not live have to be moved. They need not be if a writer
   * removed the file, which is then none of Sinter's business.
   *
   * @throws CommitConflictException if its rows may live on, and nothing says where
   */
  boolean needsRemapping(String location) throws CommitConflictException {
    if (rowMapOf(location) != null) {
      return true;
    }
    if (removedByWriters().contains(location)) {
      return false;
    }
    throw new CommitConflictException(
        "it deletes rows of " + location + ", which was compacted and has no row map any more");
  }

  /**
   * Adds the places that the rows of these replaced files now have to {@code byLiveFile}. It
   * follows all of them one rewrite at a time, since to look a file up can cost a reading of its
   * manifest.
   */
  void resolve(Map<String, RoaringBitmap> byReplacedFile, Map<String, RoaringBitmap> byLiveFile)
      throws CommitConflictException {
    List<Rows> open = new ArrayList<>();
    byReplacedFile.forEach((file, positions) -> open.add(new Rows(file, positions, file)));
    while (!open.isEmpty()) {
      List<Rows> round = List.copyOf(open);
      open.clear();
      SnapshotFiles holders = files.covering(round.stream().map(Rows::file).toList());
      for (Rows rows : round) {
        if (holders.dataFile(rows.file()).isPresent()) {
          byLiveFile.computeIfAbsent(rows.file(), key -> new RoaringBitmap()).or(rows.positions());
        } else {
          remap(rows.file(), rows.positions(), rows.origin())
              .forEach((file, positions) -> open.add(new Rows(file, positions, rows.origin())));
        }
      }
    }
  }

  private Map<String, RoaringBitmap> remap(String input, RoaringBitmap positions, String origin)
      throws CommitConflictException {
    String location = rowMapOf(input);
    if (location == null) {
      throw new CommitConflictException(
          "it deletes rows of "
              + origin
              + ", which were compacted and then changed by another commit");
    }
    try {
      Map<String, RoaringBitmap> byOutput = new HashMap<>();
      rowMaps
          .computeIfAbsent(location, key -> RowMap.read(table.io().newInputFile(key)))
          .remap(input, positions, byOutput);
      return byOutput;
    } catch (NotFoundException | UncheckedIOException e) {
      throw new CommitConflictException(
          "it deletes rows of " + origin + ", which was compacted, and its row map cannot be read");
    }
  }

  /** The map of a row retention says that rows are gone, which an undo may have brought back. */
  private static List<CompactReceipt> withoutUndoneRemovals(List<CompactReceipt> receipts) {
    long restored =
        receipts.stream()
            .filter(receipt -> receipt.effect() == CommitReceipt.Effect.RESTORES_ROWS)
            .mapToLong(CompactReceipt::sequenceNumber)
            .max()
            .orElse(0);
    return receipts.stream()
        .filter(
            receipt ->
                receipt.effect() != CommitReceipt.Effect.REMOVES_ROWS
                    || receipt.sequenceNumber() >= restored)
        .toList();
  }

  private RemovedDataFiles removedByWriters() {
    if (removedByWriters == null) {
      removedByWriters =
          new RemovedDataFiles(
              table,
              ancestors.stream()
                  .filter(RowPositionResolver::mayBeWritersRemoval)
                  .limit(MAX_SNAPSHOTS_SEARCHED)
                  .toList());
    }
    return removedByWriters;
  }

  /** Anyone can write the summary key, but all that it gains them here is a refusal. */
  private static boolean mayBeWritersRemoval(Snapshot snapshot) {
    return (DataOperations.DELETE.equals(snapshot.operation())
            || DataOperations.OVERWRITE.equals(snapshot.operation()))
        && !snapshot.summary().containsKey(SummaryKeys.RUN_TYPE)
        && snapshot.summary().containsKey(SnapshotSummary.DELETED_FILES_PROP);
  }

  private @Nullable String rowMapOf(String input) {
    List<String> maps = rowMapsOf(input, ofAncestors);
    if (!maps.isEmpty()) {
      return maps.get(maps.size() - 1);
    }
    // A rewrite that was rolled back left out rows that may be live again, so its map must not be
    // used. Once its snapshot has expired, only a second map for the same file betrays it.
    maps = rowMapsOf(input, ofExpired);
    return Set.copyOf(maps).size() == 1 ? maps.get(0) : null;
  }

  private static List<String> rowMapsOf(String input, List<CompactReceipt> receipts) {
    long hash = LocationHash.of(input);
    return receipts.stream().flatMap(receipt -> receipt.rowMapOf(hash).stream()).toList();
  }
}
