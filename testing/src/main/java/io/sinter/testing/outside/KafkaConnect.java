package io.sinter.testing.outside;

import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;

/** A Kafka broker and a Connect worker with Iceberg's sink, in a JVM of their own. */
public final class KafkaConnect implements AutoCloseable {
  private final ChildProcess program;
  private final Shell shell;

  /** Returns at once. {@code properties} are the catalog's, such as those for S3. */
  public KafkaConnect(Path folder, URI catalog, Map<String, String> properties) {
    List<String> arguments = new ArrayList<>(List.of("type=rest", "uri=" + catalog));
    properties.forEach((key, value) -> arguments.add(key + "=" + value));
    this.program = Drivers.start(folder, Peer.KAFKA, "KafkaDriver", arguments);
    this.shell = new Shell(program, IllegalStateException::new);
  }

  /** Creates a topic, and a connector that appends its records to {@code table} every second. */
  public Connector write(TableIdentifier table) {
    shell.call("start", table);
    return new Connector(table);
  }

  @Override
  public void close() {
    program.close();
  }

  /** One connector with its topic. */
  public final class Connector {
    private final TableIdentifier table;

    private Connector(TableIdentifier table) {
      this.table = table;
    }

    /** Sends rows, each a JSON object, to the topic. The connector commits them later. */
    public void produce(List<String> rows) {
      shell.call("produce", table, String.join("\n", rows));
    }

    /** Ends the connector and its tasks. Kafka keeps its offsets. */
    public void stop() {
      shell.call("stop", table);
    }

    /**
     * Starts a stopped connector, as if its coordinator had never noted a commit in Kafka. It is
     * offered all files again, and only the table can tell it which it has appended.
     */
    public void restartAndReplay() {
      shell.call("replay", table);
    }

    /** The stack traces of its failed tasks. Connect does not restart those. */
    public String failures() {
      return shell.call("failures", table);
    }
  }
}
