package io.sinter.engine.internal.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.LocationHash;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.files.StaleEqualityDeletes;
import io.sinter.engine.internal.filter.WhereFilter;
import io.sinter.engine.internal.plan.PartitionSurvey.Candidate;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyException;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.rewrite.RefusedFile;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;

/**
 * Decides what one run of a compaction does, a batch at a time. It reads metadata and changes
 * nothing. The first snapshot that it sees settles the batches, so a run on a busy table ends.
 */
public final class CompactionPlanner {
  /** Among the counts of a plan that is not the last batch: the most files that the others take. */
  public static final String LATER_FILES = "later-files";

  /** How many partitions below {@code min-files} are read, only to say how near they come. */
  private static final int NEAR_MISSES = 3;

  private final JobRequest request;
  private final RunType type;
  private final Policy policy;
  private final Deque<PlanBatch> batches = new ArrayDeque<>();
  private List<Candidate> nearMisses = List.of();
  private boolean surveyed;
  private int inputsLeft;
  private @Nullable ReplanScope scope;

  /** The files that the run's filter selected in the first snapshot. */
  private @Nullable LongSet matching;

  public CompactionPlanner(JobRequest request) {
    this.request = request;
    this.type = request.type();
    this.policy = request.policy();
    this.inputsLeft = policy.find(PolicyKeys.MAX_INPUT_FILES).orElse(Integer.MAX_VALUE);
  }

  /** The first batch that has work, or the reason why none has. */
  public static JobPlan preview(SnapshotFiles head, JobRequest request, Instant now) {
    return new CompactionPlanner(request).plan(head, now).plan();
  }

  /** What is left of the batch that was {@linkplain #begin begun}, or else the next with work. */
  public BatchPlan plan(SnapshotFiles head, Instant now) {
    Optional<JobPlan> obstacle = checkTable(head);
    if (obstacle.isPresent()) {
      return new BatchPlan(obstacle.get(), head, Set.of());
    }
    FilteredFiles filtered = applyFilter(head, now);
    if (filtered.isEmpty()) {
      String reason = "No data file can have a row that matches the filter.";
      return new BatchPlan(JobPlan.noWork(ReasonCode.NO_WORK, reason), head, Set.of());
    }
    UnpublishedWork unpublished = UnpublishedWork.of(head.table());
    BatchPlan planned = new Pass(head, filtered, unpublished.removedFiles(head), now).plan();
    return planned.withPlan(unpublished.holdBack(planned.plan(), request, now));
  }

  /** Keeps further plans to what this one, the batch's first, has taken up. */
  public ReplanScope begin(BatchPlan first) {
    nearMisses = List.of();
    scope = new ReplanScope(first.files(), first.plan(), request, inputsLeft);
    return scope;
  }

  /** Ends the batch that was begun, and tells whether another may have work. */
  public boolean endBatch() {
    inputsLeft = requireNonNull(scope).inputsLeft();
    scope = null;
    batches.remove();
    return !batches.isEmpty() && inputsLeft > 0;
  }

  private FilteredFiles applyFilter(SnapshotFiles head, Instant now) {
    if (matching == null) {
      matching =
          WhereFilter.of(policy, head.table().schema(), now)
              .map(filter -> FilteredFiles.matching(head, filter))
              .orElse(null);
    }
    return matching == null
        ? FilteredFiles.ALL
        : FilteredFiles.of(head, matching, request.finished());
  }

  private Optional<JobPlan> checkTable(SnapshotFiles head) {
    Optional<String> obstacle = UnsupportedFeatures.whyNotRewritable(head.table());
    if (obstacle.isPresent()) {
      return Optional.of(JobPlan.noWork(ReasonCode.UNSUPPORTED, obstacle.get()));
    }
    if (type != RunType.LITE) {
      try {
        policy.validateAgainst(head.table().schema());
      } catch (PolicyException e) {
        return Optional.of(JobPlan.noWork(ReasonCode.UNSUPPORTED, requireNonNull(e.getMessage())));
      }
    }
    return head.manifests().isEmpty()
        ? Optional.of(JobPlan.noWork(ReasonCode.NO_WORK, "The table has no files."))
        : Optional.empty();
  }

