package io.sinter.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.cli.client.AdminClient;
import io.sinter.cli.client.DottedName;
import io.sinter.cli.terminal.Exit;
import io.sinter.cli.terminal.Terminal;
import io.sinter.engine.policy.Values;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sinter tables}. */
@Command(
    name = "tables",
    description = "List the tables and their health.",
    footer = {"%nExample:", "  sinter tables --namespace sales --sort health"})
public final class TablesCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Option(names = "--namespace", paramLabel = "NS", description = "Only this and those below it.")
  private @Nullable DottedName namespace;

  @Option(
      names = "--sort",
      paramLabel = "name|health",
      description = "health puts the worst first.")
  private String sort = "name";

  @Mixin private ClientOptions options;

  public TablesCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    JsonNode list = fetch(options.connect(terminal));
    list.path("warnings").forEach(warning -> terminal.note(warning.asText()));
    if (options.json()) {
      terminal.print(list);
    } else if (list.path("tables").isEmpty()) {
      terminal.print("There are no tables.");
    } else {
      terminal.table(
          List.of(
              "CATALOG",
              "TABLE",
              ">HEALTH",
              "ENABLED",
              ">DATA FILES",
              ">DELETE FILES",
              ">SIZE",
              ">AVERAGE",
              "LAST COMMIT",
              "COMMITS",
              "PROTECTED"),
          list.path("tables").valueStream().map(TablesCommand::row).toList());
      for (JsonNode table : list.path("tables")) {
        if (table.hasNonNull("problem")) {
          terminal.print(DottedName.of(table) + ": " + table.path("problem").asText());
        }
      }
    }
    return Exit.OK.code();
  }

  /** All pages, as one. */
  private JsonNode fetch(AdminClient client) {
    ArrayNode tables = JsonNodeFactory.instance.arrayNode();
    while (true) {
      List<String> query =
          new ArrayList<>(
              List.of(
                  AdminClient.parameter("sort", sort), "limit=1000", "offset=" + tables.size()));
      if (options.catalog != null) {
        query.add(AdminClient.parameter("catalog", options.catalog));
      }
      if (namespace != null) {
        query.add(AdminClient.parameter("namespace", AdminClient.namespace(namespace.parts())));
      }
      ObjectNode page = (ObjectNode) client.get("/tables", query);
      page.path("tables").forEach(tables::add);
      if (page.path("tables").isEmpty() || tables.size() >= page.path("total").asInt()) {
        return page.set("tables", tables);
      }
    }
  }

  private static List<String> row(JsonNode table) {
    return List.of(
        table.path("catalog").asText(),
        DottedName.of(table).toString(),
        table.path("health").path("score").asText("unknown"),
        table.path("enabled").asBoolean() ? "yes" : "no",
        table.path("data-files").asText("-"),
        table.path("delete-files").asText("-"),
        size(table.path("total-bytes")),
        size(table.path("average-file-size")),
        age(table.path("last-commit-time")),
        table.path("commit-path").asText("unknown"),
        verdict(table.path("writers-protected")));
  }

  private static String verdict(JsonNode flag) {
    return !flag.isBoolean() ? "unknown" : flag.asBoolean() ? "yes" : "no";
  }

  private static String size(JsonNode bytes) {
    return bytes.isNumber() ? Values.formatSize(bytes.asLong()) : "-";
  }

  private static String age(JsonNode time) {
    if (!time.isTextual()) {
      return "-";
    }
    long seconds =
        Math.max(0, Duration.between(Instant.parse(time.asText()), Instant.now()).toSeconds());
    // Its largest unit is enough.
    return Values.formatDuration(Duration.ofSeconds(seconds)).replaceFirst("(?<=[a-z]).*", "")
        + " ago";
  }
}
