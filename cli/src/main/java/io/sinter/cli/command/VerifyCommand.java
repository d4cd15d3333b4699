package io.sinter.cli.command;

import static io.sinter.engine.internal.policy.Units.plural;

import io.sinter.cli.client.DottedName;
import io.sinter.cli.client.MaintenanceClient;
import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.api.TableVerification;
import io.sinter.engine.internal.cleanup.FileVerification;
import io.sinter.engine.internal.policy.Units;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description = "Check that every file of every retained snapshot exists with its recorded size.",
    footer = {"%nExample:", "  sinter verify --table sales.orders"})
public final class VerifyCommand extends MaintenanceCommand {
  @Option(names = "--table", required = true, paramLabel = "NS.TABLE", description = "The table.")
  private DottedName table;

  @Override
  Exit run(MaintenanceClient maintenance) {
    TableVerification reply = maintenance.verify(table);
    options.client.print(reply, verified -> show(verified.result()));
    return reply.result().problems().isEmpty() ? Exit.OK : Exit.FAILED;
  }

  private void show(FileVerification result) {
    result.problems().forEach(file -> terminal.print(file.location() + " " + file.problem()));
    if (result.moreProblems() > 0) {
      terminal.print("... and " + result.moreProblems() + " more");
    }
    int problems = result.problems().size() + result.moreProblems();
    String files = Units.describe(result.files(), result.bytes());
    String found = problems == 0 ? "nothing wrong" : plural(problems, "problem");
    terminal.printf(
        "%s: checked %s of %s, and found %s.",
        table, files, plural(result.snapshots(), "snapshot"), found);
  }
}
