package io.sinter.cli.command;

import io.sinter.cli.client.Maintenance;
import io.sinter.cli.terminal.Exit;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** A command that works through a server or, with {@code --catalog-uri}, standalone. */
abstract class MaintenanceCommand extends TerminalAware implements Callable<Integer> {
  @Mixin PlaceOptions options;

  abstract Exit run(Maintenance maintenance);

  @Override
  public final Integer call() {
    try (Maintenance maintenance = options.open()) {
      return run(maintenance).code();
    }
  }
}
