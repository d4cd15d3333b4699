package io.sinter.engine.cleanup;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.plan.JobPlan;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.reach.ReachableFiles;
import io.sinter.engine.storage.FrozenTable;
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

/** A table's snapshots, the newest first, and what keeps them. */
public record History(List<Entry> snapshots, List<JobPlan.Keeper> kept, List<String> warnings) {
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

  public static History of(
      FrozenTable table,
      Policy policy,
      Set<Long> plannedOn,
      Map<Long, String> runsBySnapshot,
      Instant now) {
    TableMetadata metadata = table.metadata();
    Kept kept = Kept.of(metadata, policy, plannedOn, now);
    Set<Long> expiring =
        Safeguard.mayDelete(table) ? ReachableFiles.ids(kept.expiring(metadata)) : Set.of();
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
              kept.pins().stream()
                  .filter(pin -> pin.snapshots().contains(id))
                  .map(pin -> pin.kind() + " " + pin.name())
                  .toList(),
              expiring.contains(id),
              requireNonNullElse(snapshot.summary(), Map.of())));
    }
    entries.sort(Comparator.comparing(Entry::time));
    Collections.reverse(entries);
    List<String> warnings = new ArrayList<>(kept.warnings());
    Optional.ofNullable(kept.doubt()).ifPresent(warnings::add);
    return new History(
        entries, keepers(table, kept, ReachableFiles.empty(table, () -> {})), warnings);
  }

  /** Measures each pin. It adds to {@code reach} only snapshots that are kept by age. */
  static List<JobPlan.Keeper> keepers(FrozenTable table, Kept kept, ReachableFiles reach) {
    TableMetadata metadata = table.metadata();
    List<Snapshot> byAge = kept.byAge().stream().map(metadata::snapshot).toList();
    List<JobPlan.Keeper> keepers = new ArrayList<>();
    for (Kept.Pin pin : kept.pins()) {
      List<Snapshot> further =
          pin.snapshots().stream()
              .filter(id -> !kept.byAge().contains(id))
              .map(metadata::snapshot)
              .toList();
      LongAdder bytes = new LongAdder();
      if (!further.isEmpty()) {
        reach
            .add(metadata, byAge)
            .beyond(metadata, further, file -> bytes.add(Math.max(0, file.bytes())));
      }
      keepers.add(new JobPlan.Keeper(pin.kind(), pin.name(), further.size(), bytes.sum()));
    }
    return keepers;
  }
}