  /** The making of one plan, on one snapshot. */
  private final class Pass {
    private final SnapshotFiles head;
    private final FilteredFiles filtered;
    private final Long2ObjectMap<String> removedOnBranches;
    private final UpsertSpecs lagging;
    private final Set<PartitionId> young;
    private final Predicate<PartitionId> wanted;
    private final boolean sorts;
    private final SkippedWork skipped = new SkippedWork();

    Pass(
        SnapshotFiles head,
        FilteredFiles filtered,
        Long2ObjectMap<String> removedOnBranches,
        Instant now) {
      this.head = head;
      this.filtered = filtered;
      this.removedOnBranches = removedOnBranches;
      this.lagging =
          type == RunType.FULL && !policy.get(PolicyKeys.FORCE_REPARTITION)
              ? UpsertSpecs.of(head)
              : UpsertSpecs.NONE;
      Duration minAge = request.manual() ? Duration.ZERO : policy.get(PolicyKeys.minAge(type));
      this.young =
          scope != null || minAge.isZero()
              ? Set.of()
              : RecentWrites.partitionsWrittenSince(head, now.minus(minAge));
      // Later passes have their scope, and follow rows that have moved to other partitions.
      this.wanted = scope == null ? CandidatePartition.filter(policy, head.table()) : any -> true;
      this.sorts = type != RunType.LITE && RowOrder.of(head.table(), policy).isPresent();
    }

    BatchPlan plan() {
      if (scope != null) {
        return planFiles(scope.hashes(head), scope::covers, batches.element(), scope.inputsLeft())
            .orElseGet(() -> noWork(List.of()));
      }
      if (!surveyed) {
        survey();
      }
      for (; !batches.isEmpty(); batches.remove()) {
        if (batches.element().extent() == PlanBatch.Extent.REST && !surveyRest()) {
          continue;
        }
        Optional<BatchPlan> planned = planBatch(batches.element());
        if (planned.isPresent()) {
          return withWarnings(planned.get());
        }
      }
      nearMisses.stream()
          .filter(candidate -> skipped.wouldMention(candidate.gain()))
          .forEach(candidate -> planBatch(pack(List.of(candidate)).get(0)));
      return noWork(notes());
    }

    private void survey() {
      int needed = request.manual() ? 0 : policy.get(PolicyKeys.minFiles(type));
      Predicate<Candidate> mayQualify = one -> one.urgent() || one.gain() >= needed;
      List<Candidate> all = PartitionSurvey.of(head, request, filtered);
      // A candidate is planned with the rest of its batch, as it was when it was listed.
      pack(all.stream().filter(mayQualify).toList()).stream()
          .filter(batch -> batch.partitions().stream().anyMatch(wanted))
          .forEach(batches::add);
      nearMisses = all.stream().filter(mayQualify.negate()).limit(NEAR_MISSES).toList();
      surveyed = true;
    }

    /**
     * Puts what a sliced partition needs now in the place of its rest. False if that is nothing.
     */
    private boolean surveyRest() {
      Set<PartitionId> sliced = batches.element().partitions();
      Optional<PlanBatch> rest =
          PartitionSurvey.of(head, request, filtered).stream()
              .filter(candidate -> sliced.contains(candidate.partition()))
              .findAny()
              .map(candidate -> PlanBatch.rest(candidate, head.batchFiles()));
      rest.ifPresent(
          batch -> {
            batches.remove();
            batches.addFirst(batch);
            if (sorts && type == RunType.FULL && batch.extent() != PlanBatch.Extent.WHOLE) {
              skipped.overLimit(
                  "A partition cannot be sorted, because it has more than the %d files that this heap can take at once. Give Sinter a larger heap."
                      .formatted(head.batchFiles()));
            }
          });
      return rest.isPresent();
    }

