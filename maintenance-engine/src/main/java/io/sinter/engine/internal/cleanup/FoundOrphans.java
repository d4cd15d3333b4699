package io.sinter.engine.internal.cleanup;

import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.ownership.DeletionQueue;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.storage.Locations;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Tells the orphans that are new from those that wait in the deletion queue already.
 *
 * @param plan names and counts only the new ones
 * @param hastened those that wait for longer than the run's delay, which it makes due sooner
 */
record FoundOrphans(JobPlan plan, List<SizedFile> hastened) {
  private static final Instant EVER = Instant.ofEpochMilli(Long.MAX_VALUE);
  private static final int PAGE = 10_000;

  /** {@code all} has every orphan, and {@code due} is when the run's files would be due. */
  static FoundOrphans of(JobPlan all, DeletionQueue queue, Instant due) {
    LongSet waiting = all.files().isEmpty() ? LongSet.of() : waiting(queue);
    List<SizedFile> known = all.files().stream().filter(file -> isIn(waiting, file)).toList();
    if (known.isEmpty()) {
      return new FoundOrphans(all, List.of());
    }
    List<SizedFile> fresh = all.files().stream().filter(file -> !isIn(waiting, file)).toList();
    String summary =
        "%s Not counted: %s in the deletion queue already."
            .formatted(
                fresh.isEmpty() ? "There is no new orphan." : describe(fresh),
                Units.describe(known));
    JobPlan plan =
        new JobPlan(
            fresh.isEmpty() ? ReasonCode.NO_WORK : null,
            summary,
            counts(fresh),
            fresh,
            all.warnings());
    if (!all.hasWork()) {
      return new FoundOrphans(plan.refuse(all.summary()), List.of());
    }
    LongSet inTime = dueBy(queue, due);
    return new FoundOrphans(plan, known.stream().filter(file -> !isIn(inTime, file)).toList());
  }

  static String describe(List<SizedFile> files) {
    return "Would delete " + Units.describe(files) + " that nothing references.";
  }

  static Map<String, Long> counts(List<SizedFile> files) {
    return JobPlan.counts("files", files.size(), "bytes", Units.totalBytes(files));
  }

  /** The hashes of the canonical locations of all files in the queue. */
  static LongSet waiting(DeletionQueue queue) {
    return dueBy(queue, EVER);
  }

  private static LongSet dueBy(DeletionQueue queue, Instant time) {
    LongSet hashes = new LongOpenHashSet();
    for (List<SizedFile> page = queue.due(time, "", PAGE);
        !page.isEmpty();
        page = queue.due(time, page.get(page.size() - 1).location(), PAGE)) {
      page.forEach(file -> hashes.add(hash(file)));
    }
    return hashes;
  }

  private static boolean isIn(LongSet hashes, SizedFile file) {
    return hashes.contains(hash(file));
  }

  private static long hash(SizedFile file) {
    return Locations.hash(Locations.canonical(file.location()));
  }
}
