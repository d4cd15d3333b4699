package io.sinter.cli.client;

import io.sinter.cluster.api.RunInfo;
import io.sinter.cluster.store.RunLogs;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a run's log from a server, each line once. With a group, it reads only that group's. */
public record RunLogFollower(AdminClient client, String runId, @Nullable Integer group) {
  private static final Duration BETWEEN_POLLS = Duration.ofMillis(200);

  /**
   * Passes the lines on until the run has ended or the deadline has passed, and at least once.
   *
   * @param progress told the run as it is, after each batch of lines
   * @return the run as it was last
   */
  public RunInfo follow(
      Instant deadline, Consumer<RunLogs.Line> lines, Consumer<RunInfo> progress) {
    String path = AdminClient.runPath(runId);
    QueryString query = new QueryString().with("group", group).with("limit", AdminClient.PAGE);
    int read = 0;
    while (true) {
      // The run comes first, so that no line is missed if it ends in between.
      RunInfo run = client.get(path, RunInfo.class);
      List<RunLogs.Line> page;
      do {
        page = client.get(path + "/log" + query.with("after", read), RunInfo.Log.class).lines();
        for (RunLogs.Line line : page) {
          lines.accept(line);
          read = line.number();
        }
      } while (page.size() == AdminClient.PAGE);
      progress.accept(run);
      if (run.status().hasEnded() || Instant.now().isAfter(deadline)) {
        return run;
      }
      LockSupport.parkNanos(BETWEEN_POLLS.toNanos());
    }
  }
}
