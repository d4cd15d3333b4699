package io.sinter.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.client.DottedName;
import io.sinter.cli.client.Maintenance;
import io.sinter.cli.terminal.Exit;
import io.sinter.cli.terminal.Terminal;
import io.sinter.engine.policy.Values;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sinter snapshots}. */
@Command(
    name = "snapshots",
    description =
        "List a table's snapshots, which are Sinter's own, and what keeps them from expiring.",
    footer = {"%nExample:", "  sinter snapshots --table sales.orders"})
public final class SnapshotsCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Option(names = "--table", required = true, paramLabel = "NS.TABLE", description = "The table.")
  private DottedName table;

  @Mixin private PlaceOptions options;

  public SnapshotsCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    try (Maintenance maintenance = options.open(terminal)) {
      JsonNode history = maintenance.snapshots(table);
      history.path("warnings").forEach(warning -> terminal.note(warning.asText()));
      if (options.client.json()) {
        terminal.print(history);
      } else {
        terminal.table(
            List.of("SNAPSHOT", "TIME", "OPERATION", "BY", "REFS", "EXPIRY"),
            history.path("snapshots").valueStream().map(SnapshotsCommand::row).toList());
        terminal.print("");
        showKeepers(terminal, history);
      }
      return Exit.OK.code();
    }
  }

  static void showKeepers(Terminal terminal, JsonNode document) {
    if (!document.path("kept").isEmpty()) {
      terminal.table(
          List.of("KEPT BY", ">OLD SNAPSHOTS", ">SIZE"),
          document
              .path("kept")
              .valueStream()
              .map(
                  keeper ->
                      List.of(
                          keeper.path("kind").asText() + " " + keeper.path("name").asText(),
                          keeper.path("snapshots").asText(),
                          Values.formatSize(keeper.path("bytes").asLong())))
              .toList());
      terminal.print("");
    }
  }

  private static List<String> row(JsonNode snapshot) {
    String keepers = joined(snapshot.path("kept-by"));
    return List.of(
        snapshot.path("snapshot-id").asText(),
        Instant.parse(snapshot.path("time").asText()).truncatedTo(ChronoUnit.SECONDS).toString(),
        snapshot.path("operation").asText(""),
        snapshot.hasNonNull("run")
            ? "sinter " + snapshot.path("summary").path("sinter.run-type").asText()
            : "",
        joined(snapshot.path("refs")),
        snapshot.path("expirable").asBoolean()
            ? "due"
            : keepers.isEmpty() ? "" : "kept by " + keepers);
  }

  private static String joined(JsonNode texts) {
    return texts.valueStream().map(JsonNode::asText).collect(Collectors.joining(", "));
  }
}
