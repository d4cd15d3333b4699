package io.sinter.engine.internal.protect;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.files.AddedDeletes;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.plan.UnpublishedWork;
import io.sinter.engine.internal.publish.BranchMover;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.CompactReceipt;
import io.sinter.engine.internal.publish.UnpublishedWorkException;
import io.sinter.engine.internal.snapshot.SummaryKeys;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.MetadataUpdateParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.catalog.TableIdentifier;

/** Moves branches by rebasing the commit that would have built them on the former head of main. */
public record BranchRebaser(SnapshotFilesCache fileCache) implements BranchMover {
  @Override
  public List<MetadataUpdate> move(
      UnpublishedWork work,
      FrozenTable committed,
      CommitReceipt receipt,
      Consumer<String> creating) {
    long base = requireNonNull(receipt.parentId());
    ObjectNode json = Json.MAPPER.createObjectNode();
    ArrayNode updates = json.putArray("updates");
    // Branches that share snapshots go on sharing them.
    Map<Long, Long> copies = new HashMap<>();
    List<CompactReceipt> receipts = List.of(CompactReceipt.of(receipt));
    Map<String, InterveningSnapshots.Path> paths = new HashMap<>();
    for (Map.Entry<String, List<Snapshot>> branch : work.branches().entrySet()) {
      if (receipt.effect() == CommitReceipt.Effect.REPARTITIONS
          && deletesByKeyInAPartition(work.table(), branch.getValue())) {
        throw new UnpublishedWorkException(
            UnpublishedWork.cannotMove(
                branch.getKey(),
                "its equality deletes could reach other rows once Full has changed their partition spec"));
      }
      long tip = base;
      for (Snapshot snapshot : branch.getValue()) {
        if (!copies.containsKey(snapshot.snapshotId())) {
          long id = committed.operations().newSnapshotId();
          copies.put(snapshot.snapshotId(), id);
          updates.add(addCopy(snapshot, id, tip, committed.schema().schemaId(), receipt));
        }
        tip = requireNonNull(copies.get(snapshot.snapshotId()));
      }
      updates.add(setRef(branch.getKey(), work.table().metadata().ref(branch.getKey()), tip));
      paths.put(
          branch.getKey(), new InterveningSnapshots.Path(base, receipt.snapshotId(), receipts));
    }
    CommitRequest commit = new CommitRequest(TableIdentifier.of("branches"), json);
    InterveningSnapshots intervening = new InterveningSnapshots(Map.of(), paths, false, false);
    try {
      return new CommitRebaser(commit, intervening, receipts, fileCache, creating)
          .replayOnto(committed, ParsedCommit.read(commit, committed, fileCache))
          .json()
          .path("updates")
          .valueStream()
          .map(MetadataUpdateParser::fromJson)
          .toList();
    } catch (CommitConflictException | IllegalArgumentException e) {
      throw new UnpublishedWorkException(
          UnpublishedWork.cannotMove(
              String.join(" or ", paths.keySet()), requireNonNull(e.getMessage())));
    }
  }

  /** Such a delete misses the rows that leave its spec, and takes those that enter it. */
  private static boolean deletesByKeyInAPartition(FrozenTable table, List<Snapshot> snapshots) {
    return snapshots.stream()
        .flatMap(one -> AddedDeletes.read(table, one, manifest -> {}, () -> {}).stream())
        .anyMatch(
            file -> DeleteIndex.isEquality(file) && table.spec(file.specId()).isPartitioned());
  }

  private static ObjectNode addCopy(
      Snapshot original, long id, long parentId, int schemaId, CommitReceipt receipt) {
    ObjectNode update = toJson(new MetadataUpdate.AddSnapshot(original));
    ObjectNode copy = update.withObjectProperty("snapshot");
    copy.put("snapshot-id", id).put("parent-snapshot-id", parentId);
    // Some clients read a branch in its head's schema, and an older one may not fit the new files.
    copy.put("schema-id", schemaId);
    ObjectNode summary = copy.withObjectProperty("summary");
    summary.put(SummaryKeys.MOVED_AFTER, String.valueOf(receipt.snapshotId()));
    // Iceberg's incremental expiry deletes what an abandoned snapshot added, unless a kept one
    // names it, or its source, as its own source.
    if (!summary.has(SnapshotSummary.SOURCE_SNAPSHOT_ID_PROP)) {
      summary.put(SnapshotSummary.SOURCE_SNAPSHOT_ID_PROP, String.valueOf(original.snapshotId()));
    }
    // Spark refuses to publish a WAP id that two snapshots have. A cherry-pick renames it too.
    JsonNode wapId = summary.remove(SnapshotSummary.STAGED_WAP_ID_PROP);
    if (wapId != null) {
      summary.set(SnapshotSummary.PUBLISHED_WAP_ID_PROP, wapId);
    }
    return update;
  }

  private static ObjectNode setRef(String name, SnapshotRef ref, long snapshotId) {
    return toJson(
        new MetadataUpdate.SetSnapshotRef(
            name,
            snapshotId,
            ref.type(),
            ref.minSnapshotsToKeep(),
            ref.maxSnapshotAgeMs(),
            ref.maxRefAgeMs()));
  }

  private static ObjectNode toJson(MetadataUpdate update) {
    return Json.read(MetadataUpdateParser.toJson(update), ObjectNode.class);
  }
}
