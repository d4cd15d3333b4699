package io.sinter.engine.internal.erase;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.api.ErasureReport;
import io.sinter.engine.api.ErasureReport.Holder;
import io.sinter.engine.api.ErasureReport.Kind;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.cleanup.SelectiveExpiry;
import io.sinter.engine.internal.cleanup.SelectiveExpiry.Keeper;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.readable.ReadableView;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what still holds deleted rows. It changes nothing. */
final class HolderSurvey {
  private final JobContext context;
  private final ExposedSnapshots exposed;
  private final FrozenTable table;
  private final Holders holders;

  private HolderSurvey(JobContext context, ExposedSnapshots exposed, Map<Kind, String> obstacles) {
    this.context = context;
    this.exposed = exposed;
    this.table = exposed.table();
    this.holders = new Holders(context, obstacles);
  }

  /** {@code obstacles} say why an erasure cannot remove the holders of some kinds. */
  static ErasureReport of(
      JobContext context, ExposedSnapshots exposed, Map<Kind, String> obstacles) {
    return new HolderSurvey(context, exposed, obstacles).survey();
  }

  private ErasureReport survey() {
    context
        .cleanup()
        .queue()
        .suspension()
        .ifPresent(
            why ->
                Stream.of(Kind.QUEUED_FILES, Kind.ROW_MAPS)
                    .forEach(kind -> holders.block(kind, why)));
    new SelectiveExpiry(context)
        .problem(table)
        .ifPresent(why -> holders.block(Kind.SNAPSHOTS, why));
    ErasureScope.whyFixedOff(context, RunType.EXPIRE)
        .ifPresent(why -> holders.block(Kind.SNAPSHOTS, why));
    ErasureScope.whyFixedOff(context, RunType.ORPHANS)
        .ifPresent(why -> holders.block(Kind.UNREFERENCED_FILES, why));
    addLiveFiles();
    addSnapshots();
    addMetadata();
    LeftoverSurvey leftovers = new LeftoverSurvey(context, exposed, holders);
    leftovers.addOwnFiles();
    Optional<String> impossible = SelectiveExpiry.whyImpossible(table);
    if (impossible.isPresent()) {
      holders.add(new Holder(Kind.CATALOG, null, 0, 0, null, true, impossible.get()));
    } else {
      leftovers.addUnneededFiles();
    }
    leftovers.addOldVersions();
    return holders.report(table.currentSnapshot());
  }

  private void addLiveFiles() {
    FilesWithDeletes live = exposed.inHead();
    if (!live.deleteFiles().isEmpty()) {
      Instant since = exposed.timeOf(live.oldestDelete());
      holders.addFiles(
          Kind.DATA_FILES,
          live.dataFiles(),
          since,
          "Deletes apply to these files of the current snapshot. An erasure rewrites them.");
      holders.addFiles(
          Kind.DELETE_FILES,
          live.deleteFiles(),
          since,
          "They can hold the keys or values of deleted rows. An erasure drops them.");
    }
  }

  private void addSnapshots() {
    Instant oldest = oldest(exposed.all().keySet());
    holders.add(
        Kind.SNAPSHOTS,
        exposed.all().size(),
        exposed.dataBytes(),
        oldest,
        "Their files or manifests may have rows that main no longer has." + Holders.BY_DEADLINE);
    holders.add(
        Kind.MANIFESTS,
        exposed.manifestBytes().size(),
        exposed.manifestBytes().stream().mapToLong(Long::longValue).sum(),
        oldest,
        "They have the bounds and partition values of such files, and go with those snapshots.");
    for (Keeper keeper : ErasureScope.keepers(context, exposed)) {
      List<Long> held = keeper.snapshots().stream().filter(exposed.all()::containsKey).toList();
      if (!held.isEmpty()) {
        holders.add(ofKeeper(keeper, held.size(), requireNonNull(oldest(held))));
      }
    }
  }

  private Holder ofKeeper(Keeper keeper, int snapshots, Instant since) {
    Kind kind =
        keeper.kind() == Kind.TAG && ReadableView.REF.equals(keeper.name())
            ? Kind.READABLE_VIEW
            : keeper.kind();
    String detail =
        switch (kind) {
          case TAG ->
              "Sinter removes no tag for an erasure. Drop it, or move it to a newer snapshot.";
          case BRANCH ->
              "Sinter erases only on main. Drop the branch, or create it again from main.";
          case HOLD ->
              "Sinter removes no hold. Advance or unset sinter.hold.%s.".formatted(keeper.name());
          case STAGED_SNAPSHOT -> "It may be unpublished work. Publish or expire it.";
          case MARKER ->
              "This writer needs the history back to its last commit. Let it commit, or lower expire.marker-limit.";
          case READABLE_VIEW -> "The view moves on with its next update.";
          default ->
              "The catalog's fixed-policy, or the retention settings of the branch main, keep these snapshots. Shorten that history.";
        };
    boolean endsByItself =
        Set.of(Kind.MARKER, Kind.READABLE_VIEW, Kind.REQUIRED_HISTORY).contains(kind);
    return new Holder(
        kind, keeper.name(), snapshots, 0, since, !endsByItself || holders.isLate(since), detail);
  }

  private void addMetadata() {
    holders.add(
        Kind.METADATA_FILES,
        OldMetadataFiles.exposed(table).size(),
        0,
        null,
        "They have the partition values in the summaries of expired snapshots."
            + Holders.BY_DEADLINE);
    OutdatedStatistics statistics = new OutdatedStatistics(context, exposed);
    statistics
        .since()
        .ifPresent(
            since ->
                holders.add(
                    new Holder(
                        Kind.STATISTICS_FILES,
                        null,
                        statistics.files().size(),
                        Units.totalBytes(List.copyOf(statistics.files())),
                        since,
                        holders.isLate(since),
                        "They have hashes of an older snapshot's values, or the values of partitions that are gone. Run the statistics job, and expire the earlier snapshots that have them.")));
  }

  private @Nullable Instant oldest(Collection<Long> snapshots) {
    return snapshots.stream().map(exposed.all()::get).min(Comparator.naturalOrder()).orElse(null);
  }
}
