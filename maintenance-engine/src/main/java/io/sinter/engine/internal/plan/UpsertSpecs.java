package io.sinter.engine.internal.plan;

import io.sinter.engine.internal.files.AddedDeletes;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The old partition specs that an upsert job may still use. Its equality deletes reach that spec
 * alone, so rows that Full moved out of it would never be replaced again. A job can be idle for any
 * time and bypass the proxy, so silence proves nothing.
 */
public record UpsertSpecs(Set<Integer> specs, Evidence evidence) {
  static final UpsertSpecs NONE = new UpsertSpecs(Set.of(), Evidence.LATEST_UPSERT);

  /** Why a job may be there. */
  enum Evidence {
    LATEST_UPSERT("a writer's latest equality deletes use those specs"),
    SET_UP_FOR_UPSERTS("the table has identifier fields or write.upsert.enabled"),
    HISTORY_EXPIRED("the snapshots that could rule out such a job have expired");

    private final String text;

    Evidence(String text) {
      this.text = text;
    }
  }

  static UpsertSpecs of(SnapshotFiles files) {
    FrozenTable table = files.table();
    Set<Integer> old =
        files.manifests().stream()
            .filter(manifest -> manifest.content() == ManifestContent.DATA)
            .map(ManifestFile::partitionSpecId)
            .filter(id -> id != table.spec().specId() && table.spec(id).isPartitioned())
            .collect(Collectors.toCollection(TreeSet::new));
    if (old.isEmpty() || table.formatVersion() < 2) {
      return NONE;
    }
    Set<Integer> inUse = new HashSet<>();
    Set<String> seen = new HashSet<>();
    long oldest = Long.MAX_VALUE;
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      oldest = snapshot.sequenceNumber();
      Map<String, String> summary = Objects.requireNonNullElse(snapshot.summary(), Map.of());
      // A Flink job has a new id after each restart, and its sink keeps the one that it had.
      String writer = summary.getOrDefault("flink.operator-id", "");
      if (oldest > 0
          && !seen.contains(writer)
          && !AddedDeletes.isRuledOutBySummary(snapshot.operation(), summary)) {
        Set<Integer> specs = specsOfUpsert(table, snapshot);
        inUse.addAll(specs);
        if (!specs.isEmpty()) {
          seen.add(writer);
        }
      }
    }
    if (!seen.isEmpty()) {
      old.retainAll(inUse);
      return new UpsertSpecs(old, Evidence.LATEST_UPSERT);
    } else if (isSetUpForUpserts(table)) {
      return new UpsertSpecs(old, Evidence.SET_UP_FOR_UPSERTS);
    }
    return oldest > 1 ? new UpsertSpecs(old, Evidence.HISTORY_EXPIRED) : NONE;
  }

  public static boolean isSetUpForUpserts(FrozenTable table) {
    return !table.schema().identifierFieldIds().isEmpty()
        || Boolean.parseBoolean(table.properties().get(TableProperties.UPSERT_ENABLED));
  }

  Optional<String> describe() {
    return specs.isEmpty()
        ? Optional.empty()
        : Optional.of(
            ("Files stay in the partition specs %s, where an upsert job may still look for their rows:"
                    + " %s. They move once it has upserted under the current spec, which takes a"
                    + " restart. If there is no such job, set %s to true.")
                .formatted(specs, evidence.text, PolicyKeys.FORCE_REPARTITION.property()));
  }

  /** Any writer may delete under an unpartitioned spec, so that says nothing of where a job is. */
  private static Set<Integer> specsOfUpsert(FrozenTable table, Snapshot snapshot) {
    return AddedDeletes.read(table, snapshot, manifest -> {}, () -> {}).stream()
        .filter(DeleteIndex::isEquality)
        .map(DeleteFile::specId)
        .filter(id -> id == table.spec().specId() || table.spec(id).isPartitioned())
        .collect(Collectors.toSet());
  }
}
