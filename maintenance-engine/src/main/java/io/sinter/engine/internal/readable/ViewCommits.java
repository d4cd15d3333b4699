package io.sinter.engine.internal.readable;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.publish.GatedCommit;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Json;
import java.util.Set;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

/**
 * The commits that move a {@link ReadableView}. They cannot fail a writer, even one that bypasses
 * the proxy, because they leave main, the last sequence number and the next row id as they are. One
 * that sets the tag requires main to be at the view's source, so no expiry can have deleted a file
 * that the view names.
 */
final class ViewCommits {
  private ViewCommits() {}

  static GatedCommit.Update tagHead(FrozenTable head) {
    return tag(assertingMain(head), head.currentSnapshot().snapshotId());
  }

  static GatedCommit.Update tagCopy(FrozenTable head, SnapshotConverter.Copy copy) {
    TableMetadata.Builder updated = assertingMain(head);
    addCopy(updated, head, copy);
    return tag(updated, copy.snapshot().snapshotId());
  }

  static GatedCommit.Update untag(FrozenTable head) {
    return unrecorded(TableMetadata.buildFrom(head.metadata()).removeRef(ReadableView.REF));
  }

  private static TableMetadata.Builder assertingMain(FrozenTable head) {
    return GatedCommit.asserting(head.metadata(), Set.of(SnapshotRef.MAIN_BRANCH));
  }

  private static GatedCommit.Update tag(TableMetadata.Builder updated, long snapshotId) {
    // Otherwise history.expire.max-ref-age-ms would take the tag from a table that is idle.
    SnapshotRef tag = SnapshotRef.tagBuilder(snapshotId).maxRefAgeMs(Long.MAX_VALUE).build();
    return unrecorded(updated.setRef(ReadableView.REF, tag));
  }

  private static GatedCommit.Update unrecorded(TableMetadata.Builder change) {
    return new GatedCommit.Update(change.build(), () -> {}, () -> {});
  }

  /**
   * A catalog takes any sequence number from a snapshot without a parent, and makes it the table's
   * last. The placeholder has a parent, so the commit is refused if a writer has raised that
   * number.
   */
  private static void addCopy(
      TableMetadata.Builder updated, FrozenTable head, SnapshotConverter.Copy copy) {
    long last = head.metadata().lastSequenceNumber();
    ObjectNode json = Json.read(SnapshotParser.toJson(copy.snapshot(), false), ObjectNode.class);
    json.put("timestamp-ms", System.currentTimeMillis())
        .put("sequence-number", last)
        .put("schema-id", head.schema().schemaId());
    copy.summary()
        .forEach(json.putObject("summary").put("operation", copy.snapshot().operation())::put);
    if (head.formatVersion() >= 3) {
      json.put("first-row-id", head.metadata().nextRowId()).put("added-rows", 0);
    }
    long placeholder = head.operations().newSnapshotId();
    ObjectNode guard =
        json.deepCopy()
            .put("snapshot-id", placeholder)
            .put("parent-snapshot-id", head.currentSnapshot().snapshotId())
            .put("sequence-number", last + 1);
    updated
        .addSnapshot(SnapshotParser.fromJson(guard.toString()))
        .addSnapshot(SnapshotParser.fromJson(json.toString()))
        .removeSnapshots(Set.of(placeholder));
  }
}
