package io.sinter.cli.command;

import io.sinter.cli.client.MaintenanceClient;
import io.sinter.cli.terminal.Exit;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** A command that works through a server or, with {@code --catalog-uri}, standalone. */
abstract class MaintenanceCommand extends TerminalAware implements Callable<Integer> {
  @Mixin ServerOrStandaloneOptions options;

  abstract Exit run(MaintenanceClient maintenance);

  @Override
  public final Integer call() {
    try (MaintenanceClient maintenance = options.open()) {
      return run(maintenance).code();
    }
  }
}
