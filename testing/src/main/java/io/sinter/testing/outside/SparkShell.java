package io.sinter.testing.outside;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.util.Base64;

/**
 * The far end of {@link Spark}. It calls Spark by reflection, so that no module compiles against
 * it.
 */
final class SparkShell {
  private SparkShell() {}

  /** Reads "NUMBER STATEMENT" lines, and answers "NUMBER rows|error TEXT", with texts in Base64. */
  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    Object session =
        call(
            Class.forName("org.apache.spark.sql.SparkSession").getMethod("builder").invoke(null),
            "getOrCreate");
    Object context = call(session, "sparkContext");
    context.getClass().getMethod("setLogLevel", String.class).invoke(context, "WARN");
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      String[] request = line.split(" ", 2);
      String statement = new String(Base64.getDecoder().decode(request[1]), UTF_8);
      try {
        Object result =
            session.getClass().getMethod("sql", String.class).invoke(session, statement);
        answer(request[0] + " rows ", call(call(result, "toJSON"), "collectAsList").toString());
      } catch (InvocationTargetException e) {
        StringWriter trace = new StringWriter();
        e.getTargetException().printStackTrace(new PrintWriter(trace));
        answer(request[0] + " error ", trace.toString());
      }
    }
    System.exit(0);
  }

  private static Object call(Object target, String method) throws ReflectiveOperationException {
    return target.getClass().getMethod(method).invoke(target);
  }

  private static void answer(String head, String text) {
    System.out.println(head + Base64.getEncoder().encodeToString(text.getBytes(UTF_8)));
  }
}
