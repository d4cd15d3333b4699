package io.sinter.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.engine.internal.storage.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import org.apache.iceberg.catalog.TableIdentifier;

/** A plain HTTP client of an admin port, which shares no code with the commands'. */
public record TestAdminClient(URI uri, String token) {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public record Answer(int status, String body) {
    public JsonNode json() {
      return Json.read(body, JsonNode.class);
    }

    public JsonNode expect(int expected) {
      assertThat(status).as(body).isEqualTo(expected);
      return json();
    }

    /** Asserts an error in Iceberg's shape. */
    public void refused(int expected, String... words) {
      JsonNode error = expect(expected).path("error");
      assertThat(error.path("code").asInt()).isEqualTo(expected);
      assertThat(error.path("type").asText()).isNotEmpty();
      assertThat(error.path("message").asText()).isNotEmpty();
      for (String word : words) {
        assertThat(error.path("message").asText()).contains(word);
      }
    }
  }

  /** The path of a table of the default catalog. */
  public static String table(TableIdentifier name) {
    return "/api/v1/catalogs/default/namespaces/%s/tables/%s"
        .formatted(encode(String.join("\u001f", name.namespace().levels())), encode(name.name()));
  }

  public TestAdminClient as(String other) {
    return new TestAdminClient(uri, other);
  }

  public JsonNode get(String path) {
    return send("GET", path, "").expect(200);
  }

  public Answer post(String path, Object body) {
    return send("POST", path, Json.write(body));
  }

  public JsonNode describe(TableIdentifier name) {
    return get(table(name));
  }

  /** The value of one series as it is scraped; empty if there is none. */
  public String metric(String series) {
    return send("GET", "/metrics", "")
        .body()
        .lines()
        .filter(line -> line.startsWith(series + " "))
        .map(line -> line.substring(series.length() + 1))
        .findAny()
        .orElse("");
  }

  /** Gives the run's id. */
  public String start(TableIdentifier name, String type) {
    return send("POST", table(name) + "/runs", "{\"type\": \"" + type + "\"}")
        .expect(202)
        .path("id")
        .asText();
  }

  public JsonNode ended(String run) {
    return await()
        .atMost(Duration.ofMinutes(5))
        .until(() -> get("/api/v1/runs/" + run), now -> now.hasNonNull("ended-at"));
  }

  /** {@code headers} are names and values by turns. */
  public Answer send(String method, String path, String body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(uri + path))
            .timeout(Duration.ofMinutes(2))
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    if (headers.length > 0) {
      request.headers(headers);
    }
    if (token != null) {
      request.header("Authorization", "Bearer " + token);
    }
    try {
      HttpResponse<String> response =
          HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
      return new Answer(response.statusCode(), response.body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
