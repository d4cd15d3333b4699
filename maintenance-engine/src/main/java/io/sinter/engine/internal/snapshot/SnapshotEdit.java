package io.sinter.engine.internal.snapshot;

import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/** The files that a snapshot adds to and removes from its parent. */
public final class SnapshotEdit {
  /** {@code sequenceNumber} is null for a file that takes the new snapshot's. */
  record Addition(ContentFile<?> file, @Nullable Long sequenceNumber) {}

  private final List<Addition> additions = new ArrayList<>();
  private final Map<FileId, ContentFile<?>> removals = new LinkedHashMap<>();

  private boolean mergesManifests;

  /** Has the parent's manifests merged if there are many. It applies if no file is removed. */
  public void mergeSmallManifests() {
    mergesManifests = true;
  }

  boolean mergesManifests() {
    return mergesManifests;
  }

  public void add(ContentFile<?> file) {
    additions.add(new Addition(file, null));
  }

  /** Adds a file whose rows are as old as {@code sequenceNumber}, so that later deletes apply. */
  public void add(ContentFile<?> file, long sequenceNumber) {
    additions.add(new Addition(file, sequenceNumber));
  }

  /** Removes a file, which must be live in the parent. */
  public void remove(ContentFile<?> file) {
    removals.put(FileId.of(file), file);
  }

  public boolean removes(ContentFile<?> file) {
    return removals.containsKey(FileId.of(file));
  }

  public boolean isEmpty() {
    return additions.isEmpty() && removals.isEmpty();
  }

  public List<ContentFile<?>> added() {
    return additions.stream().<ContentFile<?>>map(Addition::file).toList();
  }

  public List<ContentFile<?>> removed() {
    return List.copyOf(removals.values());
  }

  List<Addition> additions() {
    return additions;
  }

  /** The counts of a snapshot summary, without the totals. */
  Map<String, String> summary(FrozenTable table) {
    SnapshotSummary.Builder summary = SnapshotSummary.builder();
    summary.setPartitionSummaryLimit(
        table
            .metadata()
            .propertyAsInt(
                TableProperties.WRITE_PARTITION_SUMMARY_LIMIT,
                TableProperties.WRITE_PARTITION_SUMMARY_LIMIT_DEFAULT));
    Map<Integer, PartitionSpec> specs = table.specs();
    for (ContentFile<?> file : added()) {
      if (file instanceof DataFile data) {
        summary.addedFile(specs.get(file.specId()), data);
      } else {
        summary.addedFile(specs.get(file.specId()), (DeleteFile) file);
      }
    }
    removed().forEach(file -> summary.deletedFile(specs.get(file.specId()), file));
    return summary.build();
  }
}
