package io.sinter.cli.command;

import static io.sinter.engine.internal.policy.Units.plural;

import io.sinter.cli.client.DottedName;
import io.sinter.cli.client.MaintenanceClient;
import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.api.TableVerification;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.repair.FileVerification;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description = "Check that every file of every retained snapshot exists with its recorded size.",
    footer = {"%nExample:", "  sinter verify --table sales.orders --deep"})
public final class VerifyCommand extends MaintenanceCommand {
  @Option(names = "--table", required = true, paramLabel = "NS.TABLE", description = "The table.")
  private DottedName table;

  @Option(names = "--deep", description = "Also read every page of every data and delete file.")
  private boolean deep;

  @Override
  Exit run(MaintenanceClient maintenance) {
    TableVerification reply = maintenance.verify(table, deep);
    options.client.print(reply, verified -> show(verified.result()));
    return reply.result().problems().isEmpty() ? Exit.OK : Exit.FAILED;
  }

  private void show(FileVerification result) {
    result
        .problems()
        .forEach(
            file ->
                terminal.print(
                    file.location() + " " + file.problem() + " (" + neededBy(file) + ")"));
    if (result.moreProblems() > 0) {
      terminal.print("... and " + result.moreProblems() + " more");
    }
    int problems = result.problems().size() + result.moreProblems();
    String files = Units.describe(result.files(), result.bytes());
    String found = problems == 0 ? "nothing wrong" : plural(problems, "problem");
    terminal.printf(
        "%s: checked %s of %s, and found %s.",
        table, files, plural(result.snapshots(), "snapshot"), found);
    result.problems().stream().findFirst().map(VerifyCommand::wayOut).ifPresent(terminal::print);
  }

  private static String neededBy(FileVerification.Problem file) {
    return switch (file.affects()) {
      case CURRENT -> "current snapshot: " + String.join(", ", file.refs());
      case REFS -> "branch or tag: " + String.join(", ", file.refs());
      case HISTORY -> "only old snapshots";
    };
  }

  private static String wayOut(FileVerification.Problem gravest) {
    return switch (gravest.affects()) {
      case CURRENT ->
          "The current snapshot is affected. Restore the files, or see what sinter repair would do.";
      case REFS ->
          "The current snapshot is intact. Restore the files, or move or drop those branches and tags.";
      case HISTORY ->
          "The current snapshot is intact, and so is each branch and tag. The problems end when the old snapshots expire.";
    };
  }
}
