package io.sinter.testing.outside;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A child process, whose output goes to files. It is killed when it is closed, or this JVM ends.
 */
public final class ChildProcess implements AutoCloseable {
  /** For a JVM that ends before the optimising compiler has paid for itself. */
  static final String SHORT_LIVED = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final int SHOWN = 6000;

  private final String name;
  private final Process process;
  private final Path out;
  private final Path err;
  private final Thread killer;

  /** Starts it in {@code folder}. No {@code SINTER_*} variable of this process reaches it. */
  public ChildProcess(Path folder, Map<String, String> environment, List<String> command) {
    try {
      this.name = Path.of(command.get(0)).getFileName().toString();
      this.out = Files.createTempFile(Files.createDirectories(folder), name, ".out");
      this.err = Files.createTempFile(folder, name, ".err");
      ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
      builder.environment().keySet().removeIf(variable -> variable.startsWith("SINTER_"));
      builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
      builder.environment().putAll(environment);
      this.process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    this.killer = new Thread(process::destroyForcibly);
    Runtime.getRuntime().addShutdownHook(killer);
  }

  /** A system property that the Maven profile {@code outside} sets. */
  static String property(String name) {
    return requireNonNull(
        System.getProperty(name), () -> name + " is not set. Run mvn verify -Poutside.");
  }

  public String out() {
    return read(out);
  }

  public String err() {
    return read(err);
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Writes a line to its standard input. */
  public void writeLine(String line) {
    try {
      process.getOutputStream().write((line + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw failure("takes no input");
    }
  }

  /** Waits until its standard output holds a match, and fails if it ends first. */
  public MatchResult awaitOutput(Pattern pattern) {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (true) {
      boolean over = !process.isAlive() || Instant.now().isAfter(deadline);
      Matcher matcher = pattern.matcher(out());
      if (matcher.find()) {
        return matcher.toMatchResult();
      }
      if (over) {
        throw failure("did not print " + pattern);
      }
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
  }

  /** Waits for its end, and gives the exit code. */
  public int awaitExit() {
    try {
      if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
        process.destroyForcibly();
        throw failure("did not end");
      }
      return process.exitValue();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure("was not waited for");
    }
  }

  /** Waits for its end, which must be a success, and gives its standard output. */
  public String awaitSuccess() {
    int exit = awaitExit();
    if (exit != 0) {
      throw failure("ended with " + exit);
    }
    return out();
  }

  /** Sends SIGTERM, and waits. */
  public void stop() {
    process.destroy();
    awaitExit();
  }

  /** Sends SIGKILL, and waits. */
  public void kill() {
    process.destroyForcibly();
    awaitExit();
  }

  /** Sends a signal such as {@code STOP}, and does not wait for its effect. */
  public void signal(String signal) {
    try (ChildProcess kill =
        new ChildProcess(
            out.resolveSibling("."),
            Map.of(),
            List.of("sh", "-c", "kill -s " + signal + " " + process.pid()))) {
      kill.awaitSuccess();
    }
  }

  @Override
  public void close() {
    kill();
    Runtime.getRuntime().removeShutdownHook(killer);
  }

  private AssertionError failure(String what) {
    String text = out() + "\n" + err();
    return new AssertionError(
        name + " " + what + ":\n" + text.substring(Math.max(0, text.length() - SHOWN)));
  }

  private static String read(Path file) {
    try {
      // A line that is still being written can end in half a character.
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
