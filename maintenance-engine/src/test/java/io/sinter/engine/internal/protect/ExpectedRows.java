package io.sinter.engine.internal.protect;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;

/** The rows that each branch should hold, from the commits that the catalog has accepted. */
final class ExpectedRows {
  /** No two versions of a row have the same stamp. */
  record Version(long id, String stamp) {
    /** Whether rows with this id are past their retention. */
    static boolean isOld(long id) {
      return id % 7 == 0;
    }

    static Version of(Row row) {
      return new Version(row.id(), (String) row.get("text"));
    }
  }

  private final Map<String, Set<Version>> branches =
      new HashMap<>(Map.of(SnapshotRef.MAIN_BRANCH, Set.of()));
  private final Map<Long, Set<Version>> atSnapshot = new HashMap<>();
  private final Map<Long, Long> parents = new HashMap<>();
  private final Map<Version, Long> rowIds = new HashMap<>();
  private final Map<String, Long> verified = new HashMap<>();

  void change(String branch, Predicate<Version> removed, Collection<Version> added) {
    Set<Version> rows = new HashSet<>(branches.get(branch));
    rows.removeIf(removed);
    rows.addAll(added);
    branches.put(branch, rows);
    verified.remove(branch);
  }

  void reset(String branch, long snapshotId) {
    branches.put(branch, atSnapshot.get(snapshotId));
    verified.remove(branch);
  }

  /** The rows that a branch has not published yet are numbered anew when it is moved. */
  void forgetUnpublishedRowIds() {
    rowIds.keySet().retainAll(branches.get(SnapshotRef.MAIN_BRANCH));
  }

  boolean knows(long snapshotId) {
    return atSnapshot.containsKey(snapshotId);
  }

  /** It remembers parents that the table has expired. */
  boolean descends(long snapshotId, long ancestor) {
    return Stream.iterate(snapshotId, Objects::nonNull, parents::get)
        .anyMatch(id -> id == ancestor);
  }

  /** Notes the snapshots of a commit that was just accepted and applied. */
  void observe(Table table) {
    table
        .snapshots()
        .forEach(snapshot -> parents.putIfAbsent(snapshot.snapshotId(), snapshot.parentId()));
    branches.forEach(
        (branch, rows) -> {
          assertThat(table.snapshot(branch)).as("the head of " + branch).isNotNull();
          atSnapshot.putIfAbsent(table.snapshot(branch).snapshotId(), rows);
        });
  }

  /** The readable view must have the rows that main had at its source, and no equality deletes. */
  private void verifyView(Table table, boolean always) {
    Snapshot view = table.snapshot("sinter_readable");
    if (view != null
        && (!Objects.equals(verified.put("view", view.snapshotId()), view.snapshotId())
            || always)) {
      assertThat(Rows.located(table, view.snapshotId()).stream().map(Version::of))
          .as("the rows of the readable view %s", view.summary())
          .containsExactlyInAnyOrderElementsOf(atSnapshot.get(SimulatedView.sourceOf(view)));
      assertThat(SimulatedView.equalityDeletesIn(table, view))
          .as("equality deletes in the readable view")
          .isEmpty();
    }
  }

  /** Reads the branches that have moved, or all of them. */
  void verify(Table table, boolean all) {
    verifyView(table, all);
    branches.forEach(
        (branch, expected) -> {
          long head = table.snapshot(branch).snapshotId();
          if (all || !Objects.equals(verified.put(branch, head), head)) {
            List<Row> rows = Rows.located(table, head);
            assertThat(rows.stream().map(Version::of))
                .as("the rows of %s after %s", branch, table.snapshot(head).summary())
                .containsExactlyInAnyOrderElementsOf(expected);
            if (TableUtil.supportsRowLineage(table)) {
              assertThat(
                      rows.stream()
                          .collect(
                              Collectors.groupingBy(
                                  Row::rowId, Collectors.mapping(Version::of, Collectors.toList())))
                          .values()
                          .stream()
                          .filter(same -> same.size() > 1))
                  .as("rows that share a row id")
                  .isEmpty();
              rows.forEach(
                  row ->
                      assertThat(rowIds.computeIfAbsent(Version.of(row), version -> row.rowId()))
                          .as("the row id of %s", Version.of(row))
                          .isEqualTo(row.rowId()));
            }
          }
        });
  }
}
