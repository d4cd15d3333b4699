package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.terminal.Exit;
import io.sinter.cli.terminal.Terminal;
import io.sinter.engine.internal.storage.Json;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;

/** What a command printed, and how it ended. */
public record CommandResult(int exit, String out, String err) {
  /** Runs {@code sinter} in this JVM. */
  public static CommandResult of(Map<String, String> environment, String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exit =
        Sinter.run(
            new Terminal(
                new PrintWriter(out, true), new PrintWriter(err, true), environment, false, false),
            args);
    return new CommandResult(exit, out.toString(), err.toString());
  }

  public CommandResult succeeded() {
    assertThat(exit).as("the exit code, after: %s%s", out, err).isZero();
    return this;
  }

  public JsonNode json() {
    return Json.read(succeeded().out, JsonNode.class);
  }

  /** Asserts that it ended with this code, and with one line that holds these words. */
  public void refused(Exit code, String... words) {
    assertThat(err).hasLineCount(1).contains(words).doesNotContain("Exception");
    assertThat(out).isEmpty();
    assertThat(exit).as(err).isEqualTo(code.code());
  }
}
