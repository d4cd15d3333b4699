package io.sinter.engine.publish;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.deletes.PositionDeletes;
import io.sinter.engine.layout.DeleteIndex;
import io.sinter.engine.layout.FileId;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.layout.Layouts;
import io.sinter.engine.rewrite.Staged;
import io.sinter.engine.storage.FrozenTable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.SnapshotUtil;
import org.roaringbitmap.RoaringBitmap;

/** Checks staged work against a newer head, by comparing the deletes that apply then and now. */
final class Review {
  private final Layout planned;
  private final Layout head;
  private final Set<List<?>> known;
  private final List<DeleteFile> newEqualities;
  private final DeleteIndex goneEqualities;

  private Review(Layout planned, Layout head) {
    this.planned = planned;
    this.head = head;
    this.known = identities(planned);
    this.newEqualities = equalitiesNotIn(known, head);
    this.goneEqualities = planned.deletes().only(equalitiesNotIn(identities(head), planned));
  }

  /** Work that no longer holds at the head. The message completes "because". */
  static final class Stale extends Exception {
    Stale(String reason) {
      super(reason, null, false, false);
    }
  }

  static Review of(Staged.Origin origin, Layout head, Layouts layouts) throws Stale {
    FrozenTable table = head.table();
    Snapshot newest = head.snapshot();
    Snapshot planned = table.snapshot(origin.snapshotId());
    if (newest == null
        || planned == null
        || !SnapshotUtil.isAncestorOf(newest.snapshotId(), planned.snapshotId(), table::snapshot)) {
      throw new Stale(VisibleHistory.of(table).whyBaseIsGone());
    }
    if (table.formatVersion() != origin.formatVersion()) {
      throw new Stale("the table's format version changed");
    }
    return new Review(
        planned.snapshotId() == newest.snapshotId() ? head : layouts.of(table, planned), head);
  }

  /** The sequence number that outputs take, so that newer equality deletes apply to them. */
  long sequenceNumber() {
    return requireNonNull(planned.snapshot()).sequenceNumber();
  }

  /** The file at the head, if it is the same as when planned and has lost no equality delete. */
  DataFile unchanged(String location) throws Stale {
    DataFile then = planned.dataFile(location).orElseThrow();
    DataFile now = head.dataFile(location).orElse(null);
    if (now == null
        || head.isRepeated(location)
        || !now.dataSequenceNumber().equals(then.dataSequenceNumber())) {
      throw new Stale("a writer removed or added again " + location);
    }
    if (!goneEqualities.equalities(then).isEmpty()) {
      throw new Stale("an equality delete on " + location + " was removed");
    }
    return now;
  }

  /** As {@link #unchanged}, for a file whose row ids were copied into outputs. */
  DataFile input(String location) throws Stale {
    DataFile now = unchanged(location);
    if (!Objects.equals(now.firstRowId(), planned.dataFile(location).orElseThrow().firstRowId())) {
      throw new Stale("the rows of " + location + " were given row ids");
    }
    return now;
  }

  /** Refuses outputs that a newer equality delete would treat otherwise than the inputs. */
  void checkEqualities(List<DataFile> inputs, List<DataFile> outputs, Set<Integer> columns)
      throws Stale {
    DeleteIndex index = head.deletes();
    long sequenceNumber = sequenceNumber();
    for (DeleteFile deletes : newEqualities) {
      boolean alike =
          columns.containsAll(deletes.equalityFieldIds())
              && inputs.stream()
                  .allMatch(file -> index.reaches(deletes, file, file.dataSequenceNumber()))
              && outputs.stream().allMatch(file -> index.reaches(deletes, file, sequenceNumber));
      if (!alike
          && (inputs.stream()
                  .anyMatch(file -> index.applies(deletes, file, file.dataSequenceNumber()))
              || outputs.stream().anyMatch(file -> index.applies(deletes, file, sequenceNumber)))) {
        throw new Stale(
            "the equality delete "
                + deletes.location()
                + " would not apply to the outputs as it does to the inputs");
      }
    }
  }

  /** The positions of the inputs that were deleted since planning, whatever operation did it. */
  Map<String, RoaringBitmap> newPositions(List<DataFile> inputs) throws Stale {
    List<DataFile> changed =
        inputs.stream()
            .filter(
                file ->
                    !FileId.of(head.deletes().positions(file))
                        .equals(FileId.of(planned.deletes().positions(file))))
            .toList();
    Map<String, RoaringBitmap> then =
        PositionDeletes.of(head.table(), changed, planned.deletes()::positions);
    Map<String, RoaringBitmap> now =
        PositionDeletes.of(head.table(), changed, head.deletes()::positions);
    for (Map.Entry<String, RoaringBitmap> file : now.entrySet()) {
      RoaringBitmap applied = requireNonNull(then.get(file.getKey()));
      if (!RoaringBitmap.andNot(applied, file.getValue()).isEmpty()) {
        throw new Stale("deleted rows of " + file.getKey() + " were restored");
      }
      file.getValue().andNot(applied);
    }
    return now;
  }

  /** Whether an equality delete of the head was looked for in the file when that was read. */
  boolean wasApplied(DeleteFile equality, String location) {
    DataFile file = planned.dataFile(location).orElseThrow();
    return known.contains(identity(equality))
        && planned.deletes().applies(equality, file, file.dataSequenceNumber());
  }

  private static Set<List<?>> identities(Layout layout) {
    return layout.deletes().all().stream().map(Review::identity).collect(toSet());
  }

  private static List<DeleteFile> equalitiesNotIn(Set<List<?>> identities, Layout layout) {
    return layout.deletes().all().stream()
        .filter(file -> DeleteIndex.isEquality(file) && !identities.contains(identity(file)))
        .toList();
  }

  private static List<?> identity(DeleteFile file) {
    return List.of(file.location(), file.dataSequenceNumber());
  }
}
