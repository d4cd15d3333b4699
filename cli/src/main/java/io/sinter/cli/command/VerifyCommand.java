package io.sinter.cli.command;

import static io.sinter.engine.policy.Values.counted;

import io.sinter.cli.client.DottedName;
import io.sinter.cli.client.Maintenance;
import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.api.TableVerification;
import io.sinter.engine.cleanup.Verification;
import io.sinter.engine.reach.SizedFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code sinter verify}. */
@Command(
    name = "verify",
    description = "Check that every file of every retained snapshot exists with its recorded size.",
    footer = {"%nExample:", "  sinter verify --table sales.orders"})
public final class VerifyCommand extends MaintenanceCommand {
  @Option(names = "--table", required = true, paramLabel = "NS.TABLE", description = "The table.")
  private DottedName table;

  @Override
  Exit run(Maintenance maintenance) {
    TableVerification reply = maintenance.verify(table);
    options.client.print(reply, verified -> show(verified.result()));
    return reply.result().problems().isEmpty() ? Exit.OK : Exit.FAILED;
  }

  private void show(Verification result) {
    result.problems().forEach(file -> terminal.print(file.location() + " " + file.problem()));
    terminal.printf(
        "%s: checked %s of %s, and found %s.",
        table,
        SizedFile.describe(result.files(), result.bytes()),
        counted(result.snapshots(), "snapshot"),
        result.problems().isEmpty()
            ? "nothing wrong"
            : counted(result.problems().size(), "problem"));
  }
}
