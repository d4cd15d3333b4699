package io.sinter.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.client.DottedName;
import io.sinter.cli.client.Maintenance;
import io.sinter.cli.terminal.Exit;
import io.sinter.cli.terminal.Failure;
import io.sinter.cli.terminal.Terminal;
import io.sinter.engine.policy.RunType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that changes one table, and only shows what it would do until it is forced. */
abstract class PreviewedCommand implements Callable<Integer> {
  final Terminal terminal;

  @Option(
      names = "--table",
      order = -2,
      required = true,
      paramLabel = "NS.TABLE",
      description = "The table.")
  private DottedName table;

  @Option(names = "--force", description = "Do it, and wait for the outcome.")
  private boolean force;

  @Option(names = "--dry-run", description = "Only show what would be done. The default.")
  private boolean dryRun;

  @Mixin private RunOptions options;

  PreviewedCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  abstract RunType type();

  /** Passes each policy key that a flag can set, with the flag's value or null. */
  abstract void settings(BiConsumer<String, @Nullable String> set);

  /** Prints a preview that has work in it. */
  abstract void show(JsonNode preview);

  @Override
  public final Integer call() {
    if (force && dryRun) {
      throw new Failure(Exit.BAD_INPUT, "Give --force or --dry-run, not both.");
    }
    Map<String, String> settings = new TreeMap<>();
    settings((key, value) -> Optional.ofNullable(value).ifPresent(text -> settings.put(key, text)));
    try (Maintenance maintenance = options.open(terminal)) {
      return (force ? run(maintenance, settings) : preview(maintenance, settings)).code();
    }
  }

  private Exit run(Maintenance maintenance, Map<String, String> settings) {
    JsonNode run =
        RunReport.await(
            maintenance, maintenance.start(table, type(), settings), options.deadline(), terminal);
    if (options.client.json()) {
      terminal.print(run);
    } else {
      terminal.print(RunReport.describe(run));
    }
    return RunReport.exit(List.of(run), true);
  }

  private Exit preview(Maintenance maintenance, Map<String, String> settings) {
    JsonNode preview = maintenance.preview(table, type(), settings);
    preview.path("warnings").forEach(warning -> terminal.note(warning.asText()));
    if (options.client.json()) {
      terminal.print(preview);
    } else if (preview.hasNonNull("reason")) {
      terminal.print(
          table + ": " + type() + " has nothing to do. " + preview.path("reason").asText());
    } else {
      show(preview);
      terminal.print("This is a preview, and nothing was changed. Add --force to do it.");
    }
    return Exit.OK;
  }
}
