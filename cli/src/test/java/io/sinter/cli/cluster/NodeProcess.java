package io.sinter.cli.cluster;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.TestAdminClient;
import io.sinter.testing.outside.PackagedSinter;
import io.sinter.testing.outside.Ports;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A node of the packaged server that keeps its address and its data folder across restarts. */
final class NodeProcess implements AutoCloseable {
  private final PackagedSinter sinter;
  private final Path folder;
  private final String address;
  private final Map<String, String> environment;
  private final ConcurrentWriters traffic;
  private PackagedSinter.Serving serving;

  /** {@code address} is that of its cluster port. */
  NodeProcess(
      PackagedSinter sinter,
      Path folder,
      String address,
      Map<String, String> settings,
      ConcurrentWriters traffic) {
    this.sinter = sinter;
    this.folder = folder;
    this.address = address;
    this.traffic = traffic;
    this.environment = new HashMap<>(settings);
    environment.put("SINTER_BIND", host());
    environment.put("SINTER_CLUSTER_PORT", address.split(":", 2)[1]);
    environment.put("SINTER_PORT", String.valueOf(Ports.free()));
    environment.put("SINTER_CLUSTER_MIN_MEMBERS", "2");
    environment.put("SINTER_JAVA_OPTS", "-Xmx512m");
  }

  /** Starts them all at once, and waits until they have found each other. */
  static void startTogether(List<NodeProcess> nodes) {
    nodes.stream()
        .map(node -> CompletableFuture.runAsync(node::start, task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    awaitWhole(nodes);
  }

  static void awaitWhole(List<NodeProcess> nodes) {
    await("one cluster")
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(300))
        .ignoreExceptions()
        .until(() -> nodes.stream().allMatch(node -> node.members().size() == nodes.size()));
  }

  /** The one of them that {@code members} has with this value, such as "leader" and "true". */
  static NodeProcess find(List<NodeProcess> nodes, String field, String value) {
    String address =
        nodes
            .get(0)
            .members()
            .valueStream()
            .filter(member -> member.path(field).asText().equals(value))
            .findAny()
            .orElseThrow()
            .path("address")
            .asText();
    return nodes.stream().filter(node -> node.address.equals(address)).findAny().orElseThrow();
  }

  String address() {
    return address;
  }

  String host() {
    return address.split(":", 2)[0];
  }

  URI catalogUri() {
    return serving.catalogUri();
  }

  TestAdminClient admin() {
    return new TestAdminClient(serving.adminUri(), PackagedSinter.TOKEN);
  }

  JsonNode members() {
    return admin().get("/api/v1/cluster").path("members");
  }

  void start() {
    serving = sinter.serve(folder, environment);
    traffic.use(serving.catalogUri());
  }

  void kill() {
    traffic.abandon(serving.catalogUri());
    serving.close();
  }

  void terminate() {
    traffic.drain(serving.catalogUri());
    serving.process().stop();
    serving.close();
  }

  void freeze() {
    traffic.drain(serving.catalogUri());
    serving.process().signal("STOP");
  }

  void wake() {
    serving.process().signal("CONT");
    traffic.use(serving.catalogUri());
  }

  @Override
  public void close() {
    if (serving != null) {
      serving.close();
    }
  }
}
