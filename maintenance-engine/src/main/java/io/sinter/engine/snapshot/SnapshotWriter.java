package io.sinter.engine.snapshot;

import io.sinter.engine.layout.Layout;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.NewFiles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseRowDelta;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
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
  private final NewFiles files;
  private final ManifestEditor editor;

  public SnapshotWriter(long snapshotId, NewFiles files) {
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
      Layout parent, String branch, String operation, Edit edit, Map<String, String> notes) {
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
    List<ManifestFile> listed = editor.widenDroppedColumns(table, manifests);
    return new Producer(table, branch, operation, listed, summary).apply();
  }

  private final class Producer extends BaseRowDelta {
    private final String operation;
    private final List<ManifestFile> manifests;
    private final Map<String, String> summary;

    Producer(
        FrozenTable table,
        String branch,
        String operation,
        List<ManifestFile> manifests,
        Map<String, String> summary) {
      super(table.name(), table.operations());
      this.operation = operation;
      this.manifests = manifests;
      this.summary = summary;
      targetBranch(branch);
    }

    @Override
    public List<ManifestFile> apply(TableMetadata base, Snapshot parent) {
      return manifests;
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
      return files.manifestList(snapshotId);
    }
  }
}
