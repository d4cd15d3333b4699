package io.sinter.engine.cleanup;

import io.sinter.engine.Outcome;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.policy.Values;
import io.sinter.engine.publish.Progress;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.storage.FrozenTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * Removes old snapshots from the metadata, and enters the files that only they needed in the
 * ledger.
 */
final class Expiry {
  private final Table table;
  private final Policy policy;
  private final Custody custody;
  private final Surroundings around;
  private final Progress progress;
  private final Map<String, Long> counts = new LinkedHashMap<>();

  Expiry(Table table, Policy policy, Custody custody, Surroundings around) {
    this.table = table;
    this.policy = policy;
    this.custody = custody;
    this.around = around;
    this.progress = around.progress();
  }

  Preview preview() {
    Protection protection = custody.protection().get();
    FrozenTable head = Reload.of(table);
    return plan(head, protection, Reach.empty(head, progress::checkpoint));
  }

  /** Finishes an expiry that was cut off, whose check for lost refs must precede any deletion. */
  void finishEarlier() {
    if (custody.ledger().intent().isPresent()) {
      Protection protection = custody.protection().get();
      FrozenTable head = Reload.of(table);
      finish(head, null, protection, Reach.empty(head, progress::checkpoint));
    }
  }

  Outcome run() {
    finishEarlier();
    Protection protection = custody.protection().get();
    FrozenTable head = Reload.of(table);

    Reach live = Reach.empty(head, progress::checkpoint);
    Preview plan = plan(head, protection, live).naming(0);
    plan.warnings().forEach(progress::log);
    plan.kept().stream()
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
    if (plan.verdict() != Preview.Verdict.WORK) {
      return counts.isEmpty() || plan.verdict() == Preview.Verdict.REFUSED
          ? Outcomes.without(plan)
          : Outcomes.success(counts);
    }
    Set<Long> planned = Set.copyOf(plan.snapshots());
    TableMetadata base =
        new ExpiryCommit(table, custody.ledger(), around)
            .commit(current -> intent(current, planned, protection));
    finish(Reload.of(table), base, protection, live);
    return counts.isEmpty()
        ? Outcome.skipped("The table changed, and its old snapshots are needed again.")
        : Outcomes.success(counts);
  }

  private Preview plan(FrozenTable head, Protection protection, Reach live) {
    Optional<String> obstacle = Safeguard.obstacle(head);
    if (obstacle.isPresent()) {
      return Preview.nothing(RunType.EXPIRE, obstacle.get());
    }
    TableMetadata metadata = head.metadata();
    Kept kept = Kept.of(metadata, policy, protection.plannedOn(), around.clock().instant());
    if (kept.doubt() != null) {
      return Preview.refused(RunType.EXPIRE, kept.doubt());
    }
    List<Snapshot> expiring = kept.expiring(metadata);
    List<History.Keeper> keepers = History.keepers(head, kept, live);
    List<String> warnings = new ArrayList<>(kept.warnings());
    boolean work = !expiring.isEmpty() || !kept.agedRefs().isEmpty();
    List<SizedFile> files = List.of();
    if (work) {
      Set<Long> ids = Reach.ids(expiring);
      live.add(
          metadata,
          metadata.snapshots().stream()
              .filter(snapshot -> !ids.contains(snapshot.snapshotId()))
              .toList());
      files = freed(metadata, expiring, live, new Safeguard(head, protection, live), warnings);
    }
    return new Preview(
        RunType.EXPIRE,
        work ? Preview.Verdict.WORK : Preview.Verdict.NOTHING,
        work
            ? "Would expire %s of %d, and delete %s."
                .formatted(
                    Values.counted(expiring.size(), "snapshot"),
                    metadata.snapshots().size(),
                    SizedFile.describe(files))
            : "No snapshot is both old enough to expire and free of branches, tags, markers and holds.",
        counts(expiring, files),
        expiring.stream().map(Snapshot::snapshotId).toList(),
        files,
        keepers,
        warnings);
  }

