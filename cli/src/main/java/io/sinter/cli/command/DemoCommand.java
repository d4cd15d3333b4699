package io.sinter.cli.command;

import io.sinter.cli.demo.Demo;
import io.sinter.cli.demo.DemoServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = "Write to two tables in an embedded catalog, and watch Sinter keep them healthy.",
    footer = {"%nExample:", "  sinter demo --duration 60s"})
public final class DemoCommand extends TerminalAware implements Callable<Integer> {
  @Option(
      names = "--duration",
      paramLabel = "TIME",
      description = "Write for this long, check every row, and exit. Default: until Ctrl-C")
  private @Nullable Duration duration;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The catalog port. Default: 8181, or any free port if that is busy")
  private @Nullable String port;

  @Option(
      names = "--admin-port",
      paramLabel = "PORT",
      description = "The admin port. Default: 8182, or any free port if that is busy")
  private @Nullable String adminPort;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Keep the tables here. Default: a temporary directory, removed on exit")
  private @Nullable Path dataDir;

  @Override
  public Integer call() {
    try (DemoServer stage = DemoServer.open(port, adminPort, dataDir, terminal.environment())) {
      return new Demo(stage, terminal).run(duration).code();
    }
  }
}
