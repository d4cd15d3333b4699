package io.sinter.cli.command;

import io.sinter.cli.client.MaintenanceClient;
import io.sinter.cluster.api.RunInfo;
import java.time.Duration;
import java.time.Instant;
import picocli.CommandLine.Option;

/** The flags of every command that starts runs, on a server or standalone. */
final class RunOptions extends ServerOrStandaloneOptions {
  @Option(
      names = "--wait-timeout",
      paramLabel = "TIME",
      description = "Stop waiting after this time. The server's runs continue. Default: 30m")
  private Duration waitTimeout = Duration.ofMinutes(30);

  Instant deadline() {
    return Instant.now().plus(waitTimeout);
  }

  /** Waits for a run, and says so if the deadline passes first. */
  RunInfo await(MaintenanceClient maintenance, RunInfo run, Instant deadline) {
    RunInfo after = maintenance.await(run, deadline);
    if (!after.status().hasEnded()) {
      terminal.printErr("Run " + run.id() + " did not end within --wait-timeout. It continues.");
    }
    return after;
  }
}
