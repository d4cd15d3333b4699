package io.sinter.cli;

import io.sinter.cli.client.DottedName;
import io.sinter.cli.command.AdviceCommand;
import io.sinter.cli.command.CancelCommand;
import io.sinter.cli.command.CandidatesCommand;
import io.sinter.cli.command.CatalogCommand;
import io.sinter.cli.command.ChangesCommand;
import io.sinter.cli.command.CompactCommand;
import io.sinter.cli.command.CompletionCommand;
import io.sinter.cli.command.DemoCommand;
import io.sinter.cli.command.DoctorCommand;
import io.sinter.cli.command.ExpireCommand;
import io.sinter.cli.command.ExplainCommand;
import io.sinter.cli.command.HealthCommand;
import io.sinter.cli.command.HistoryCommand;
import io.sinter.cli.command.LogsCommand;
import io.sinter.cli.command.ManifestsCommand;
import io.sinter.cli.command.OrphansCommand;
import io.sinter.cli.command.PauseCommand;
import io.sinter.cli.command.PolicyCommand;
import io.sinter.cli.command.ReadsCommand;
import io.sinter.cli.command.RetentionCommand;
import io.sinter.cli.command.ServeCommand;
import io.sinter.cli.command.SnapshotsCommand;
import io.sinter.cli.command.StatsCommand;
import io.sinter.cli.command.StatusCommand;
import io.sinter.cli.command.StoreCommand;
import io.sinter.cli.command.TablesCommand;
import io.sinter.cli.command.TriggerCommand;
import io.sinter.cli.command.VerifyCommand;
import io.sinter.cli.server.Release;
import io.sinter.cli.terminal.Exit;
import io.sinter.cli.terminal.Terminal;
import io.sinter.engine.policy.JobRegistry;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.policy.Values;
import io.sinter.engine.storage.Causes;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code sinter} command. */
@Command(
    name = "sinter",
    description = "A proxy for Iceberg REST catalogs that keeps their tables compact.",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    sortOptions = false,
    usageHelpWidth = 100,
    versionProvider = Sinter.Version.class)
public final class Sinter {
  private Sinter() {}

  public static void main(String[] args) {
    // Or the JDK would send an order again whose answer was lost.
    System.setProperty("sun.net.http.retryPost", "false");
    System.exit(run(Terminal.ofProcess(), args));
  }

  /** Runs one command, and gives its exit code. */
  public static int run(Terminal terminal, String... args) {
    CommandLine sinter = new CommandLine(new Sinter());
    // Reading the annotations of every command would take longer than most commands do.
    Map<String, Supplier<Object>> all = commands(terminal);
    String first = args.length == 0 ? "" : args[0];
    boolean needsAll = !all.containsKey(first) || first.equals("completion");
    all.forEach(
        (name, command) -> {
          if (needsAll || name.equals(first)) {
            sinter.addSubcommand(name, command.get());
          }
        });
    sinter
        .setOut(terminal.out())
        .setErr(terminal.err())
        .setColorScheme(
            CommandLine.Help.defaultColorScheme(
                terminal.hasColour() ? CommandLine.Help.Ansi.ON : CommandLine.Help.Ansi.OFF))
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true);
    sinter.registerConverter(Duration.class, plainly(Values::duration));
    sinter.registerConverter(RunType.class, plainly(JobRegistry::parse));
    sinter.registerConverter(DottedName.class, plainly(DottedName::parse));
    sinter.setParameterExceptionHandler(
        (e, given) -> {
          if (given.length == 0) {
            sinter.usage(terminal.err());
          } else {
            terminal.note(
                String.valueOf(e.getMessage()).replaceFirst("\\.?$", ".")
                    + " See: "
                    + e.getCommandLine().getCommandSpec().qualifiedName()
                    + " --help");
          }
          return Exit.BAD_INPUT.code();
        });
    sinter.setExecutionExceptionHandler(
        (e, command, parsed) -> {
          terminal.note(Causes.describe(e));
          return Exit.of(e).code();
        });
    return sinter.execute(args);
  }

  /** Making a command loads nothing of the server's, so that client commands start quickly. */
  private static Map<String, Supplier<Object>> commands(Terminal terminal) {
    Map<String, Supplier<Object>> all = new LinkedHashMap<>();
    all.put("demo", () -> new DemoCommand(terminal));
    all.put("serve", () -> new ServeCommand(terminal));
    all.put("catalog", () -> new CatalogCommand(terminal));
    all.put("status", () -> new StatusCommand(terminal));
    all.put("health", () -> new HealthCommand(terminal));
    all.put("tables", () -> new TablesCommand(terminal));
    all.put("explain", () -> new ExplainCommand(terminal));
    all.put("candidates", () -> new CandidatesCommand(terminal));
    all.put("reads", () -> new ReadsCommand(terminal));
    all.put("advice", () -> new AdviceCommand(terminal));
    all.put("policy", () -> PolicyCommand.group(terminal));
    all.put("trigger", () -> new TriggerCommand(terminal));
    all.put("history", () -> new HistoryCommand(terminal));
    all.put("logs", () -> new LogsCommand(terminal));
    all.put("cancel", () -> new CancelCommand(terminal));
    all.put("stats", () -> new StatsCommand(terminal));
    all.put("changes", () -> new ChangesCommand(terminal));
    all.put("compact", () -> new CompactCommand(terminal));
    all.put("expire", () -> new ExpireCommand(terminal));
    all.put("orphans", () -> new OrphansCommand(terminal));
    all.put("retention", () -> new RetentionCommand(terminal));
    all.put("manifests", () -> new ManifestsCommand(terminal));
    all.put("snapshots", () -> new SnapshotsCommand(terminal));
    all.put("verify", () -> new VerifyCommand(terminal));
    all.put("doctor", () -> new DoctorCommand(terminal));
    all.put("pause", () -> new PauseCommand.On(terminal));
    all.put("resume", () -> new PauseCommand.Off(terminal));
    all.put("store", () -> StoreCommand.group(terminal));
    all.put("completion", () -> new CompletionCommand(terminal));
    return all;
  }

  private static <T> CommandLine.ITypeConverter<T> plainly(Function<String, T> parser) {
    return text -> {
      try {
        return parser.apply(text);
      } catch (IllegalArgumentException e) {
        throw new CommandLine.TypeConversionException(e.getMessage());
      }
    };
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"sinter " + Release.VERSION};
    }
  }
}
