package io.sinter.engine.internal.cleanup;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** A table's snapshots, the newest first, and what retains them. */
public record SnapshotHistory(
    List<Entry> snapshots, List<JobPlan.PinUsage> kept, List<String> warnings) {
  /**
   * One snapshot.
   *
   * @param run the id of Sinter's run that made it, going by its receipt
   * @param keptBy the tags, markers and holds that keep it whatever its age
   * @param expirable whether an expiry would remove it now
   */
  public record Entry(
      long snapshotId,
      @Nullable Long parentId,
      Instant time,
      @Nullable String operation,
      List<String> refs,
      @Nullable String run,
      List<String> keptBy,
      boolean expirable,
      Map<String, String> summary) {}

  public static SnapshotHistory of(
      FrozenTable table,
      Policy policy,
      Set<Long> plannedOn,
      Map<Long, String> runsBySnapshot,
      Instant now) {
    TableMetadata metadata = table.metadata();
    RetainedSnapshots retained =
        RetainedSnapshots.of(metadata, policy, plannedOn, now).afterCopies();
    Set<Long> expiring =
        table.isGcEnabled() ? ReachableFiles.ids(retained.expiring(metadata)) : Set.of();
    Map<Long, List<String>> refs = new HashMap<>();
    new TreeMap<>(metadata.refs())
        .forEach(
            (name, ref) ->
                refs.computeIfAbsent(ref.snapshotId(), id -> new ArrayList<>()).add(name));
    List<Entry> entries = new ArrayList<>();
    for (Snapshot snapshot : metadata.snapshots()) {
      long id = snapshot.snapshotId();
      entries.add(
          new Entry(
              id,
              snapshot.parentId(),
              Instant.ofEpochMilli(snapshot.timestampMillis()),
              snapshot.operation(),
              refs.getOrDefault(id, List.of()),
              runsBySnapshot.get(id),
              retained.pins().stream()
                  .filter(pin -> pin.snapshots().contains(id))
                  .map(pin -> pin.label() + " " + pin.name())
                  .toList(),
              expiring.contains(id),
              requireNonNullElse(snapshot.summary(), Map.of())));
    }
    entries.sort(Comparator.comparing(Entry::time));
    Collections.reverse(entries);
    List<String> warnings = new ArrayList<>(retained.warnings());
    Optional.ofNullable(retained.problem()).ifPresent(warnings::add);
    return new SnapshotHistory(
        entries, measurePins(table, retained, ReachableFiles.empty(table, () -> {})), warnings);
  }

  /** Measures each pin. It adds to {@code reachable} only snapshots that are kept by age. */
  static List<JobPlan.PinUsage> measurePins(
      FrozenTable table, RetainedSnapshots retained, ReachableFiles reachable) {
    TableMetadata metadata = table.metadata();
    List<Snapshot> byAge = retained.byAge().stream().map(metadata::snapshot).toList();
    List<JobPlan.PinUsage> keepers = new ArrayList<>();
    for (RetainedSnapshots.Pin pin : retained.pins()) {
      List<Snapshot> further =
          pin.snapshots().stream()
              .filter(id -> !retained.byAge().contains(id))
              .map(metadata::snapshot)
              .toList();
      LongAdder bytes = new LongAdder();
      if (!further.isEmpty()) {
        reachable
            .add(metadata, byAge)
            .forEachAdditional(metadata, further, file -> bytes.add(Math.max(0, file.bytes())));
      }
      keepers.add(new JobPlan.PinUsage(pin.label(), pin.name(), further.size(), bytes.sum()));
    }
    return keepers;
  }
}
