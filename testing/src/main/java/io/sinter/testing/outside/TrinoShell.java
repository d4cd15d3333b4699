package io.sinter.testing.outside;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The far end of {@link Trino}. It calls Trino by reflection, so that no module compiles against
 * it. Trino's testing server listens on loopback only, and has tracing off.
 */
final class TrinoShell {
  private static final String CATALOG = "lake";

  private TrinoShell() {}

  /** Its arguments are the catalog's properties, each as KEY=VALUE. */
  public static void main(String[] args) {
    Map<String, String> properties =
        Stream.of(args).map(arg -> arg.split("=", 2)).collect(toMap(kv -> kv[0], kv -> kv[1]));
    Shell.serve(
        () -> {
          PrintStream out = System.out;
          Object runner = start(properties);
          // Trino has sent it to its log.
          System.setOut(out);
          return (command, words) -> execute(runner, words.get(0));
        });
  }

  private static Object start(Map<String, String> properties) throws ReflectiveOperationException {
    Object builder =
        Class.forName("io.trino.testing.TestingSession")
            .getMethod("testSessionBuilder")
            .invoke(null);
    builder.getClass().getMethod("setCatalog", String.class).invoke(builder, CATALOG);
    Object session = builder.getClass().getMethod("build").invoke(builder);
    Class<?> type = Class.forName("io.trino.testing.StandaloneQueryRunner");
    Object runner = type.getConstructor(session.getClass()).newInstance(session);
    Object plugin =
        Class.forName("io.trino.plugin.iceberg.IcebergPlugin").getConstructor().newInstance();
    type.getMethod("installPlugin", Class.forName("io.trino.spi.Plugin")).invoke(runner, plugin);
    type.getMethod("createCatalog", String.class, String.class, Map.class)
        .invoke(runner, CATALOG, "iceberg", properties);
    return runner;
  }

  private static String execute(Object runner, String statement)
      throws ReflectiveOperationException {
    Object result = runner.getClass().getMethod("execute", String.class).invoke(runner, statement);
    List<?> rows = (List<?>) result.getClass().getMethod("getMaterializedRows").invoke(result);
    return rows.stream().map(Object::toString).collect(joining("\n"));
  }
}
