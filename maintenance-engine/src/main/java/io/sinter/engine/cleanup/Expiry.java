package io.sinter.engine.cleanup;

import io.sinter.engine.Outcome;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.job.JobContext;
import io.sinter.engine.plan.JobPlan;
import io.sinter.engine.plan.Removals;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.Values;
import io.sinter.engine.publish.Progress;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.reach.ReachableFiles;
import io.sinter.engine.reach.SizedFile;
import io.sinter.engine.storage.Causes;
import io.sinter.engine.storage.FrozenTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * Removes old snapshots from the metadata, and enters the files that only they needed in the
 * ledger.
 */
final class Expiry {
  /**
   * An expiry that has landed, and whose late refs are back.
   *
   * @param before the version that it replaced, unless that is gone
   * @param open the snapshots of an earlier commit whose outcome is unknown, and that may yet land
   */
  private record Landed(Ledger.Intent intent, @Nullable TableMetadata before, Set<Long> open) {}

  private final Table table;
  private final Policy policy;
  private final @Nullable Removals confirmed;
  private final Custody custody;
  private final Surroundings around;
  private final Progress progress;
  private final Map<String, Long> counts = new LinkedHashMap<>();

  Expiry(JobContext context) {
    this.table = context.table();
    this.policy = context.request().policy();
    this.confirmed = context.request().confirmed();
    this.custody = context.custody();
    this.around = context.around();
    this.progress = context.progress();
  }

  JobPlan plan() {
    Protection protection = custody.protection().get();
    FrozenTable head = FrozenTable.reload(table);
    return plan(head, protection, ReachableFiles.empty(head, progress::checkpoint));
  }

  /** Finishes an expiry that was cut off, whose check for lost refs must precede any deletion. */
  void finishEarlier() {
    Landed landed =
        custody.ledger().intent().isPresent()
            ? restoreLateRefs(FrozenTable.reload(table), null)
            : null;
    if (landed != null) {
      Protection protection = custody.protection().get();
      FrozenTable head = FrozenTable.reload(table);
      finish(
          head,
          landed,
          progress::log,
          protection,
          ReachableFiles.empty(head, progress::checkpoint));
    }
  }

  Outcome run() {
    finishEarlier();
    Protection protection = custody.protection().get();
    FrozenTable head = FrozenTable.reload(table);

    ReachableFiles live = ReachableFiles.empty(head, progress::checkpoint);
    JobPlan plan = plan(head, protection, live).limitFiles(0);
    plan.warnings().forEach(progress::log);
    plan.expiring().kept().stream()
        .filter(keeper -> keeper.snapshots() > 0)
        .forEach(
            keeper ->
                progress.log(
                    "The %s %s keeps %s (%s)."
                        .formatted(
                            keeper.kind(),
                            keeper.name(),
                            Values.counted(keeper.snapshots(), "snapshot"),
                            Values.formatSize(keeper.bytes()))));
    if (!plan.hasWork()) {
      return counts.isEmpty() || plan.verdict() == Preview.Verdict.REFUSED
          ? plan.outcome()
          : Outcome.success(counts);
    }
    Ledger.Intent planned = new Ledger.Intent(Set.copyOf(plan.snapshots()), plan.expiring().refs());
    TableMetadata base =
        new ExpiryCommit(table, custody.ledger(), around)
            .commit(current -> intent(current, planned, protection));
    // The commit's own answer shows it even where loads come from a replica.
    Landed landed = restoreLateRefs(FrozenTable.of(table), base);
    if (landed != null) {
      finish(FrozenTable.reload(table), landed, loggedAbove -> {}, protection, live);
    }
    return counts.isEmpty()
        ? Outcome.skipped(
            ReasonCode.CONFLICT, "The table changed, and its old snapshots are needed again.")
        : Outcome.success(counts);
  }

