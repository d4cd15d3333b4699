package io.sinter.cli.command;

import io.sinter.cli.client.MaintenanceClient;
import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.api.JobList;
import picocli.CommandLine.Command;

@Command(
    name = "jobs",
    description = "List the maintenance jobs that the server can run, with the --type of each.",
    footer = {"%nExample:", "  sinter jobs"})
public final class JobsCommand extends MaintenanceCommand {
  @Override
  Exit run(MaintenanceClient maintenance) {
    options.client.print(maintenance.jobs(), this::show);
    return Exit.OK;
  }

  private void show(JobList list) {
    table(list.jobs())
        .left("TYPE", JobList.Job::type)
        .left("DESCRIPTION", JobList.Job::description)
        .print();
  }
}
