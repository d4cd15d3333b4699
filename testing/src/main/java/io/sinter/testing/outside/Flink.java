package io.sinter.testing.outside;

import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;

/** A Flink cluster in a JVM of its own, whose jobs write {@link Events} to a REST catalog. */
public final class Flink implements AutoCloseable {
  /** Iceberg's two sinks, {@code FlinkSink} and the newer {@code IcebergSink}. */
  public enum Sink {
    FLINK_SINK,
    ICEBERG_SINK
  }

  private final ChildProcess program;
  private final Shell shell;

  /** Returns at once. {@code properties} are the catalog's, such as those for S3. */
  public Flink(Path folder, URI catalog, Map<String, String> properties) {
    List<String> arguments = new ArrayList<>(List.of("uri=" + catalog));
    properties.forEach((key, value) -> arguments.add(key + "=" + value));
    this.program = Drivers.start(folder, Peer.FLINK, "FlinkDriver", arguments);
    this.shell = new Shell(program, IllegalStateException::new);
  }

  /** Starts a job on a table of {@link Events#SCHEMA}. */
  public Job write(TableIdentifier table, Sink sink, Events events) {
    return new Job(table, sink, events, "");
  }

  @Override
  public void close() {
    program.close();
  }

  /** A job that takes a checkpoint only when asked, and a few dozen events for each. */
  public final class Job {
    private final TableIdentifier table;
    private final Sink sink;
    private final Events events;
    private final String id;

    private Job(TableIdentifier table, Sink sink, Events events, String checkpoint) {
      this.table = table;
      this.sink = sink;
      this.events = events;
      this.id = shell.call("start", table, sink, events, checkpoint);
    }

    public String id() {
      return id;
    }

    /** Takes a checkpoint, and gives its path. The sink commits it a moment later. */
    public String checkpoint() {
      return shell.call("checkpoint", id);
    }

    /** Fails a task, and waits until Flink has restored the job from its last checkpoint. */
    public void crash() {
      shell.call("crash", id);
    }

    /** The stack traces of the job's failures, apart from those that {@link #crash} caused. */
    public String failures() {
      return shell.call("failures", id);
    }

    public void cancel() {
      shell.call("cancel", id);
    }

    /** Starts the same program under a new job id, from a checkpoint of this job or another. */
    public Job redeploy(String checkpoint) {
      return new Job(table, sink, events, checkpoint);
    }
  }
}
