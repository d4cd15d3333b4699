package io.sinter.engine.cleanup;

import io.sinter.engine.Outcome;
import io.sinter.engine.api.Preview;
import io.sinter.engine.job.JobContext;
import io.sinter.engine.plan.JobPlan;
import io.sinter.engine.plan.Removals;
import io.sinter.engine.publish.Progress;
import io.sinter.engine.reach.ReachableFiles;
import io.sinter.engine.reach.SizedFile;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.Locations;
import io.sinter.engine.storage.Parallel;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.BulkDeletionFailureException;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.jspecify.annotations.Nullable;

/** The one place where cleanup deletes. It checks each due file of the ledger again first. */
public final class Sweep {
  private static final int PAGE = 10_000;
  private static final String HELD = "No file is deleted now. ";

  /** The files and bytes that were deleted. */
  public record Result(long files, long bytes) {}

  private final Table table;
  private final Custody custody;
  private final Progress progress;
  private final Instant now;
  private final ReachableFiles live;
  private List<SizedFile> page = List.of();
  private long files;
  private long bytes;
  private @Nullable RuntimeException failure;

  /**
   * For a caller that sweeps several tables in step, and asks the catalogs once for all of them. It
   * calls {@link #nextPage} and {@link #delete} in turn, and then {@link #result}.
   */
  public Sweep(Table table, Custody custody, Progress progress, Instant now) {
    this.table = table;
    this.custody = custody;
    this.progress = progress;
    this.now = now;
    this.live = ReachableFiles.empty(FrozenTable.of(table), progress::checkpoint);
  }

  /** Deletes what is due. If it throws, what it could not check or delete stays in the ledger. */
  public static Result run(Table table, Custody custody, Progress progress, Instant now) {
    Sweep sweep = new Sweep(table, custody, progress, now);
    while (sweep.nextPage()) {
      sweep.delete(custody.protection().confirmed());
    }
    return sweep.result();
  }

  /** Ends a job's run by deleting what is due. A confirmed run deletes only its plan's files. */
  static Outcome runAfter(Outcome job, JobContext context) {
    if (job.status() == Outcome.Status.FAILED) {
      return job;
    }
    Removals confirmed = context.request().confirmed();
    Custody custody = context.custody();
    if (confirmed != null) {
      custody =
          new Custody(
              new ConfirmedLedger(custody.ledger(), confirmed.files()), custody.protection());
    }
    Result deleted = run(context.table(), custody, context.progress(), context.now());
    if (deleted.files() == 0) {
      return job;
    }
    Map<String, Long> counts = new LinkedHashMap<>(job.counts());
    counts.putAll(
        JobPlan.counts("deleted-files", deleted.files(), "deleted-bytes", deleted.bytes()));
    return Outcome.success(counts);
  }

  /** Adds to a job's plan what {@link #runAfter} would delete. */
  static JobPlan planAfter(JobPlan job, JobContext context) {
    Custody custody = context.custody();
    if (job.verdict() == Preview.Verdict.REFUSED) {
      return job;
    }
    Optional<String> held = custody.ledger().held();
    if (held.isPresent()) {
      return job.warn(HELD + held.get());
    }
    List<SizedFile> due = custody.ledger().due(context.now(), "", Inventory.MAX_CANDIDATES);
    if (due.isEmpty()) {
      return job;
    }
    Protection protection = custody.protection().get();
    FrozenTable head = FrozenTable.reload(context.table());
    if (Safeguard.obstacle(head).isPresent()) {
      return job;
    }
    LongSet named =
        LongOpenHashSet.toSet(
            job.files().stream().mapToLong(file -> Locations.hash(file.location())));
    ReachableFiles live = ReachableFiles.empty(head, () -> {}).add(head.metadata());
    return job.withDue(
        new Safeguard(head, protection, live)
            .judge(
                due.stream()
                    .filter(file -> !named.contains(Locations.hash(file.location())))
                    .toList())
            .free());
  }

  /**
   * Takes the next due files, and reads the table's own manifests, which can take long.
   *
   * @return false if no more files may be deleted now
   */
  public boolean nextPage() {
    page =
        custody.ledger().due(now, page.isEmpty() ? "" : page.get(page.size() - 1).location(), PAGE);
    if (page.isEmpty() || isHeld()) {
      return false;
    }
    live.add(FrozenTable.reload(table).metadata());
    return true;
  }

  /** How many files it holds in memory. */
  public int weight() {
    return live.size() + page.size();
  }

  /** {@code protection} must have been confirmed since {@link #nextPage} returned. */
  public void delete(Protection protection) {
    // The claims were read before this: a file that stops being claimed is in the table by then.
    FrozenTable head = FrozenTable.reload(table);
    live.add(head.metadata());
    Ledger ledger = custody.ledger();
    Optional<String> obstacle = Safeguard.obstacle(head);
    if (obstacle.isPresent()) {
      ledger.spared(page, obstacle.get());
      progress.log(obstacle.get());
      return;
    }
    Safeguard.Verdict verdict = new Safeguard(head, protection, live).judge(page);
    if (verdict.doubt().isPresent()) {
      throw new IllegalStateException(verdict.doubt().get());
    }
    progress.checkpoint();
    if (!isHeld()) {
      verdict.spared().forEach((reason, spared) -> ledger.spared(spared, reason));
      verdict.warnings().forEach(progress::log);
      deleteFiles(verdict.free());
    }
  }

  /** Throws if some files could not be deleted. */
  public Result result() {
    if (files > 0) {
      progress.log("Deleted " + SizedFile.describe(files, bytes) + ".");
    }
    if (failure != null) {
      throw new IllegalStateException(
          "Cannot delete some files, which stay in the ledger", failure);
    }
    return new Result(files, bytes);
  }

  private boolean isHeld() {
    Optional<String> held = custody.ledger().held();
    held.ifPresent(reason -> progress.log(HELD + reason));
    return held.isPresent();
  }

  private void deleteFiles(List<SizedFile> free) {
    List<SizedFile> gone = free;
    if (!deleteInBulk(free)) {
      // A bulk failure does not say which files it concerns, or why.
      List<Boolean> deleted = Parallel.map(free, this::deleteOne);
      gone = IntStream.range(0, free.size()).filter(deleted::get).mapToObj(free::get).toList();
    }
    custody.ledger().deleted(gone);
    files += gone.size();
    bytes += SizedFile.bytes(gone);
  }

  private boolean deleteInBulk(List<SizedFile> free) {
    if (!(table.io() instanceof SupportsBulkOperations bulk)) {
      return false;
    }
    try {
      bulk.deleteFiles(free.stream().map(SizedFile::location).toList());
      return true;
    } catch (BulkDeletionFailureException e) {
      return false;
    }
  }

  private boolean deleteOne(SizedFile file) {
    try {
      table.io().deleteFile(file.location());
      return true;
    } catch (RuntimeException e) {
      failure = e;
      return false;
    }
  }
}