  private JobPlan plan(FrozenTable head, Protection protection, ReachableFiles live) {
    Optional<String> obstacle = Safeguard.obstacle(head);
    if (obstacle.isPresent()) {
      return JobPlan.nothing(ReasonCode.UNSUPPORTED, obstacle.get());
    }
    TableMetadata metadata = head.metadata();
    Kept kept = Kept.of(metadata, policy, protection.plannedOn(), around.clock().instant());
    if (kept.doubt() != null) {
      return JobPlan.refused(kept.doubt());
    }
    List<Snapshot> old = kept.expiring(metadata);
    Ledger.Intent going =
        confirmed == null
            ? new Ledger.Intent(ReachableFiles.ids(old), kept.agedRefs())
            : within(new Ledger.Intent(confirmed.snapshots(), confirmed.refs()), metadata, kept);
    List<Snapshot> expiring =
        old.stream().filter(snapshot -> going.snapshots().contains(snapshot.snapshotId())).toList();
    List<JobPlan.Keeper> keepers = History.keepers(head, kept, live);
    List<String> warnings = new ArrayList<>(kept.warnings());
    List<String> unplanned = unplanned(old.size() - expiring.size(), kept, going);
    warnings.addAll(unplanned);
    boolean work = !expiring.isEmpty() || !going.refs().isEmpty();
    List<SizedFile> files = List.of();
    if (work) {
      Set<Long> ids = ReachableFiles.ids(expiring);
      live.add(
          metadata,
          metadata.snapshots().stream()
              .filter(snapshot -> !ids.contains(snapshot.snapshotId()))
              .toList());
      files = freed(metadata, expiring, live, new Safeguard(head, protection, live), warnings);
    }
    return new JobPlan(
        work ? null : ReasonCode.NO_WORK,
        work
            ? "Would expire %s of %d, and delete %s."
                .formatted(
                    Values.counted(expiring.size(), "snapshot"),
                    metadata.snapshots().size(),
                    SizedFile.describe(files))
            : unplanned.isEmpty()
                ? "No snapshot is both old enough to expire and free of branches, tags, markers and holds."
                : "Nothing that can expire is in the plan. Preview again.",
        counts(expiring, files),
        files,
        warnings,
        JobPlan.Rewrites.NONE,
        new JobPlan.Expiring(
            expiring.stream().map(Snapshot::snapshotId).toList(), going.refs(), keepers),
        null);
  }

  /** Names what could go, and stays because the confirmed plan does not have it. */
  private static List<String> unplanned(int snapshots, Kept kept, Ledger.Intent going) {
    List<String> lines = new ArrayList<>();
    kept.agedRefs().keySet().stream()
        .filter(name -> !going.refs().containsKey(name))
        .forEach(
            name ->
                lines.add(
                    "Leaving the ref " + name + " after all, since the preview did not show it."));
    if (snapshots > 0) {
      lines.add(
          "Leaving "
              + Values.counted(snapshots, "old snapshot")
              + " that the plan does not cover.");
    }
    return lines;
  }

  /** What still holds of the plan at a newer version. It never grows. */
  private Ledger.Intent intent(FrozenTable current, Ledger.Intent planned, Protection protection) {
    Kept kept =
        Kept.of(
            current.metadata(),
            policy.withHoldsOf(current),
            protection.plannedOn(),
            around.clock().instant());
    if (!Safeguard.mayDelete(current) || kept.doubt() != null) {
      return new Ledger.Intent(Set.of(), Map.of());
    }
    return within(planned, current.metadata(), kept);
  }

  /** What may expire and is planned. An aged ref that is not planned stays, with its snapshots. */
  private static Ledger.Intent within(Ledger.Intent planned, TableMetadata metadata, Kept kept) {
    Set<Long> ids = ReachableFiles.ids(kept.expiring(metadata));
    ids.retainAll(planned.snapshots());
    Map<String, Long> refs = new HashMap<>();
    kept.agedRefs()
        .forEach(
            (name, id) -> {
              if (id.equals(planned.refs().get(name))) {
                refs.put(name, id);
              } else if (metadata.ref(name).isTag()) {
                ids.remove(id);
              } else {
                SnapshotUtil.ancestorsOf(id, metadata::snapshot)
                    .forEach(ancestor -> ids.remove(ancestor.snapshotId()));
              }
            });
    return new Ledger.Intent(ids, refs);
  }

