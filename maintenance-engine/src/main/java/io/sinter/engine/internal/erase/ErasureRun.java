package io.sinter.engine.internal.erase;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.api.ErasureReport;
import io.sinter.engine.api.ErasureReport.Kind;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.cleanup.RemoveOrphansJob;
import io.sinter.engine.internal.compaction.CompactionJob;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.ownership.DeletionQueue;
import io.sinter.engine.internal.ownership.StoredRecords;
import io.sinter.engine.internal.plan.MetadataIds;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.RunJournal;
import io.sinter.engine.internal.publish.UncommittedFileCleaner;
import io.sinter.engine.internal.publish.UnpublishedWorkException;
import io.sinter.engine.internal.reachable.ManifestWalker;
import io.sinter.engine.internal.storage.BulkDeletion;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One erasure. Each step decides by the table as it then is, so the next attempt needs no record of
 * this one. A step that fails does not stop the others, and the report says what it has left.
 */
final class ErasureRun {
  private final JobContext context;
  private final RunJournal journal;
  private final Map<Kind, String> obstacles = new EnumMap<>(Kind.class);
  private final Map<String, Long> counts = new LinkedHashMap<>();
  private @Nullable ExposedSnapshots surveyed;

  ErasureRun(JobContext context) {
    this.context = context;
    this.journal = context.runContext().journal();
  }

  Outcome run() {
    FrozenTable first = context.refresh().table();
    OldMetadataFiles.restoreLimit(context.table());
    step(
        () -> CompactionJob.rewrite(context, ErasureJob.rewriteRequest(context)),
        Kind.DATA_FILES,
        Kind.DELETE_FILES);
    if (survey().inHead().oldestDelete() <= first.metadata().lastSequenceNumber()) {
      ErasureJob.rewriteObstacles(ErasureJob.planRewrite(context, context.head()))
          .forEach(obstacles::putIfAbsent);
    }
    if (survey().headListsRemovedFiles()) {
      step(() -> context.publish(new ManifestCleanupProposal(context)), Kind.MANIFESTS);
    }
    step(
        () -> UncommittedFileCleaner.clean(FrozenTable.of(context.table()), journal),
        Kind.UNCOMMITTED_FILES);
    ErasureScope.of(withOwnWorkConfirmed(first), first).ifPresent(this::removeHolders);

    ErasureReport report = HolderSurvey.of(context, survey(), obstacles);
    context.progress().log(report.describe());
    report
        .blockers()
        .forEach(holder -> context.progress().log(holder.label() + ": " + holder.detail()));
    Outcome outcome =
        counts.isEmpty() && !context.hasCommitted()
            ? Outcome.skipped(ReasonCode.NO_WORK, ErasureJob.describeIdle(report))
            : Outcome.success(counts);
    return outcome.withErasure(report);
  }

  private void removeHolders(ErasureScope scope) {
    step(scope.expiry()::finishInterrupted, Kind.SNAPSHOTS);
    ExposedSnapshots exposed = survey();
    step(() -> expire(scope, exposed), Kind.SNAPSHOTS);
    step(() -> cutMetadataLog(scope), Kind.METADATA_FILES);
    if (context.cleanup().queue().suspension().isPresent()) {
      return;
    }
    step(() -> removeRowMaps(scope, exposed), Kind.ROW_MAPS);
    step(() -> hurryQueue(scope), Kind.QUEUED_FILES);
    if (ErasureScope.whyFixedOff(context, RunType.ORPHANS).isEmpty()) {
      step(() -> removeOrphans(scope), Kind.UNREFERENCED_FILES);
    }
    step(() -> addCounts(scope.expiry().deleteDue().counts()), Kind.QUEUED_FILES);
    StoredRecords records = context.cleanup().records();
    count("forgotten-paths", records.countPartitionPaths());
    records.forgetPartitionPaths();
  }

  private void expire(ErasureScope scope, ExposedSnapshots exposed) {
    Set<Long> going = scope.confirmedSnapshots(exposed);
    if (going.isEmpty()) {
      return;
    }
    List<SizedFile> freed = scope.expiry().freedBy(exposed.table(), going);
    Outcome outcome = scope.expiry().expire(going, allowed(scope, freed));
    addCounts(outcome.counts());
    if (outcome.status() == Outcome.Status.FAILED) {
      obstacles.put(Kind.SNAPSHOTS, requireNonNull(outcome.reason()));
    }
  }

