package io.sinter.testing.outside;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The Python that {@code SINTER_TEST_PYTHON} names, which has PyIceberg, PyArrow and DuckDB. */
public final class Python {
  private Python() {}

  /** Runs a script to its end, which must be a success, and gives what it printed. */
  public static String run(Path folder, String script, Object... args) {
    try (ChildProcess program = start(folder, script, args)) {
      return program.awaitSuccess().strip();
    }
  }

  /** Starts a script of the module's {@code src/test/python}, with {@code folder} as its home. */
  public static ChildProcess start(Path folder, String script, Object... args) {
    String python =
        requireNonNull(
            System.getenv("SINTER_TEST_PYTHON"),
            "SINTER_TEST_PYTHON is not set. Point it at a Python with the packages of .ci/packages.txt.");
    List<String> command =
        new ArrayList<>(
            List.of(
                python,
                "-B",
                "-u",
                Path.of("src/test/python").resolve(script).toAbsolutePath().toString()));
    Stream.of(args).forEach(arg -> command.add(arg.toString()));
    // PyIceberg reads a configuration in the home folder, which could name real catalogs.
    return new ChildProcess(folder, Map.of("HOME", folder.toString()), command);
  }
}
