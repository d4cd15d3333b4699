package io.sinter.cli.command;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.client.AdminClient;
import io.sinter.cli.client.DottedName;
import io.sinter.cli.terminal.Terminal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code sinter explain}. */
@Command(
    name = "explain",
    description = "Say why a table is or is not being maintained, and what to change.",
    footer = {"%nExample:", "  sinter explain --table sales.orders"})
public final class ExplainCommand extends ServerCommand {
  @Option(names = "--table", required = true, paramLabel = "NS.TABLE", description = "The table.")
  private @Nullable DottedName table;

  public ExplainCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  JsonNode ask(AdminClient client) {
    return client.get(path(requireNonNull(table)) + "/explain");
  }

  @Override
  void show(JsonNode explanation) {
    terminal.print(DottedName.of(explanation) + ": " + explanation.path("summary").asText());
    if (explanation.hasNonNull("active-run")) {
      terminal.print("Active run: " + explanation.at("/active-run/id").asText());
    }
    if (explanation.hasNonNull("queue-place")) {
      terminal.print("Place in the queue: " + explanation.path("queue-place"));
    }
    terminal.print("Next check: " + Cells.time(explanation.path("next-check")));
    JsonNode today = explanation.path("today");
    if (today.isObject()) {
      terminal.print(
          "Rewritten today: %s in the table, %s in its catalog"
              .formatted(spent(today, "table"), spent(today, "catalog")));
    }
    JsonNode error = explanation.path("last-error");
    if (error.isObject()) {
      terminal.print(
          "Last error: %s run %s, at %s. %s"
              .formatted(
                  error.path("type").asText(),
                  error.path("id").asText(),
                  Cells.time(error.path("time")),
                  error.path("reason").asText()));
    }
    terminal.print("");
    terminal.table(
        List.of("TYPE", "*STATE", "NEXT CHECK", "*LAST RUN", "WHY"),
        Cells.rows(
            explanation.path("types"),
            type ->
                List.of(
                    type.path("type").asText(),
                    type.path("state").asText(),
                    Cells.time(type.path("next-check")),
                    Cells.text(type.at("/last-run/status")),
                    type.path("summary").asText())));
    showRefused(explanation.path("refused-files"));
    showPayoffs(explanation);
    showAdvice(explanation);
  }

  private static String spent(JsonNode today, String scope) {
    JsonNode budget = today.path(scope + "-budget");
    return Cells.size(today.path(scope + "-bytes"))
        + (budget.isNumber() ? " of " + Cells.size(budget) : "");
  }

  /** Locations and reasons are too long for columns. */
  private void showRefused(JsonNode refused) {
    JsonNode files = refused.path("files");
    if (files.isEmpty()) {
      return;
    }
    int count = refused.path("count").asInt();
    terminal.print("");
    terminal.print(
        count > files.size()
            ? "Refused files, the first %d of %d:".formatted(files.size(), count)
            : "Refused files:");
    for (JsonNode file : files) {
      terminal.print("  " + file.path("location").asText());
      terminal.print("    " + file.path("cause").asText() + ": " + file.path("reason").asText());
    }
  }

  private void showPayoffs(JsonNode explanation) {
    List<List<String>> rows =
        explanation
            .path("types")
            .valueStream()
            .filter(type -> type.hasNonNull("payoff"))
            .map(
                type ->
                    List.of(
                        type.path("type").asText(),
                        Cells.number(type.at("/payoff/reads-per-day")),
                        Cells.number(type.at("/payoff/files-saved-per-read")),
                        Cells.size(type.at("/payoff/bytes")),
                        Cells.number(type.at("/payoff/opens-saved-per-megabyte"))))
            .toList();
    if (!rows.isEmpty()) {
      terminal.print("");
      terminal.print("The estimates that order the queue:");
      terminal.table(
          List.of("TYPE", ">READS/DAY", ">FILES SAVED/READ", ">TO REWRITE", ">OPENS SAVED/DAY/MB"),
          rows);
    }
  }

  private void showAdvice(JsonNode explanation) {
    List<List<String>> rows =
        Stream.concat(Stream.of(explanation), explanation.path("types").valueStream())
            .flatMap(
                owner ->
                    owner
                        .path("blocks")
                        .valueStream()
                        .filter(block -> block.hasNonNull("advice"))
                        .map(
                            block ->
                                List.of(
                                    owner.path("type").asText("all"),
                                    block.path("rule").asText(),
                                    Cells.text(block.path("value")),
                                    Cells.text(block.path("threshold")),
                                    block.path("advice").asText())))
            .toList();
    if (!rows.isEmpty()) {
      terminal.print("");
      terminal.table(List.of("TYPE", "RULE", "HAS", "NEEDS", "WHAT TO CHANGE"), rows);
    }
  }
}
