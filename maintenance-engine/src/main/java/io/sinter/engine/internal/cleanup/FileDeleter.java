package io.sinter.engine.internal.cleanup;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.ownership.DeletionProtection;
import io.sinter.engine.internal.ownership.DeletionQueue;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.storage.BulkDeletion;
import io.sinter.engine.internal.storage.DeletionResult;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** The one place where cleanup deletes. It first checks each due file of the queue again. */
public final class FileDeleter {
  private static final int PAGE = 10_000;
  private static final String HELD = "No file is deleted now. ";

  /** The files and bytes that were deleted. */
  public record Result(long files, long bytes) {}

  private final Table table;
  private final CleanupContext cleanup;
  private final RunProgress progress;
  private final Instant now;
  private final ReachableFiles live;
  private String lastSeen = "";
  private List<SizedFile> page = List.of();
  private long files;
  private long bytes;
  private long retainedBytes;
  private @Nullable RuntimeException failure;

  /**
   * For a caller that deletes for several tables in step, and asks the catalogs once for all of
   * them. It calls {@link #nextPage} and {@link #delete} in turn, and then {@link #result}.
   */
  public FileDeleter(Table table, CleanupContext cleanup, RunProgress progress, Instant now) {
    this.table = table;
    this.cleanup = cleanup;
    this.progress = progress;
    this.now = now;
    this.live = ReachableFiles.empty(FrozenTable.of(table), progress::checkpoint);
  }

  /**
   * Deletes what is due. If it throws, what it could not check or delete stays in the deletion
   * queue.
   */
  public static Result deleteDue(
      Table table, CleanupContext cleanup, RunProgress progress, Instant now) {
    return new FileDeleter(table, cleanup, progress, now).run(location -> true);
  }

  private Result run(Predicate<String> allowed) {
    while (nextPage(allowed)) {
      delete(cleanup.protection().forDeleting());
    }
    return result();
  }

  /** Ends a job's run by deleting what is due. A confirmed run deletes only its plan's files. */
  static Outcome deleteAfterJob(Outcome job, JobContext context) {
    if (job.status() == Outcome.Status.FAILED) {
      return job;
    }
    PlannedRemovals confirmed = context.request().confirmed();
    Result deleted =
        new FileDeleter(context.table(), context.cleanup(), context.progress(), context.now())
            .run(location -> confirmed == null || confirmed.files().contains(location));
    if (deleted.files() == 0) {
      return job;
    }
    Map<String, Long> counts = new LinkedHashMap<>(job.counts());
    counts.putAll(
        JobPlan.counts("deleted-files", deleted.files(), "deleted-bytes", deleted.bytes()));
    return Outcome.success(counts);
  }

  /** Adds to a job's plan what {@link #deleteAfterJob} would delete. */
  static JobPlan addToPlan(JobPlan job, JobContext context) {
    return addToPlan(job, List.of(), context);
  }

  /** {@code hastened} are waiting files that the job would make due sooner. */
  static JobPlan addToPlan(JobPlan job, List<SizedFile> hastened, JobContext context) {
    CleanupContext cleanup = context.cleanup();
    if (job.verdict() == Preview.Verdict.REFUSED) {
      return job;
    }
    Optional<String> held = cleanup.queue().suspension();
    if (held.isPresent()) {
      return job.withDue(hastened).warn(HELD + held.get());
    }
    List<SizedFile> due = cleanup.queue().due(context.now(), "", OrphanScan.MAX_CANDIDATES);
    if (due.isEmpty()) {
      return job.withDue(hastened);
    }
    DeletionProtection protection = cleanup.protection().forPlanning();
    FrozenTable head = FrozenTable.reload(context.table());
    if (DeletionCheck.whyNoDeletion(head).isPresent()) {
      return job;
    }
    LongSet named =
        LongOpenHashSet.toSet(
            job.files().stream().mapToLong(file -> Locations.hash(file.location())));
    ReachableFiles live = ReachableFiles.empty(head, () -> {}).add(head.metadata());
    List<SizedFile> others =
        due.stream().filter(file -> !named.contains(Locations.hash(file.location()))).toList();
    List<SizedFile> free = new DeletionCheck(head, protection, live).check(others).free();
    return job.withDue(Stream.concat(free.stream(), hastened.stream()).toList());
  }

  /**
   * Takes the next due files, and reads the table's own manifests, which can take long.
   *
   * @return false if no more files may be deleted now
   */
  public boolean nextPage() {
    return nextPage(location -> true);
  }

  /** The due files that are not allowed stay in the queue. */
  private boolean nextPage(Predicate<String> allowed) {
    List<SizedFile> due;
    do {
      due = cleanup.queue().due(now, lastSeen, PAGE);
      lastSeen = due.isEmpty() ? "" : due.get(due.size() - 1).location();
      page = due.stream().filter(file -> allowed.test(file.location())).toList();
    } while (page.isEmpty() && !due.isEmpty());
    if (page.isEmpty() || isSuspended()) {
      return false;
    }
    live.add(FrozenTable.reload(table).metadata());
    return true;
  }

  /** How many files it holds in memory. */
  public int filesInMemory() {
    return live.size() + page.size();
  }

  /** {@code protection} must have been confirmed since {@link #nextPage} returned. */
  public void delete(DeletionProtection protection) {
    // The claims were read before this: a file that stops being claimed is in the table by then.
    FrozenTable head = FrozenTable.reload(table);
    live.add(head.metadata());
    DeletionQueue queue = cleanup.queue();
    Optional<String> obstacle = DeletionCheck.whyNoDeletion(head);
    if (obstacle.isPresent()) {
      queue.markSpared(page, obstacle.get());
      progress.log(obstacle.get());
      return;
    }
    DeletionCheck.Verdict verdict = new DeletionCheck(head, protection, live).check(page);
    if (verdict.problem().isPresent()) {
      throw new IllegalStateException(verdict.problem().get());
    }
    progress.checkpoint();
    if (!isSuspended()) {
      verdict.spared().forEach((reason, spared) -> queue.markSpared(spared, reason));
      verdict.warnings().forEach(progress::log);
      deleteFiles(verdict.free());
    }
  }

  /** Throws if some files could not be deleted. */
  public Result result() {
    if (files > 0) {
      progress.log("Deleted " + Units.describe(files, bytes) + ".");
    }
    if (retainedBytes > 0) {
      progress.log(
          "Storage keeps %s of them until its own rules remove them, so they do not count as freed."
              .formatted(Units.formatSize(retainedBytes)));
    }
    if (failure != null) {
      throw new IllegalStateException(
          "Cannot delete some files, which stay in the deletion queue", failure);
    }
    return new Result(files, bytes);
  }

  private boolean isSuspended() {
    Optional<String> held = cleanup.queue().suspension();
    held.ifPresent(reason -> progress.log(HELD + reason));
    return held.isPresent();
  }

  private void deleteFiles(List<SizedFile> free) {
    DeletionResult result =
        BulkDeletion.delete(table.io(), free.stream().map(SizedFile::location).toList());
    result.failed().values().stream().findAny().ifPresent(cause -> failure = cause);
    List<SizedFile> gone =
        free.stream().filter(file -> !result.failed().containsKey(file.location())).toList();
    cleanup.queue().markDeleted(gone, result.retained());
    files += gone.size();
    bytes += Units.totalBytes(gone);
    retainedBytes +=
        Units.totalBytes(
            gone.stream().filter(file -> result.retained().contains(file.location())).toList());
  }
}
