package io.sinter.testing.outside;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Spark with Iceberg, in a JVM and on a classpath of its own. Its default catalog is a REST one.
 */
public final class Spark implements AutoCloseable {
  /** The name of that catalog, as {@code CALL} needs it. */
  public static final String CATALOG = "lake";

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> OPENED =
      List.of(
          "java.lang",
          "java.lang.invoke",
          "java.net",
          "java.nio",
          "java.util",
          "java.util.concurrent",
          "sun.nio.ch",
          "sun.nio.cs",
          "sun.util.calendar");

  /** A statement failed, and Spark lives on. */
  public static final class StatementException extends RuntimeException {
    StatementException(String message) {
      super(message);
    }
  }

  private final ChildProcess program;
  private final Shell shell;

  private Spark(ChildProcess program) {
    this.program = program;
    this.shell = new Shell(program, StatementException::new);
  }

  /** As {@link #start}, tuned for short statements on small tables. */
  public static Spark small(Path folder, URI catalog, Map<String, String> settings) {
    Map<String, String> all = new TreeMap<>(settings);
    all.put("spark.sql.codegen.wholeStage", "false");
    all.put("spark.driver.extraJavaOptions", ChildProcess.SHORT_LIVED);
    all.put("spark.sql.streaming.pollingDelay", "250ms");
    return start(folder, catalog, all);
  }

  public static Spark small(Path folder, URI catalog) {
    return small(folder, catalog, Map.of());
  }

  /** Returns at once; the first statement waits for the start. {@code settings} are Spark's own. */
  public static Spark start(Path folder, URI catalog, Map<String, String> settings) {
    String prefix = "spark.sql.catalog." + CATALOG;
    Map<String, String> all = new TreeMap<>();
    all.put("spark.master", "local[2]");
    all.put("spark.ui.enabled", "false");
    all.put("spark.driver.host", "127.0.0.1");
    all.put("spark.local.dir", folder.toString());
    all.put("spark.sql.shuffle.partitions", "2");
    all.put("spark.sql.session.timeZone", "UTC");
    all.put(
        "spark.sql.extensions",
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions");
    all.put("spark.sql.defaultCatalog", CATALOG);
    all.put(prefix, "org.apache.iceberg.spark.SparkCatalog");
    all.put(prefix + ".type", "rest");
    all.put(prefix + ".uri", catalog.toString());
    all.put(prefix + ".cache-enabled", "false");
    all.putAll(settings);

    List<String> command = new ArrayList<>(List.of(Peer.SPARK.java()));
    command.add("-Xmx" + all.getOrDefault("spark.driver.memory", "3g"));
    Stream.ofNullable(all.get("spark.driver.extraJavaOptions"))
        .forEach(options -> command.addAll(List.of(options.split(" "))));
    OPENED.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    all.forEach((key, value) -> command.add("-D" + key + "=" + value));
    command.addAll(
        List.of("-cp", Peer.SPARK.classpathWith(SparkShell.class), SparkShell.class.getName()));
    return new Spark(new ChildProcess(folder, Map.of("SPARK_LOCAL_IP", "127.0.0.1"), command));
  }

  /** The statement's rows, each an object that lacks the columns which are null. */
  public synchronized List<JsonNode> sql(String statement) {
    String text = shell.call("sql", statement);
    try {
      return JSON.readTree(text).valueStream().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A streaming query that appends to {@code table}, and keeps its state in {@code folder}. */
  public SparkStream writeStream(Path folder, String table) {
    return new SparkStream(shell, "write", folder, table);
  }

  /** A streaming query that reads the appends to {@code table}, and skips other snapshots. */
  public SparkStream readStream(Path folder, String table) {
    return new SparkStream(shell, "read", folder, table);
  }

  public long pid() {
    return program.pid();
  }

  @Override
  public void close() {
    program.close();
  }
}
