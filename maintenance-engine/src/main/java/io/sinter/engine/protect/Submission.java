package io.sinter.engine.protect;

import io.sinter.engine.layout.Layout;
import io.sinter.engine.layout.Layouts;
import io.sinter.engine.storage.FrozenTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** Reads the snapshots of a client's commit against one version of the table. */
final class Submission {
  /**
   * One of the snapshots.
   *
   * @param base the files of its parent; null if the commit builds on a snapshot that has expired
   */
  record Step(NewSnapshot snapshot, @Nullable Layout base, Change change) {}

  private final FrozenTable table;
  private final Layouts layouts;
  private final ClientFiles files;
  private final List<Step> steps = new ArrayList<>();

  private Submission(Commit commit, FrozenTable stored, Layouts layouts) {
    this.table = commit.applyStructure(stored);
    this.layouts = layouts;
    this.files = new ClientFiles(stored);
  }

  static Submission read(Commit commit, FrozenTable stored, Layouts layouts) {
    Submission submission = new Submission(commit, stored, layouts);
    Map<Long, Snapshot> earlier = new HashMap<>();
    for (NewSnapshot snapshot : commit.snapshots()) {
      Snapshot parsed = snapshot.parse();
      Long parentId = snapshot.parentId();
      Step step =
          submission.add(
              snapshot,
              parsed,
              parentId == null ? null : earlier.getOrDefault(parentId, stored.snapshot(parentId)));
      // With no parent to compare it to, the manifests that it kept were not admitted, and may be
      // gone.
      if (step.base() != null) {
        earlier.put(snapshot.id(), parsed);
      }
    }
    return submission;
  }

  /** The table, with the schemas and specs that the commit brings. */
  FrozenTable table() {
    return table;
  }

  List<Step> steps() {
    return steps;
  }

  /** To be called before any position deletes are read for more than the files that they name. */
  void admitPositions() {
    steps.forEach(
        step -> step.change().addedPositions().forEach(file -> files.admit(file.location())));
  }

  private Step add(NewSnapshot snapshot, Snapshot parsed, @Nullable Snapshot parent) {
    Step step =
        parent == null && snapshot.parentId() != null
            ? new Step(snapshot, null, Change.additionsOf(table, parsed, files))
            : new Step(
                snapshot, layouts.of(table, parent), Change.between(table, parent, parsed, files));
    steps.add(step);
    return step;
  }
}