  /** What still holds of the plan at a newer version. It never grows. */
  private Ledger.Intent intent(FrozenTable current, Set<Long> planned, Protection protection) {
    Kept kept =
        Kept.of(
            current.metadata(),
            policy.withHoldsOf(current),
            protection.plannedOn(),
            around.clock().instant());
    if (!Safeguard.mayDelete(current) || kept.doubt() != null) {
      return new Ledger.Intent(Set.of(), Map.of());
    }
    Set<Long> ids = Reach.ids(kept.expiring(current.metadata()));
    ids.retainAll(planned);
    return new Ledger.Intent(ids, kept.agedRefs());
  }

  /** Enters the files of the snapshots that the intent names and that are gone. */
  private void finish(
      FrozenTable head, @Nullable TableMetadata base, Protection protection, Reach live) {
    Ledger ledger = custody.ledger();
    Ledger.Intent intent = ledger.intent().orElse(null);
    if (intent == null) {
      return;
    }
    Set<Long> gone =
        intent.snapshots().stream()
            .filter(id -> head.snapshot(id) == null)
            .collect(Collectors.toSet());
    if (gone.isEmpty()) {
      if (base != null && !intent.refs().isEmpty()) {
        counts.merge("refs", (long) intent.refs().size(), Long::sum);
      }
      // A commit whose outcome is unknown may yet land, so its intent stays.
      if (intent.snapshots().isEmpty()) {
        ledger.intend(null);
      }
      return;
    }
    TableMetadata before = versionBefore(head, gone, base).orElse(null);
    if (before == null) {
      progress.log(
          "Expired "
              + Values.counted(gone.size(), "snapshot")
              + ". The metadata from before that is gone, so their files are left for orphan removal.");
      counts.merge("snapshots", (long) gone.size(), Long::sum);
      ledger.intend(null);
      return;
    }
    checkRefs(before, gone, intent);
    List<Snapshot> expired = gone.stream().map(before::snapshot).filter(Objects::nonNull).toList();
    List<String> warnings = new ArrayList<>();
    live.add(head.metadata());
    List<SizedFile> files =
        freed(before, expired, live, new Safeguard(head, protection, live), warnings);
    if (base == null) {
      warnings.forEach(progress::log);
    }
    ledger.add(files, around.clock().instant().plus(policy.get(Keys.DELETE_DELAY)));
    ledger.intend(null);
    progress.log(
        "Expired %s, which frees %s."
            .formatted(Values.counted(expired.size(), "snapshot"), SizedFile.describe(files)));
    counts(expired, files).forEach((name, count) -> counts.merge(name, count, Long::sum));
  }

  /**
   * A catalog drops a ref that was made at the last moment along with its snapshot, and says
   * nothing.
   */
  private void checkRefs(TableMetadata before, Set<Long> gone, Ledger.Intent intent) {
    List<String> lost =
        before.refs().entrySet().stream()
            .filter(
                ref ->
                    gone.contains(ref.getValue().snapshotId())
                        && !Objects.equals(
                            intent.refs().get(ref.getKey()), ref.getValue().snapshotId()))
            .map(Map.Entry::getKey)
            .sorted()
            .toList();
    if (!lost.isEmpty()) {
      String reason =
          "The ref %s was set while its snapshot expired, and the catalog dropped it. No file was deleted, and %s still has the ref."
              .formatted(String.join(", ", lost), before.metadataFileLocation());
      custody.ledger().hold(reason);
      custody.ledger().intend(null);
      throw new IllegalStateException(
          reason + " Deletes for this table are paused until you resume them.");
    }
  }

  /** The newest version in the metadata log that still has one of the snapshots. */
  private static Optional<TableMetadata> versionBefore(
      FrozenTable head, Set<Long> gone, @Nullable TableMetadata base) {
    List<TableMetadata.MetadataLogEntry> log = head.metadata().previousFiles();
    for (int index = log.size() - 1; index >= 0; index--) {
      String location = log.get(index).file();
      TableMetadata version;
      try {
        version =
            base != null && location.equals(base.metadataFileLocation())
                ? base
                : TableMetadataParser.read(head.io(), location);
      } catch (NotFoundException e) {
        break;
      }
      if (gone.stream().anyMatch(id -> version.snapshot(id) != null)) {
        return Optional.of(version);
      }
    }
    return Optional.empty();
  }

  private static List<SizedFile> freed(
      TableMetadata metadata,
      List<Snapshot> expired,
      Reach live,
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
    return Preview.counts(
        "snapshots", snapshots.size(), "files", files.size(), "bytes", SizedFile.bytes(files));
  }
}
