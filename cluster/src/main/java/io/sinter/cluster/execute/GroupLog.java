package io.sinter.cluster.execute;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunLogs;
import io.sinter.engine.internal.plan.FileGroup;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.rewrite.SerializedDataFile;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.Causes;
import java.util.Optional;

/** One group's lines in its run's log, each of which starts with the group's number. */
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

  void started(FileGroup group, Cluster.Peer worker) {
    String files = Units.describe(group.files().size(), group.bytes());
    String work =
        switch (group.kind()) {
          case MERGE, REWRITE, REPARTITION -> "Rewriting " + files;
          case CONVERT -> "Matching equality deletes in " + files;
          case SWEEP -> "Dropping delete files that apply to nothing";
        };
    log(work + " on " + worker.address() + ".");
  }

  void finished(Optional<StagedWork> result) {
    if (result.isEmpty()) {
      log("Merging gave no fewer files, or its files were refused.");
    } else if (result.get() instanceof StagedWork.Rewritten done && !done.inputs().isEmpty()) {
      long bytes = done.outputs().stream().mapToLong(SerializedDataFile::bytes).sum();
      long rows = done.outputs().stream().mapToLong(SerializedDataFile::rows).sum();
      String files = Units.describe(done.outputs().size(), bytes);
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
