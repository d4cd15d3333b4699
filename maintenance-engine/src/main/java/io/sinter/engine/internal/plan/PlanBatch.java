package io.sinter.engine.internal.plan;

import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.plan.PartitionSurvey.Candidate;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * As much of a table as a run loads, plans and publishes at a time.
 *
 * @param hashes of its data and delete files
 */
record PlanBatch(Extent extent, Set<PartitionId> partitions, LongList hashes) {
  /** How much of its partitions a batch has. */
  enum Extent {
    /** All that the run may work on. */
    WHOLE,
    /** Some files of a partition that has too many. Its equality deletes wait for the rest. */
    SLICE,
    /** What is left of such a partition after its slices, which is known only then. */
    REST,
    /** The delete files of a rest that still has too many data files. */
    DELETES
  }

  /** Batches of up to {@code limit} files, in the order of the candidates. */
  static List<PlanBatch> pack(List<Candidate> candidates, int limit) {
    List<PlanBatch> batches = new ArrayList<>();
    PlanBatch open = null;
    long filled = 0;
    for (Candidate candidate : candidates) {
      if (candidate.size() > limit) {
        batches.addAll(slices(candidate, limit));
        batches.add(new PlanBatch(Extent.REST, Set.of(candidate.partition()), LongList.of()));
        continue;
      }
      long weight = (long) candidate.size() + candidate.reach();
      if (open == null || filled + weight > limit) {
        open = new PlanBatch(Extent.WHOLE, new HashSet<>(), new LongArrayList());
        batches.add(open);
        filled = 0;
      }
      open.partitions.add(candidate.partition());
      open.hashes.addAll(candidate.data());
      open.hashes.addAll(candidate.deletes());
      filled += weight;
    }
    return batches;
  }

  /** The last batch of a partition that was sliced, given what it needs now. */
  static PlanBatch rest(Candidate candidate, int limit) {
    LongList deletes = candidate.deletes();
    return candidate.size() <= limit
        ? pack(List.of(candidate), limit).get(0)
        : new PlanBatch(
            Extent.DELETES,
            Set.of(candidate.partition()),
            deletes.subList(0, Math.min(limit, deletes.size())));
  }

  /** The deletes of a slice's data files come with them, so it has half as many of those. */
  private static List<PlanBatch> slices(Candidate candidate, int limit) {
    int most = Math.max(2, candidate.deletes().size() > limit / 8 ? limit / 2 : limit);
    List<PlanBatch> slices = new ArrayList<>();
    for (LongList files : List.of(candidate.data(), candidate.deletes())) {
      long count = (files.size() + most - 1L) / most;
      for (long slice = 0; slice < count; slice++) {
        slices.add(
            new PlanBatch(
                Extent.SLICE,
                Set.of(candidate.partition()),
                files.subList(
                    (int) (files.size() * slice / count),
                    (int) (files.size() * (slice + 1) / count))));
      }
    }
    return slices;
  }
}
