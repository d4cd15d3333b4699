package io.sinter.cli.command;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.client.DottedName;
import io.sinter.cli.client.Maintenance;
import io.sinter.cli.terminal.Exit;
import io.sinter.cli.terminal.Terminal;
import io.sinter.engine.policy.Values;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sinter doctor}. */
@Command(
    name = "doctor",
    description =
        "Check catalog, token, storage and clock, and list what to know before enabling tables.",
    footer = {
      "%nExamples:",
      "  sinter doctor",
      "  sinter doctor --catalog-uri http://catalog:8181"
    })
public final class DoctorCommand implements Callable<Integer> {
  private static final int SHOWN_OF_A_KIND = 20;

  private final Terminal terminal;

  @Option(names = "--namespace", paramLabel = "NS", description = "Only this and those below it.")
  private @Nullable DottedName namespace;

  @Mixin private PlaceOptions options;

  public DoctorCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    try (Maintenance maintenance = options.open(terminal)) {
      JsonNode answer = maintenance.doctor(namespace == null ? List.of() : namespace.parts());
      if (options.client.json()) {
        terminal.print(answer);
      } else {
        answer.path("catalogs").forEach(this::print);
      }
      List<String> failed =
          answer
              .path("catalogs")
              .valueStream()
              .flatMap(report -> report.path("checks").valueStream())
              .filter(check -> check.path("status").asText().equals("failed"))
              .map(check -> check.path("name").asText())
              .toList();
      return (failed.isEmpty()
              ? Exit.OK
              : failed.contains("catalog") ? Exit.UNREACHABLE : Exit.FAILED)
          .code();
    }
  }

  private void print(JsonNode report) {
    terminal.print("Catalog " + report.path("catalog").asText());
    terminal.table(
        List.of("CHECK", "RESULT", "DETAIL"),
        report
            .path("checks")
            .valueStream()
            .map(
                check ->
                    Stream.of("name", "status", "message")
                        .map(key -> check.path(key).asText())
                        .toList())
            .toList());
    JsonNode findings = report.path("findings");
    terminal.print("");
    terminal.print(
        "Examined %s, with %s."
            .formatted(
                Values.counted(report.path("tables").asLong(), "table"),
                Values.counted(findings.size(), "finding")));
    findings
        .valueStream()
        .collect(
            groupingBy(
                finding -> finding.path("kind").asText(), LinkedHashMap::new, Collectors.toList()))
        .forEach(this::print);
  }

  private void print(String kind, List<JsonNode> findings) {
    terminal.print("");
    terminal.print(heading(kind));
    findings.stream()
        .limit(SHOWN_OF_A_KIND)
        .forEach(
            finding ->
                terminal.print(
                    "  " + DottedName.of(finding) + ": " + finding.path("message").asText()));
    if (findings.size() > SHOWN_OF_A_KIND) {
      terminal.print(
          "  And " + (findings.size() - SHOWN_OF_A_KIND) + " more, which -o json lists.");
    }
  }

  private static String heading(String kind) {
    return switch (kind) {
      case "skipped" -> "Tables that Sinter will skip";
      case "overlap" -> "Overlapping locations";
      case "gc-disabled" -> "Tables whose files may not be deleted";
      case "streaming" -> "Streaming writers";
      case "other-compactor" -> "Other compactors";
      case "unprotected" -> "Writers that are not protected";
      default -> kind;
    };
  }
}
