package io.sinter.engine.job;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.cleanup.Custody;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.layout.Layouts;
import io.sinter.engine.layout.Totals;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.Values;
import io.sinter.engine.publish.CatalogRefusal;
import io.sinter.engine.publish.Progress;
import io.sinter.engine.publish.Proposal;
import io.sinter.engine.publish.Publication;
import io.sinter.engine.publish.Receipt;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.rewrite.Merger;
import io.sinter.engine.storage.Causes;
import io.sinter.engine.storage.FrozenTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** One run or preview of a job: what it works with, and what it has committed so far. */
public final class JobContext {
  private final Table table;
  private final Request request;
  private final Custody custody;
  private final Surroundings around;
  private final Layouts layouts;
  private final Merger merger;
  private final List<Receipt> landed = new ArrayList<>();
  private final Map<String, Long> inputBytesByPath = new TreeMap<>();
  private @Nullable Outcome failure;

  JobContext(
      Table table,
      Request request,
      Custody custody,
      Surroundings around,
      Layouts layouts,
      Merger merger) {
    this.table = table;
    this.request = request;
    this.custody = custody;
    this.around = around;
    this.layouts = layouts;
    this.merger = merger;
  }

  public Table table() {
    return table;
  }

  public Request request() {
    return request;
  }

  public Custody custody() {
    return custody;
  }

  public Surroundings around() {
    return around;
  }

  public Layouts layouts() {
    return layouts;
  }

  public Merger merger() {
    return merger;
  }

  public Progress progress() {
    return around.progress();
  }

  public Instant now() {
    return around.clock().instant();
  }

  /** The files of the main branch, as the table was last loaded. */
  public Layout head() {
    return layouts.ofHead(FrozenTable.of(table));
  }

  /** Loads the table again, and gives the files of its main branch. */
  public Layout refresh() {
    return layouts.ofHead(FrozenTable.reload(table));
  }

  /** The properties that mark a snapshot as this job's. */
  public Map<String, String> snapshotProperties() {
    return Map.of("sinter.run-type", request.type().toString());
  }

  /** Commits what is still valid of the proposal. The result is empty if nothing of it is. */
  public Optional<Receipt> publish(Proposal proposal) {
    Optional<Receipt> result =
        Publication.publish(table, layouts, request.policy(), proposal, around);
    result.ifPresent(
        receipt -> {
          landed.add(receipt);
          String files =
              receipt.removed().equals(Totals.NONE)
                  ? ""
                  : ": removed "
                      + receipt.removed().describe()
                      + ", added "
                      + receipt.added().describe();
          progress().log("Published snapshot " + receipt.snapshotId() + files + ".");
        });
    return result;
  }

  /** Counts input bytes whose rewrite was published. */
  public void countRewritten(Map<String, Long> bytesByPath) {
    bytesByPath.forEach((path, bytes) -> inputBytesByPath.merge(path, bytes, Long::sum));
  }

  /** Fails the run, which may still go on with its other work. The first failure is its reason. */
  public void fail(Throwable cause) {
    String reason = Causes.describe(cause);
    progress().log(reason);
    if (failure == null) {
      boolean refused = cause instanceof CatalogRefusal;
      failure = Outcome.failed(refused ? ReasonCode.CATALOG_REFUSED : ReasonCode.ERROR, reason);
    }
  }

  /** Adds commits of an earlier attempt that turn out to have landed. */
  void addLanded(List<Receipt> receipts) {
    landed.addAll(receipts);
  }

  /** Completes the job's own outcome with the run's failure and commits. */
  Outcome conclude(Outcome ofJob) {
    Outcome outcome = requireNonNullElse(failure, ofJob);
    if (outcome.status() == Outcome.Status.SKIPPED && !landed.isEmpty()) {
      outcome = Outcome.success(outcome.counts());
    }
    inputBytesByPath.forEach(
        (path, bytes) ->
            progress().log("Rewrote " + Values.formatSize(bytes) + " (" + path + ")."));
    return new Outcome(
        outcome.status(),
        outcome.code(),
        outcome.reason(),
        landed.stream().map(Receipt::removed).reduce(Totals.NONE, Totals::plus),
        landed.stream().map(Receipt::added).reduce(Totals.NONE, Totals::plus),
        inputBytesByPath,
        outcome.counts());
  }
}
