package io.sinter.benchmarks;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sinter.testing.outside.PackagedSinter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.catalog.TableIdentifier;

/** The packaged server with a heap of 1 GB, driven through its admin port. */
final class SinterServer implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final PackagedSinter.Serving server;

  SinterServer(Path folder, URI upstream, Map<String, String> catalogProperties) {
    this(PackagedSinter.unpack(folder), folder, flags(upstream, catalogProperties));
  }

  SinterServer(PackagedSinter packaged, Path folder, List<String> flags) {
    this(packaged, folder, "-Xmx1g", flags);
  }

  SinterServer(PackagedSinter packaged, Path folder, String heap, List<String> flags) {
    String options = heap + " " + System.getenv().getOrDefault("SINTER_JAVA_OPTS", "");
    this.server =
        packaged.serve(folder, Map.of("SINTER_JAVA_OPTS", options), flags.toArray(String[]::new));
  }

  URI catalogUri() {
    return server.catalogUri();
  }

  URI adminUri() {
    return server.adminUri();
  }

  long pid() {
    return server.process().pid();
  }

  JsonNode describe(TableIdentifier table) {
    return send("GET", path(table), "");
  }

  /** Runs it as a person would, and gives the ended run, which must have committed. */
  JsonNode compact(TableIdentifier table, String type) {
    JsonNode run = awaitEnd(start(table, type), () -> false);
    if (!run.path("status").asText().equals("success")) {
      throw new IllegalStateException("A run did not succeed: " + run);
    }
    return run;
  }

  JsonNode start(TableIdentifier table, String type) {
    return send("POST", path(table) + "/runs", "{\"type\": \"" + type + "\"}");
  }

  /** Runs it on the enabled tables under their policies, as a schedule would. */
  List<JsonNode> compactEnabled(String type) {
    return send("POST", "/runs", "{\"type\": \"" + type + "\"}")
        .path("runs")
        .valueStream()
        .map(run -> awaitEnd(run, () -> false))
        .toList();
  }

  /** Cancels the run as soon as it is {@code unwanted}. */
  JsonNode awaitEnd(JsonNode started, BooleanSupplier unwanted) {
    String path = "/runs/" + started.path("id").asText();
    JsonNode ended =
        await()
            .pollInSameThread()
            .pollInterval(Duration.ofMillis(50))
            .atMost(Duration.ofMinutes(30))
            .until(
                () -> {
                  if (unwanted.getAsBoolean()) {
                    exchange("POST", path + "/cancel", "");
                  }
                  return send("GET", path, "");
                },
                run -> run.hasNonNull("ended-at"));
    if (ended.path("status").asText().equals("failed")) {
      throw new IllegalStateException("A run failed: " + ended);
    }
    return ended;
  }

  @Override
  public void close() {
    server.process().stop();
    server.close();
  }

  private static List<String> flags(URI upstream, Map<String, String> catalogProperties) {
    List<String> flags = new ArrayList<>(List.of("--upstream", upstream.toString()));
    catalogProperties.forEach(
        (key, value) -> flags.addAll(List.of("--catalog-property", key + "=" + value)));
    return flags;
  }

  static String path(TableIdentifier table) {
    return "/catalogs/default/namespaces/%s/tables/%s".formatted(table.namespace(), table.name());
  }

  JsonNode send(String method, String path, String body) {
    HttpResponse<String> response = exchange(method, path, body);
    if (response.statusCode() / 100 != 2) {
      throw new IllegalStateException(method + " " + path + " was refused: " + response.body());
    }
    try {
      return JSON.readTree(response.body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private HttpResponse<String> exchange(String method, String path, String body) {
    HttpRequest request =
        HttpRequest.newBuilder(server.adminUri().resolve("/api/v1" + path))
            .header("Authorization", "Bearer " + PackagedSinter.TOKEN)
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build();
    return http.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
  }
}
