package io.sinter.engine.plan;

import io.sinter.engine.layout.FileId;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.layout.Partition;
import io.sinter.engine.order.RowOrder;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.RunType;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;

/**
 * What a later pass of a run may still work on. It finishes what the first pass began and takes up
 * nothing that was written since, so a run on a busy table ends.
 */
public final class Scope {
  private final Set<String> files = new HashSet<>();
  private final Set<String> owed = new HashSet<>();
  private final Set<String> written = new HashSet<>();
  private final Set<FileId> deletes = new HashSet<>();
  private int inputsLeft;

  /** The scope after the first plan of a run. */
  public Scope(Layout layout, JobPlan first, Request request) {
    Set<Partition> partitions = new HashSet<>();
    for (Group group : first.groups()) {
      group
          .files()
          .forEach(file -> partitions.add(Partition.of(layout.dataFile(file).orElseThrow())));
      if (request.type() == RunType.FULL && group.rewrites()) {
        owed.addAll(group.files());
      }
    }
    // Nobody knows yet which partitions will gain rows from another spec, and each is sorted whole.
    boolean anyMayGain =
        first.groups().stream().anyMatch(group -> group.kind() == Group.Kind.REPARTITION)
            && RowOrder.of(layout.table(), request.policy()).isPresent();
    int currentSpec = layout.table().spec().specId();
    layout.dataFiles().stream()
        .filter(
            file ->
                partitions.contains(Partition.of(file))
                    || (anyMayGain && file.specId() == currentSpec))
        .forEach(file -> files.add(file.location()));
    layout.deletes().all().stream()
        .filter(file -> partitions.contains(Partition.of(file)) || file.partition().size() == 0)
        .forEach(file -> deletes.add(FileId.of(file)));
    inputsLeft = request.policy().find(Keys.MAX_INPUT_FILES).orElse(Integer.MAX_VALUE);
  }

  public void rewritten(List<String> inputs, List<String> outputs) {
    inputsLeft -= inputs.size();
    files.addAll(outputs);
    written.addAll(outputs);
  }

  /** Leaves out files whose group failed or gained nothing, as it would again. */
  public void giveUp(Group group) {
    group.files().forEach(files::remove);
  }

  boolean covers(ContentFile<?> file) {
    return file instanceof DataFile
        ? files.contains(file.location())
        : deletes.contains(FileId.of(file));
  }

  /** Whether Full has yet to rewrite the file. */
  boolean owes(DataFile file) {
    return owed.contains(file.location());
  }

  boolean wrote(DataFile file) {
    return written.contains(file.location());
  }

  int inputsLeft() {
    return inputsLeft;
  }
}
