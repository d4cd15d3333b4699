package io.sinter.cli.command;

import io.sinter.cli.client.AdminClient;
import io.sinter.cluster.api.RunInfo;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "cancel",
    description = "Stop a run. What it has already committed stays in the table.",
    footer = {"%nExample:", "  sinter cancel RUN"})
public final class CancelCommand extends ServerCommand {
  @Parameters(paramLabel = "RUN", description = "The run's id, from trigger, status or history.")
  private String id = "";

  @Override
  void run(AdminClient client) {
    options.print(
        client.post(AdminClient.runPath(id) + "/cancel", Map.of(), RunInfo.class), this::show);
  }

  private void show(RunInfo run) {
    String stopping =
        run.status().hasEnded() ? "" : " It is stopping, and starts no further commit.";
    terminal.print(RunReport.describe(run) + stopping);
  }
}
