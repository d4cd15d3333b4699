package io.sinter.cli.command;

import java.time.Duration;
import java.time.Instant;
import picocli.CommandLine.Option;

/** The flags of every command that starts runs, on a server or without one. */
final class RunOptions extends PlaceOptions {
  @Option(
      names = "--wait-timeout",
      paramLabel = "TIME",
      description = "How long to wait for a server's runs, which go on afterwards. Default: 30m")
  private Duration waitTimeout = Duration.ofMinutes(30);

  Instant deadline() {
    return Instant.now().plus(waitTimeout);
  }
}