  /** The files are queued first, so that a crash cannot leave them unknown. */
  private void cutMetadataLog(ErasureScope scope) {
    FrozenTable head = FrozenTable.reload(context.table());
    // The check for late refs reads the version that an expiry replaced.
    if (context.cleanup().queue().pendingExpiry().isPresent()
        || OldMetadataFiles.exposed(head).isEmpty()) {
      return;
    }
    List<SizedFile> log =
        OldMetadataFiles.log(head).stream().map(file -> new SizedFile(file, 0)).toList();
    context.cleanup().queue().add(allowed(scope, log), scope.deletionTime());
    OldMetadataFiles.cutLog(context.table());
    count("metadata-files", log.size());
  }

  private void removeRowMaps(ErasureScope scope, ExposedSnapshots exposed) {
    for (StoredRecords.Commit commit : scope.commits(exposed)) {
      if (commit.rowMaps().stream().allMatch(map -> isAllowed(scope, map))) {
        context.progress().checkpoint();
        BulkDeletion.delete(context.table().io(), commit.rowMaps()).throwIfFailed();
        context.cleanup().records().expire(commit);
        count("row-maps", commit.rowMaps().size());
      }
    }
  }

  /**
   * Files that an ordinary expiry has queued may be due too late. Spared ones get another check,
   * which also keeps their records from ageing out.
   */
  private void hurryQueue(ErasureScope scope) {
    DeletionQueue queue = context.cleanup().queue();
    ErasureScope.forEachQueued(
        queue, files -> queue.add(allowed(scope, files), scope.deletionTime()));
    // They have had their delay, and would hide among the waiting files for another.
    SparedFiles spared = SparedFiles.of(context);
    spared.present().values().forEach(files -> queue.add(allowed(scope, files), context.now()));
    count("forgotten-paths", spared.countPartitionPaths());
    context.cleanup().records().forgetSpared(spared.gone());
  }

  /** Its refusal is an obstacle only if there are orphans, and no failure of this run. */
  private void removeOrphans(ErasureScope scope) {
    Outcome outcome = new RemoveOrphansJob().run(scope.context());
    addCounts(outcome.counts());
    if (outcome.code() != null && outcome.code() != ReasonCode.NO_WORK) {
      obstacles.put(Kind.UNREFERENCED_FILES, requireNonNull(outcome.reason()));
    }
  }

  /** No preview can name the snapshots and files that this run writes and then removes again. */
  private JobContext withOwnWorkConfirmed(FrozenTable first) {
    PlannedRemovals shown = context.request().confirmed();
    if (shown == null) {
      return context;
    }
    Set<Long> snapshots = new HashSet<>(shown.snapshots());
    List<String> files = new ArrayList<>();
    for (CommitReceipt receipt : journal.committedReceipts()) {
      snapshots.add(receipt.snapshotId());
      files.addAll(receipt.files());
    }
    files.addAll(
        ManifestWalker.metadataFiles(FrozenTable.of(context.table()).metadata(), id -> false));
    files.removeAll(Set.copyOf(ManifestWalker.metadataFiles(first.metadata(), id -> false)));
    PlannedRemovals most =
        new PlannedRemovals(
            snapshots, Map.of(), MetadataIds.NONE, shown.files().plus(files.stream()), null);
    return context.withRequest(context.request().withConfirmed(most));
  }

  private static List<SizedFile> allowed(ErasureScope scope, List<SizedFile> files) {
    return files.stream().filter(file -> isAllowed(scope, file.location())).toList();
  }

  private static boolean isAllowed(ErasureScope scope, String location) {
    PlannedRemovals confirmed = scope.context().request().confirmed();
    return confirmed == null || confirmed.files().contains(location);
  }

  /** Of the table's newest version. */
  private ExposedSnapshots survey() {
    SnapshotFiles head = context.refresh();
    String version = head.table().metadata().metadataFileLocation();
    if (surveyed == null
        || version == null
        || !version.equals(surveyed.table().metadata().metadataFileLocation())) {
      surveyed = new ExposedSnapshots(head, context.fileCache(), context.progress()::checkpoint);
    }
    return surveyed;
  }

  /** {@code left} are the holders that stay if the work fails. */
  private void step(Runnable work, Kind... left) {
    try {
      work.run();
    } catch (CancellationException e) {
      throw e;
    } catch (RuntimeException e) {
      Stream.of(left).forEach(kind -> obstacles.put(kind, Causes.describe(e)));
      journal.pending().forEach(journal::drop);
      if (!(e instanceof UnpublishedWorkException)) {
        context.fail(e);
      }
    }
  }

  private void addCounts(Map<String, Long> more) {
    more.forEach(this::count);
  }

  private void count(String name, long amount) {
    if (amount > 0) {
      counts.merge(name, amount, Long::sum);
    }
  }
}
