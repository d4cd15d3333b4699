package io.sinter.cluster.execute;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunLogs;
import io.sinter.engine.internal.plan.GroupBatch;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.rewrite.SerializedDataFile;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.Causes;
import java.util.List;

/** The lines of a group, or of a batch of tiny ones, each of which starts with its number. */
record GroupLog(RunProgress run, int number) {

  /** The highest number that earlier attempts gave out. */
  static int lastNumber(RunLogs logs, Run run) {
    return run.attempt() == 1
        ? 0
        : logs.after(run.id(), 0, Integer.MAX_VALUE).stream()
            .mapToInt(line -> requireNonNullElse(line.group(), 0))
            .max()
            .orElse(0);
  }

  void started(GroupBatch batch, Cluster.Peer worker) {
    String files = Units.describe(batch.fileCount(), batch.bytes());
    if (batch.groups().size() > 1) {
      log(
          "Working on %s in %d tiny groups on %s."
              .formatted(files, batch.groups().size(), worker.address()));
      return;
    }
    String work =
        switch (batch.groups().get(0).kind()) {
          case MERGE, REWRITE, REPARTITION ->
              batch
                  .part()
                  .map(
                      part ->
                          "Sorting key range %d of %d of %s"
                              .formatted(part.index() + 1, part.count(), files))
                  .orElse("Rewriting " + files);
          case CONVERT -> "Matching equality deletes in " + files;
          case SWEEP -> "Dropping delete files that apply to nothing";
        };
    log(work + " on " + worker.address() + ".");
  }

  void finished(List<StagedWork> result) {
    List<StagedWork.Rewritten> rewrites =
        result.stream()
            .filter(StagedWork.Rewritten.class::isInstance)
            .map(StagedWork.Rewritten.class::cast)
            .filter(done -> !done.inputs().isEmpty())
            .toList();
    if (result.isEmpty()) {
      log("Merging gave no fewer files, or its files were refused.");
    } else if (!rewrites.isEmpty()) {
      List<SerializedDataFile> outputs =
          rewrites.stream().flatMap(done -> done.outputs().stream()).toList();
      long bytes = outputs.stream().mapToLong(SerializedDataFile::bytes).sum();
      long rows = outputs.stream().mapToLong(SerializedDataFile::rows).sum();
      String files = Units.describe(outputs.size(), bytes);
      log("Wrote " + files + " with " + Units.plural(rows, "row") + ".");
    } else {
      log("Done.");
    }
  }

  void failed(Cluster.Peer worker, Throwable cause) {
    log("Not done on %s: %s".formatted(worker.address(), Causes.describe(cause)));
  }

  private void log(String line) {
    run.log("Group " + number + ": " + line);
  }
}
