package io.sinter.engine.internal.foreign;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sinter.testing.outside.ChildProcess;
import io.sinter.testing.outside.Python;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Calls the functions of {@code src/test/python} in one process, which starts only once. */
final class PythonCalls implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path folder;
  private final ChildProcess program;
  private int calls;

  PythonCalls(Path folder) {
    this.folder = folder;
    this.program = Python.start(folder, "serve_calls.py");
  }

  /** The target is a module and a function, with a dot between. Arguments travel as JSON. */
  JsonNode call(String target, Object... arguments) {
    int number = ++calls;
    try {
      program.writeLine(number + " " + target + " " + JSON.writeValueAsString(arguments));
      program.awaitOutput(Pattern.compile("(?m)^" + number + " done$"));
      Path file = folder.resolve(number + ".json");
      JsonNode answer = JSON.readTree(file.toFile());
      Files.delete(file);
      if (answer.has("error")) {
        throw new AssertionError(target + " failed:\n" + answer.get("error").asText());
      }
      return answer.get("result");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  <T> T call(Class<T> result, String target, Object... arguments) {
    return JSON.convertValue(call(target, arguments), result);
  }

  List<String> texts(String target, Object... arguments) {
    return call(target, arguments).valueStream().map(JsonNode::asText).toList();
  }

  @Override
  public void close() {
    program.close();
  }
}
