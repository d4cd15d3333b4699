package io.sinter.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.cli.client.DottedName;
import io.sinter.cli.client.Maintenance;
import io.sinter.cli.terminal.Exit;
import io.sinter.cli.terminal.Terminal;
import io.sinter.engine.policy.JobRegistry;
import io.sinter.engine.policy.RunType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sinter trigger}. */
@Command(
    name = "trigger",
    description = "Start runs now, on one table or on all enabled ones.",
    footer = {
      "%nExamples:",
      "  sinter trigger --table sales.orders --type medium --wait",
      "  sinter trigger --catalog-uri http://catalog:8181"
    })
public final class TriggerCommand implements Callable<Integer> {

  private final Terminal terminal;
  private final ObjectNode report = JsonNodeFactory.instance.objectNode();
  private final ArrayNode runs = report.putArray("runs");
  private final ArrayNode leftOut = report.putArray("left-out");
  private final ArrayNode warnings = report.putArray("warnings");

  @Option(
      names = "--table",
      paramLabel = "NS.TABLE",
      description = "This table, even if it is not enabled.")
  private @Nullable DottedName table;

  @Option(
      names = "--namespace",
      paramLabel = "NS",
      description = "The enabled tables in and below this.")
  private @Nullable DottedName namespace;

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      split = ",",
      defaultValue = "lite",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: lite")
  private List<RunType> types;

  @Option(
      names = "--wait",
      description = "Show the log and a progress bar, and exit with the outcome.")
  private boolean wait;

  @Mixin private RunOptions options;

  public TriggerCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    ServerCommand.requireAtMostOne(table, namespace);
    Instant deadline = options.deadline();
    List<RunType> turns = turns();
    try (Maintenance maintenance = options.open(terminal)) {
      for (RunType type : turns) {
        // A table has one run at a time, so each type waits for the one before it.
        boolean waits = wait || type != turns.get(turns.size() - 1);
        for (JsonNode started : start(maintenance, type)) {
          JsonNode run =
              waits ? RunReport.await(maintenance, started, deadline, terminal) : started;
          runs.add(run);
          say(RunReport.describe(run));
        }
      }
    }
    if (options.client.json()) {
      terminal.print(report);
    } else if (runs.isEmpty()) {
      terminal.print(
          "No run was started. Enable a table with sinter.enabled, or name one with --table.");
    }
    boolean broken = leftOut.valueStream().anyMatch(entry -> entry.path("broken").asBoolean());
    return (broken ? Exit.FAILED : RunReport.exit(runs.valueStream().toList(), wait)).code();
  }

  /** The types to run, in order. The highest compaction does the work of the lower ones. */
  private List<RunType> turns() {
    List<RunType> turns =
        new ArrayList<>(JobRegistry.types().stream().filter(types::contains).toList());
    List<RunType> compactions = turns.stream().filter(RunType::isCompaction).toList();
    for (int i = 0; i < compactions.size() - 1; i++) {
      turns.remove(compactions.get(i));
      warn(
          compactions.get(i)
              + " is left out, since "
              + compactions.get(compactions.size() - 1)
              + " does its work.");
    }
    return turns;
  }

  private List<JsonNode> start(Maintenance maintenance, RunType type) {
    if (table != null) {
      return List.of(maintenance.start(table, type, Map.of()));
    }
    JsonNode batch = maintenance.startAll(namespace, type);
    batch.path("warnings").forEach(warning -> warn(warning.asText()));
    for (JsonNode entry : batch.path("left-out")) {
      leftOut.add(entry);
      say(DottedName.of(entry) + ": left out. " + entry.path("reason").asText());
    }
    return batch.path("runs").valueStream().toList();
  }

  private void warn(String line) {
    warnings.add(line);
    terminal.note(line);
  }

  private void say(String line) {
    if (!options.client.json()) {
      terminal.print(line);
    }
  }
}
