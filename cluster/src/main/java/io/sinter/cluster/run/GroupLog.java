package io.sinter.cluster.run;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunLogs;
import io.sinter.engine.plan.Group;
import io.sinter.engine.policy.Values;
import io.sinter.engine.publish.Progress;
import io.sinter.engine.reach.SizedFile;
import io.sinter.engine.rewrite.Staged;
import io.sinter.engine.rewrite.StoredFile;
import io.sinter.engine.storage.Causes;
import java.util.Optional;

/** One group's lines in its run's log, each of which starts with the group's number. */
record GroupLog(Progress run, int number) {

  /** The highest number that earlier attempts gave out. */
  static int lastNumber(RunLogs logs, Run run) {
    return run.attempt() == 1
        ? 0
        : logs.after(run.id(), 0, Integer.MAX_VALUE).stream()
            .mapToInt(line -> requireNonNullElse(line.group(), 0))
            .max()
            .orElse(0);
  }

  void started(Group group, Cluster.Peer worker) {
    String files = SizedFile.describe(group.files().size(), group.bytes());
    say(
        switch (group.kind()) {
              case MERGE, REWRITE, REPARTITION -> "Rewriting " + files;
              case CONVERT -> "Matching equality deletes in " + files;
              case SWEEP -> "Dropping delete files that apply to nothing";
            }
            + " on "
            + worker.address()
            + ".");
  }

  void finished(Optional<Staged> result) {
    if (result.isEmpty()) {
      say("Merging gave no fewer files, or its files were refused.");
    } else if (result.get() instanceof Staged.Rewritten done && !done.inputs().isEmpty()) {
      say(
          "Wrote %s with %s."
              .formatted(
                  SizedFile.describe(
                      done.outputs().size(),
                      done.outputs().stream().mapToLong(StoredFile::bytes).sum()),
                  Values.counted(
                      done.outputs().stream().mapToLong(StoredFile::rows).sum(), "row")));
    } else {
      say("Done.");
    }
  }

  void failed(Cluster.Peer worker, Throwable cause) {
    say("Not done on %s: %s".formatted(worker.address(), Causes.describe(cause)));
  }

  private void say(String line) {
    run.log("Group " + number + ": " + line);
  }
}
