package io.sinter.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.client.DottedName;
import io.sinter.cli.client.Maintenance;
import io.sinter.cli.terminal.Exit;
import io.sinter.cli.terminal.Terminal;
import io.sinter.engine.policy.Values;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sinter verify}. */
@Command(
    name = "verify",
    description = "Check that every file of every kept snapshot exists with its recorded size.",
    footer = {"%nExample:", "  sinter verify --table sales.orders"})
public final class VerifyCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Option(names = "--table", required = true, paramLabel = "NS.TABLE", description = "The table.")
  private DottedName table;

  @Mixin private PlaceOptions options;

  public VerifyCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    try (Maintenance maintenance = options.open(terminal)) {
      JsonNode report = maintenance.verify(table);
      JsonNode problems = report.path("problems");
      if (options.client.json()) {
        terminal.print(report);
      } else {
        problems.forEach(
            file ->
                terminal.print(
                    file.path("location").asText() + " " + file.path("problem").asText()));
        terminal.print(
            "%s: checked %s (%s) of %s, and found %s."
                .formatted(
                    table,
                    Values.counted(report.path("files").asLong(), "file"),
                    Values.formatSize(report.path("bytes").asLong()),
                    Values.counted(report.path("snapshots").asLong(), "snapshot"),
                    problems.isEmpty()
                        ? "nothing wrong"
                        : Values.counted(problems.size(), "problem")));
      }
      return (problems.isEmpty() ? Exit.OK : Exit.FAILED).code();
    }
  }
}
