package io.sinter.cli.command;

import io.sinter.cli.client.AdminClient;
import io.sinter.cli.client.RunLogFollower;
import io.sinter.cli.terminal.CellFormat;
import io.sinter.cluster.api.RunInfo;
import io.sinter.cluster.store.RunLogs;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "logs",
    description = "Show a run's log.",
    footer = {"%nExamples:", "  sinter logs RUN --follow", "  sinter logs RUN --group 3"})
public final class LogsCommand extends ServerCommand {
  @Parameters(paramLabel = "RUN", description = "The run's id, from trigger, status or history.")
  private String id = "";

  @Option(
      names = {"-f", "--follow"},
      description = "Keep printing new lines until the run has ended.")
  private boolean follow;

  @Option(names = "--group", paramLabel = "N", description = "Show only this file group's lines.")
  private @Nullable Integer group;

  /** As text, the lines are printed as they arrive. */
  @Override
  void run(AdminClient client) {
    List<RunLogs.Line> lines = new ArrayList<>();
    Consumer<RunLogs.Line> each = options.json() ? lines::add : this::print;
    Instant deadline = follow ? Instant.MAX : Instant.MIN;
    RunInfo run = new RunLogFollower(client, id, group).follow(deadline, each, now -> {});
    options.print(new RunInfo.Log(lines), log -> terminal.printErr(RunReport.describe(run)));
  }

  private void print(RunLogs.Line line) {
    terminal.print(CellFormat.time(line.time()) + "  " + line.message());
  }
}
