package io.sinter.testing.outside;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Calls into an engine's JVM, over its standard input and output. A request is "NUMBER WORD..." and
 * its answer "NUMBER ok|error TEXT", with words and text in Base64. Calls run side by side.
 */
public final class Shell {
  /** The engine's end. */
  @FunctionalInterface
  public interface Handler {
    Object answer(String command, List<String> arguments) throws Exception;
  }

  private final ChildProcess program;
  private final Function<String, RuntimeException> failure;
  private final AtomicInteger calls = new AtomicInteger();

  /** {@code failure} makes an exception of the stack trace of a call that failed. */
  Shell(ChildProcess program, Function<String, RuntimeException> failure) {
    this.program = program;
    this.failure = failure;
  }

  String call(Object... words) {
    int number = calls.incrementAndGet();
    program.writeLine(
        number + Stream.of(words).map(word -> " " + encode(word.toString())).collect(joining()));
    MatchResult reply =
        program.awaitOutput(Pattern.compile("(?m)^" + number + " (ok|error) (\\S*)\n"));
    if (reply.group(1).equals("error")) {
      throw failure.apply(decode(reply.group(2)));
    }
    return decode(reply.group(2));
  }

  /** Starts an engine and answers requests. It ends the JVM, as the engine's threads would not. */
  public static void serve(Callable<Handler> engine) {
    try {
      Handler handler = engine.call();
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .forEach(line -> new Thread(() -> answer(handler, line.split(" ", -1))).start());
    } catch (Exception | LinkageError e) {
      e.printStackTrace(System.err);
    }
    Runtime.getRuntime().halt(1);
  }

  private static void answer(Handler handler, String[] request) {
    List<String> words = Stream.of(request).skip(1).map(Shell::decode).toList();
    try {
      Object result = handler.answer(words.get(0), words.subList(1, words.size()));
      System.out.println(request[0] + " ok " + encode(result.toString()));
    } catch (Exception | LinkageError e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      System.out.println(request[0] + " error " + encode(trace.toString()));
    }
  }

  private static String encode(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }

  private static String decode(String text) {
    return new String(Base64.getDecoder().decode(text), UTF_8);
  }
}
