package io.sinter.engine.internal.plan;

import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.files.LocationHash;
import io.sinter.engine.internal.files.SnapshotFiles;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Adds up what runs of several compactions would do on one snapshot, over all their batches. A file
 * or a partition counts only for the first run that would take it.
 */
public final class CompactionBacklog {
  /**
   * One run's share.
   *
   * @param rewritten the data files that it would write anew
   * @param deleteFiles those that it would take out of the table
   * @param converted the data files that it would only read, to convert their equality deletes
   * @param unsupported why it could not work on the table at all
   */
  public record Share(
      long partitions,
      Totals rewritten,
      long deleteFiles,
      Totals converted,
      @Nullable String unsupported) {}

  private final SnapshotFiles head;
  private final Instant now;
  private final Set<String> partitions = new HashSet<>();
  private final LongSet removed = new LongOpenHashSet();
  private final LongSet read = new LongOpenHashSet();

  public CompactionBacklog(SnapshotFiles head, Instant now) {
    this.head = head;
    this.now = now;
  }

  public Share add(JobRequest request, Runnable checkpoint) {
    CompactionPlanner planner = new CompactionPlanner(request);
    int partitionsBefore = partitions.size();
    Totals rewritten = Totals.NONE;
    Totals converted = Totals.NONE;
    long deleteFiles = 0;
    BatchPlan batch = planner.plan(head, now);
    while (batch.plan().hasWork()) {
      checkpoint.run();
      ReplanScope scope = planner.begin(batch);
      batch.plan().partitions().forEach(work -> partitions.add(work.partition()));
      Set<String> leaving = batch.leavingDeletes();
      deleteFiles +=
          batch.files().deletes().all().stream()
              .filter(file -> leaving.contains(file.location()))
              .filter(file -> removed.add(LocationHash.of(FileId.of(file).toString())))
              .count();
      for (FileGroup group : batch.plan().groups()) {
        if (group.rewrites()) {
          rewritten = rewritten.plus(notCounted(batch, group, removed));
          scope.recordRewrite(group.files(), List.of());
        } else {
          converted = converted.plus(notCounted(batch, group, read));
        }
      }
      if (!planner.endBatch()) {
        break;
      }
      batch = planner.plan(head, now);
    }
    return new Share(
        partitions.size() - partitionsBefore,
        rewritten,
        deleteFiles,
        converted,
        batch.plan().code() == ReasonCode.UNSUPPORTED ? batch.plan().summary() : null);
  }

  private Totals notCounted(BatchPlan batch, FileGroup group, LongSet counted) {
    Totals totals = Totals.NONE;
    for (String location : group.files()) {
      long hash = LocationHash.of(location);
      if (!removed.contains(hash) && counted.add(hash)) {
        totals = totals.plus(Totals.of(batch.files().dataFile(location).orElseThrow()));
      }
    }
    return totals;
  }
}
