package io.sinter.engine.internal.plan;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.RowOrder;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;

/**
 * What a later pass of a run may still work on. It finishes what the first pass began and takes up
 * nothing that was written since, so a run on a busy table ends.
 */
public final class ReplanScope {
  private final Set<String> files = new HashSet<>();
  private final Set<String> owed = new HashSet<>();
  private final Set<String> written = new HashSet<>();
  private final Set<FileId> deletes = new HashSet<>();
  private int inputsLeft;

  /** The scope after the first plan of a run. */
  public ReplanScope(SnapshotFiles snapshotFiles, JobPlan first, JobRequest request) {
    Set<PartitionId> partitions = new HashSet<>();
    for (FileGroup group : first.groups()) {
      group
          .files()
          .forEach(
              file -> partitions.add(PartitionId.of(snapshotFiles.dataFile(file).orElseThrow())));
      if (request.type() == RunType.FULL && group.rewrites()) {
        owed.addAll(group.files());
      }
    }
    // Nobody knows yet which partitions will gain rows from another spec, and each is sorted whole.
    boolean anyMayGain =
        first.groups().stream().anyMatch(group -> group.kind() == FileGroup.Kind.REPARTITION)
            && RowOrder.of(snapshotFiles.table(), request.policy()).isPresent();
    int currentSpec = snapshotFiles.table().spec().specId();
    snapshotFiles.dataFiles().stream()
        .filter(
            file ->
                partitions.contains(PartitionId.of(file))
                    || (anyMayGain && file.specId() == currentSpec))
        .forEach(file -> files.add(file.location()));
    snapshotFiles.deletes().all().stream()
        .filter(file -> partitions.contains(PartitionId.of(file)) || file.partition().size() == 0)
        .forEach(file -> deletes.add(FileId.of(file)));
    inputsLeft = request.policy().find(PolicyKeys.MAX_INPUT_FILES).orElse(Integer.MAX_VALUE);
  }

  public void recordRewrite(List<String> inputs, List<String> outputs) {
    inputsLeft -= inputs.size();
    files.addAll(outputs);
    written.addAll(outputs);
  }

  /** Leaves out files whose group failed or gained nothing, as it would again. */
  public void exclude(FileGroup group) {
    group.files().forEach(files::remove);
  }

  boolean covers(ContentFile<?> file) {
    return file instanceof DataFile
        ? files.contains(file.location())
        : deletes.contains(FileId.of(file));
  }

  /** Whether Full has yet to rewrite the file. */
  boolean needsRewrite(DataFile file) {
    return owed.contains(file.location());
  }

  boolean wrote(DataFile file) {
    return written.contains(file.location());
  }

  int inputsLeft() {
    return inputsLeft;
  }
}
