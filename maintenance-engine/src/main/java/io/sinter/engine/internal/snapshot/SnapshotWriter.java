package io.sinter.engine.internal.snapshot;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Json;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseRowDelta;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.OutputFile;

/**
 * Writes a snapshot's manifests and manifest list, and commits nothing.
 *
 * <p>Iceberg has no public way to write a manifest list, and its {@code RewriteFiles} will not add
 * a delete file unless it removes one. So this class, and no other, subclasses one of Iceberg's
 * snapshot producers, and takes from it only the list, the totals and the row ids.
 */
public final class SnapshotWriter {
  private final long snapshotId;
  private final OutputFiles files;
  private final ManifestEditor editor;

  public SnapshotWriter(long snapshotId, OutputFiles files) {
    this.snapshotId = snapshotId;
    this.files = files;
    this.editor = new ManifestEditor(snapshotId, files);
  }

  public long snapshotId() {
    return snapshotId;
  }

  /**
   * The snapshot that follows {@code parent}, which must be the head of {@code branch}.
   *
   * @param notes further keys of the summary
   */
  public Snapshot write(
      SnapshotFiles parent,
      String branch,
      String operation,
      SnapshotEdit edit,
      Map<String, String> notes) {
    Map<String, String> summary = new HashMap<>(notes);
    summary.putAll(edit.summary(parent.table()));
    return write(parent.table(), branch, operation, editor.apply(parent, edit), summary);
  }

  /** The snapshot that follows the head of {@code branch} and has these manifests' entries. */
  public Snapshot write(
      FrozenTable table,
      String branch,
      String operation,
      List<ManifestFile> manifests,
      Map<String, String> summary) {
    return writeList(
        table.operations(),
        branch,
        operation,
        editor.widenDroppedColumns(table, manifests),
        summary);
  }

  /**
   * A snapshot without a parent, whose new manifests take this sequence number. Its summary has no
   * totals that mean anything.
   */
  public Snapshot writeRoot(
      FrozenTable table, long sequenceNumber, String operation, List<ManifestFile> manifests) {
    // A list of version 3 would give ids to rows from before an upgrade, which have none yet.
    int version =
        manifests.stream()
                .anyMatch(one -> one.content() == ManifestContent.DATA && one.firstRowId() == null)
            ? 2
            : table.formatVersion();
    TableMetadata empty =
        TableMetadata.newTableMetadata(
            new Schema(),
            PartitionSpec.unpartitioned(),
            table.location(),
            Map.of(TableProperties.FORMAT_VERSION, String.valueOf(version)));
    // The library numbers a snapshot from the table's counters, and only a snapshot can set those.
    ObjectNode counters =
        Json.MAPPER
            .createObjectNode()
            .put("snapshot-id", 1)
            .put("timestamp-ms", empty.lastUpdatedMillis())
            .put("manifest-list", "")
            .put("sequence-number", sequenceNumber - 1)
            .put("first-row-id", 0)
            .put("added-rows", table.metadata().nextRowId());
    TableMetadata before =
        TableMetadata.buildFrom(empty)
            .addSnapshot(SnapshotParser.fromJson(counters.toString()))
            .build();
    return writeList(
        table.at(before).operations(),
        SnapshotRef.MAIN_BRANCH,
        operation,
        editor.widenDroppedColumns(table, manifests),
        Map.of());
  }

  private Snapshot writeList(
      TableOperations operations,
      String branch,
      String operation,
      List<ManifestFile> listed,
      Map<String, String> summary) {
    return new BaseRowDelta("", operations) {
      {
        targetBranch(branch);
      }

      @Override
      public List<ManifestFile> apply(TableMetadata base, Snapshot parent) {
        return listed;
      }

      @Override
      protected void validate(TableMetadata base, Snapshot parent) {
        // The caller has validated against this very parent.
      }

      @Override
      protected String operation() {
        return operation;
      }

      @Override
      protected Map<String, String> summary() {
        return summary;
      }

      @Override
      protected long snapshotId() {
        return snapshotId;
      }

      @Override
      protected OutputFile manifestListPath() {
        return files.newManifestList(snapshotId);
      }
    }.apply();
  }
}
