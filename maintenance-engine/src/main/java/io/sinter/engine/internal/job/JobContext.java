package io.sinter.engine.internal.job;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.columnar.FileMerger;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.protect.BranchRebaser;
import io.sinter.engine.internal.publish.CatalogRejectionException;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.Publisher;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.publish.SnapshotProposal;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** One run or preview of a job: what it works with, and what it has committed so far. */
public final class JobContext {
  private final Table table;
  private final JobRequest request;
  private final CleanupContext cleanup;
  private final RunContext runContext;
  private final SnapshotFilesCache fileCache;
  private final FileMerger merger;
  private final Map<String, Long> inputBytesByPath = new TreeMap<>();
  private final Map<String, Long> counted = new LinkedHashMap<>();
  private boolean committed;
  private Totals removed = Totals.NONE;
  private Totals added = Totals.NONE;
  private @Nullable Outcome failure;

  JobContext(
      Table table,
      JobRequest request,
      CleanupContext cleanup,
      RunContext runContext,
      SnapshotFilesCache fileCache,
      FileMerger merger) {
    this.table = table;
    this.request = request;
    this.cleanup = cleanup;
    this.runContext = runContext;
    this.fileCache = fileCache;
    this.merger = merger;
  }

  /** For a step that another job does on this run's behalf. It counts its own commits. */
  public JobContext withRequest(JobRequest other) {
    return new JobContext(table, other, cleanup, runContext, fileCache, merger);
  }

  public boolean hasCommitted() {
    return committed;
  }

  public Table table() {
    return table;
  }

  public JobRequest request() {
    return request;
  }

  public CleanupContext cleanup() {
    return cleanup;
  }

  public RunContext runContext() {
    return runContext;
  }

  public SnapshotFilesCache fileCache() {
    return fileCache;
  }

  public FileMerger merger() {
    return merger;
  }

  public RunProgress progress() {
    return runContext.progress();
  }

  public Instant now() {
    return runContext.clock().instant();
  }

  /** The files of the main branch, as the table was last loaded. */
  public SnapshotFiles head() {
    return fileCache.ofHead(FrozenTable.of(table));
  }

  /** Loads the table again, and gives the files of its main branch. */
  public SnapshotFiles refresh() {
    return fileCache.ofHead(FrozenTable.reload(table));
  }

  /** The properties that mark a snapshot as this job's. */
  public Map<String, String> snapshotProperties() {
    return Map.of(SummaryKeys.RUN_TYPE, request.type().toString());
  }

  /** Commits what is still valid of the proposal. The result is empty if nothing of it is. */
  public Optional<CommitReceipt> publish(SnapshotProposal proposal) {
    Optional<CommitReceipt> result =
        Publisher.publish(
            table, fileCache, request.policy(), proposal, new BranchRebaser(fileCache), runContext);
    if (result.isPresent()) {
      CommitReceipt receipt = result.get();
      addCommitted(List.of(receipt));
      String files =
          ": removed %s, added %s"
              .formatted(Units.describe(receipt.removed()), Units.describe(receipt.added()));
      String detail = receipt.removed().equals(Totals.NONE) ? "" : files;
      progress().log("Published snapshot " + receipt.snapshotId() + detail + ".");
    }
    return result;
  }

  /** Counts input bytes whose rewrite was published. */
  public void countRewritten(Map<String, Long> bytesByPath) {
    bytesByPath.forEach((path, bytes) -> inputBytesByPath.merge(path, bytes, Long::sum));
  }

  /** Adds to the run's counts what a commit has done, which stands even if the run then fails. */
  public void count(Map<String, Long> counts) {
    counts.forEach((name, amount) -> counted.merge(name, amount, Long::sum));
  }

  /** Fails the run, which may still go on with its other work. The first failure is its reason. */
  public void fail(Throwable cause) {
    String reason = Causes.describe(cause);
    progress().log(reason);
    if (failure == null) {
      boolean refused = cause instanceof CatalogRejectionException;
      failure = Outcome.failed(refused ? ReasonCode.CATALOG_REFUSED : ReasonCode.ERROR, reason);
    }
  }

  /** Counts commits that have landed. A receipt names all its input files, so none is kept. */
  void addCommitted(List<CommitReceipt> receipts) {
    for (CommitReceipt receipt : receipts) {
      committed = true;
      removed = removed.plus(receipt.removed());
      added = added.plus(receipt.added());
    }
  }

  /** Completes the job's own outcome with the run's failure and commits. */
  Outcome completeOutcome(Outcome ofJob) {
    Outcome outcome = requireNonNullElse(failure, ofJob);
    if (outcome.status() == Outcome.Status.SKIPPED && committed) {
      outcome = Outcome.success(outcome.counts());
    }
    inputBytesByPath.forEach(
        (path, bytes) -> progress().log("Rewrote " + Units.formatSize(bytes) + " (" + path + ")."));
    count(outcome.counts());
    return new Outcome(
        outcome.status(),
        outcome.code(),
        outcome.reason(),
        removed,
        added,
        inputBytesByPath,
        counted,
        ofJob.erasure());
  }
}
