package io.sinter.testing.outside;

import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Trino in a JVM and on a classpath of its own, with one Iceberg REST catalog on local files. */
public final class Trino implements AutoCloseable {
  /** A statement failed, and Trino lives on. */
  public static final class QueryException extends RuntimeException {
    QueryException(String message) {
      super(message);
    }
  }

  private final ChildProcess program;
  private final Shell shell;

  private Trino(ChildProcess program) {
    this.program = program;
    this.shell = new Shell(program, QueryException::new);
  }

  /**
   * Returns at once; the first statement waits for the start. {@code properties} are those of a
   * catalog's file, such as {@code iceberg.rest-catalog.warehouse}.
   */
  public static Trino start(Path folder, URI catalog, Map<String, String> properties) {
    Map<String, String> all = new TreeMap<>();
    all.put("iceberg.catalog.type", "rest");
    all.put("iceberg.rest-catalog.uri", catalog.toString());
    all.put("fs.local.enabled", "true");
    all.put("local.location", "/");
    all.putAll(properties);

    List<String> command = new ArrayList<>(List.of(Peer.TRINO.java(), "-Xmx2g"));
    command.addAll(List.of(ChildProcess.SHORT_LIVED.split(" ")));
    command.add("--add-modules=jdk.incubator.vector");
    command.add("-Djava.io.tmpdir=" + folder.toAbsolutePath());
    command.addAll(
        List.of("-cp", Peer.TRINO.classpathWith(TrinoShell.class), TrinoShell.class.getName()));
    all.forEach((key, value) -> command.add(key + "=" + value));
    return new Trino(new ChildProcess(folder, Map.of(), command));
  }

  /** The statement's rows, each as its values in brackets, such as {@code [1, one]}. */
  public List<String> sql(String statement) {
    return shell.call("sql", statement).lines().toList();
  }

  @Override
  public void close() {
    program.close();
  }
}