  /** Null if the ledger has no intent, or its commit has not landed. */
  private @Nullable Landed restoreLateRefs(FrozenTable head, @Nullable TableMetadata base) {
    Ledger ledger = custody.ledger();
    Ledger.Intent intent = ledger.intent().orElse(null);
    if (intent == null) {
      return null;
    }
    Set<Long> gone = goneSnapshots(intent, head);
    Set<String> goneRefs = goneRefs(intent, head);
    if (gone.isEmpty() && !intent.snapshots().isEmpty()) {
      // A commit whose outcome is unknown may yet land, so its intent stays.
      return null;
    } else if (gone.isEmpty() && goneRefs.isEmpty()) {
      ledger.intend(null);
      return null;
    }
    TableMetadata before =
        MetadataLog.newest(
                head,
                base,
                version ->
                    gone.isEmpty()
                        ? goneRefs.stream().anyMatch(version.refs()::containsKey)
                        : gone.stream().anyMatch(id -> version.snapshot(id) != null))
            .orElse(null);
    if (before != null) {
      Kept kept = Kept.of(before, policy.withHoldsOf(head), Set.of(), around.clock().instant());
      try {
        new LateRefs(table, base, before, kept, around.clock())
            .restore(head, intent)
            .forEach(
                name ->
                    progress.log("Put back the " + name + ", which was set during the expiry."));
      } catch (LateRefs.NotRestoredException e) {
        ledger.hold(Causes.describe(e));
        ledger.intend(null);
        throw new IllegalStateException(
            "Deletes for this table are paused until you resume them", e);
      }
    }
    Set<Long> open = new HashSet<>(intent.snapshots());
    open.removeAll(gone);
    return new Landed(intent, before, open);
  }

  /** Enters the files of the snapshots that the intent names and that are gone. */
  private void finish(
      FrozenTable head,
      Landed landed,
      Consumer<String> warn,
      Protection protection,
      ReachableFiles live) {
    Set<Long> gone = goneSnapshots(landed.intent(), head);
    // What an earlier run began is finished as that run decided, and is no part of a plan.
    Removals plan = confirmed != null && confirmed.snapshots().containsAll(gone) ? confirmed : null;
    TableMetadata before = landed.before();
    Map<String, Long> done = Map.of();
    if (gone.isEmpty()) {
      int refs = goneRefs(landed.intent(), head).size();
      done = refs == 0 ? done : JobPlan.counts("refs", refs);
    } else if (before == null) {
      progress.log(
          "Expired "
              + Values.counted(gone.size(), "snapshot")
              + ". The metadata from before that is gone, so their files are left for orphan removal.");
      done = JobPlan.counts("snapshots", gone.size());
    } else {
      List<Snapshot> expired =
          gone.stream().map(before::snapshot).filter(Objects::nonNull).toList();
      List<String> warnings = new ArrayList<>();
      live.add(head.metadata());
      List<SizedFile> files =
          freed(before, expired, live, new Safeguard(head, protection, live), warnings);
      warnings.forEach(warn);
      if (plan != null) {
        files = ConfirmedLedger.among(files, plan.files(), progress::log);
      }
      custody.ledger().add(files, around.clock().instant().plus(policy.get(Keys.DELETE_DELAY)));
      progress.log(
          "Expired %s, which frees %s."
              .formatted(Values.counted(expired.size(), "snapshot"), SizedFile.describe(files)));
      done = counts(expired, files);
    }
    shortenLog(before);
    custody
        .ledger()
        .intend(landed.open().isEmpty() ? null : new Ledger.Intent(landed.open(), Map.of()));
    if (confirmed == null || plan != null) {
      done.forEach((name, count) -> counts.merge(name, count, Long::sum));
    }
  }

  private void shortenLog(@Nullable TableMetadata before) {
    try {
      MetadataLog.shorten(table, before);
    } catch (RuntimeException e) {
      progress.log(
          "The metadata log keeps all versions until the next expiry: " + Causes.describe(e));
    }
  }

  private static Set<Long> goneSnapshots(Ledger.Intent intent, FrozenTable head) {
    return intent.snapshots().stream()
        .filter(id -> head.snapshot(id) == null)
        .collect(Collectors.toSet());
  }

  private static Set<String> goneRefs(Ledger.Intent intent, FrozenTable head) {
    Set<String> names = new HashSet<>(intent.refs().keySet());
    names.removeAll(head.refs().keySet());
    return names;
  }

  private static List<SizedFile> freed(
      TableMetadata metadata,
      List<Snapshot> expired,
      ReachableFiles live,
      Safeguard safeguard,
      List<String> warnings) {
    List<SizedFile> files = new ArrayList<>();
    try {
      live.beyond(metadata, expired, files::add);
    } catch (NotFoundException e) {
      // Expiry is the only way to be rid of a broken snapshot, so it goes on.
      warnings.add(
          e.getMessage() + ". The files of the expired snapshots are left for orphan removal.");
      return List.of();
    }
    Safeguard.Verdict verdict = safeguard.judge(files);
    warnings.addAll(verdict.warnings());
    return verdict.free();
  }

  private static Map<String, Long> counts(List<Snapshot> snapshots, List<SizedFile> files) {
    return JobPlan.counts(
        "snapshots", snapshots.size(), "files", files.size(), "bytes", SizedFile.bytes(files));
  }
}
