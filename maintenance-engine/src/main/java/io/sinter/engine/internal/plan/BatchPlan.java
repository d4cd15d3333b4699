package io.sinter.engine.internal.plan;

import io.sinter.engine.internal.files.SnapshotFiles;
import java.util.Set;

/**
 * The plan for one batch of a compaction.
 *
 * @param files a selection with all files of the plan's groups
 * @param leavingDeletes the locations of the delete files that the plan means to remove
 */
public record BatchPlan(JobPlan plan, SnapshotFiles files, Set<String> leavingDeletes) {
  BatchPlan withPlan(JobPlan other) {
    return new BatchPlan(other, files, leavingDeletes);
  }
}