    private List<PlanBatch> pack(List<Candidate> candidates) {
      return PlanBatch.pack(candidates, head.batchFiles());
    }

    private Optional<BatchPlan> planBatch(PlanBatch batch) {
      LongSet hashes = new LongOpenHashSet(batch.hashes());
      return planFiles(
          hashes,
          file ->
              batch.partitions().contains(PartitionId.of(file))
                  && (file instanceof DeleteFile
                      || hashes.contains(LocationHash.of(file.location()))),
          batch,
          inputsLeft);
    }

    private Optional<BatchPlan> planFiles(
        LongSet hashes, Predicate<ContentFile<?>> inBatch, PlanBatch batch, int inputs) {
      // The deletes that apply to a refused file cannot leave, so those files are loaded too.
      LongSet selected =
          LocationHash.of(request.refused().all().stream().map(RefusedFile::location).toList());
      selected.addAll(hashes);
      SnapshotFiles files = head.selectHashes(selected);
      PartitionPlanner partitions =
          new PartitionPlanner(files, request, scope, batch.extent(), lagging);
      return new BatchPlanner(files, request, partitions, this::refusedIn, skipped)
          .plan(inBatch.and(this::passesFilter), young, wanted, inputs);
    }

    private boolean passesFilter(ContentFile<?> file) {
      return file instanceof DeleteFile deletes
          ? filtered.mayRemove(head.table(), deletes)
          : filtered.hasDataFile(LocationHash.of(file.location()));
    }

    private Predicate<DataFile> refusedIn(SnapshotFiles files) {
      ActiveRefusals refusals = new ActiveRefusals(files, request.refused());
      return file ->
          (!removedOnBranches.isEmpty()
                  && removedOnBranches.containsKey(LocationHash.of(file.location())))
              || refusals.find(file, type).isPresent();
    }

    private BatchPlan withWarnings(BatchPlan planned) {
      Optional<String> order =
          type == RunType.LITE ? Optional.empty() : RowOrder.whyIgnored(head.table(), policy);
      long later = batches.stream().skip(1).mapToLong(batch -> batch.hashes().size()).sum();
      Stream<String> more =
          later == 0
              ? Stream.empty()
              : Stream.of(
                  "This is one batch, and later ones take up to %s."
                      .formatted(Units.plural(later, "more file")));
      JobPlan plan = later == 0 ? planned.plan() : planned.plan().withCount(LATER_FILES, later);
      for (String warning :
          Stream.of(order.stream(), notes().stream(), more).flatMap(each -> each).toList()) {
        plan = plan.warn(warning);
      }
      return planned.withPlan(plan);
    }

    private BatchPlan noWork(List<String> notes) {
      JobPlan idle =
          CandidatePartition.isGiven(policy)
              ? JobPlan.noWork(ReasonCode.NO_WORK, "That partition is not a candidate now.")
              : skipped.whyNoWork(type, policy, sorts);
      String summary = idle.summary() + notes.stream().map(text -> " " + text).collect(joining());
      JobPlan plan = new JobPlan(idle.code(), summary, idle.counts(), List.of(), List.of());
      return new BatchPlan(plan, head, Set.of());
    }

    private List<String> notes() {
      // The delete check refuses such a delete, so this one bypassed the proxy.
      String advice = "Restart its writer, and look for rows that it should have deleted.";
      return Stream.of(
              StaleEqualityDeletes.findProblem(head)
                  .map(fault -> "The equality delete " + fault + ". " + advice),
              lagging.describe(),
              ActiveRefusals.describe(ActiveRefusals.ofTable(head, request.refused()).all()),
              UnpublishedWork.describe(removedOnBranches.values()))
          .flatMap(Optional::stream)
          .toList();
    }
  }
}
