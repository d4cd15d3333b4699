package io.sinter.testing.outside;

import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * The far end of {@link Spark}. It calls Spark by reflection, so that no module compiles against
 * it.
 */
final class SparkShell {
  private final Object session;

  /** The streaming queries, by their folders. */
  private final Map<String, Object> queries = new ConcurrentHashMap<>();

  private SparkShell(Object session) {
    this.session = session;
  }

  public static void main(String[] args) {
    Shell.serve(() -> new SparkShell(startSession())::answer);
  }

  private static Object startSession() throws ReflectiveOperationException {
    Object session =
        call(
            Class.forName("org.apache.spark.sql.SparkSession").getMethod("builder").invoke(null),
            "getOrCreate");
    call(call(session, "sparkContext"), "setLogLevel", "WARN");
    return session;
  }

  private Object answer(String command, List<String> words) throws ReflectiveOperationException {
    String subject = words.get(0);
    return switch (command) {
      case "sql" -> call(call(call(session, "sql", subject), "toJSON"), "collectAsList");
      case "write" -> startWriter(subject, words.get(1));
      case "read" -> startReader(subject, words.get(1));
      case "drain" -> call(Objects.requireNonNull(queries.get(subject)), "processAllAvailable");
      case "stop" -> call(Objects.requireNonNull(queries.remove(subject)), "stop");
      default -> throw new IllegalArgumentException("No command " + command);
    };
  }

  private Object startWriter(String folder, String table) throws ReflectiveOperationException {
    Object schema = call(call(session, "table", table), "schema");
    Object source = call(call(session, "readStream"), "schema", schema);
    Object sink = sinkOf(call(source, "json", Path.of(folder, "rows").toString()), folder);
    // A file source takes every column for nullable.
    queries.put(folder, call(call(sink, "option", "check-nullability", "false"), "toTable", table));
    return "";
  }

  private Object startReader(String folder, String table) throws ReflectiveOperationException {
    Object source =
        call(call(session, "readStream"), "option", "streaming-skip-delete-snapshots", "true");
    source = call(source, "option", "streaming-skip-overwrite-snapshots", "true");
    Object sink = call(sinkOf(call(source, "table", table), folder), "format", "json");
    queries.put(folder, call(sink, "start", Path.of(folder, "rows").toString()));
    return "";
  }

  private static Object sinkOf(Object rows, String folder) throws ReflectiveOperationException {
    String checkpoint = Path.of(folder, "checkpoint").toString();
    return call(call(rows, "writeStream"), "option", "checkpointLocation", checkpoint);
  }

  private static Object call(Object target, String name, Object... arguments)
      throws ReflectiveOperationException {
    for (Method method : target.getClass().getMethods()) {
      Class<?>[] types = method.getParameterTypes();
      if (method.getName().equals(name)
          && types.length == arguments.length
          && IntStream.range(0, types.length).allMatch(i -> types[i].isInstance(arguments[i]))) {
        return Objects.requireNonNullElse(method.invoke(target, arguments), "");
      }
    }
    throw new NoSuchMethodException(target.getClass().getName() + "." + name);
  }
}
