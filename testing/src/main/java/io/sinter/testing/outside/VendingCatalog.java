package io.sinter.testing.outside;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.CatalogProperties;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;

/**
 * Stands before the reference catalog, and gives access to storage to the clients that ask for it.
 * The name of a table's namespace, in capitals, is its {@link Delegation}.
 */
public final class VendingCatalog implements AutoCloseable {
  /** The ways in which catalogs give access. */
  public enum Delegation {
    /** The client has keys of its own. */
    NONE,
    /** Keys for the table's location in {@code storage-credentials}, with their expiry. */
    VENDED,
    /** Such keys in {@code config}, with no word of their expiry, and Iceberg's own io-impl. */
    UNDATED,
    /** No keys: the catalog signs each request. */
    SIGNED
  }

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern TABLE = Pattern.compile("/v1/namespaces/([^/]+)/tables/[^/]+");
  private static final String ASKING = "X-Iceberg-Access-Delegation";

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final URI upstream;
  private final S3Server s3;
  private final S3FaultProxy front;
  private final HttpServer server;
  private volatile Duration lifetime = Duration.ofMinutes(15);

  public VendingCatalog(URI upstream, S3Server s3, S3FaultProxy front) throws IOException {
    this.upstream = upstream;
    this.s3 = s3;
    this.front = front;
    this.server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext("/", this::answer);
    server.start();
  }

  public URI uri() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** How long the front accepts the keys that are vended from now on. */
  public void lifetime(Duration ofKeys) {
    lifetime = ofKeys;
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      byte[] body = exchange.getRequestBody().readAllBytes();
      boolean asks = exchange.getRequestHeaders().containsKey(ASKING);
      if (path.endsWith("/sign")) {
        // Like a catalog that tells tenants apart, it signs only with the configured headers.
        reply(exchange, asks ? 200 : 400, asks ? sign(JSON.readTree(body)) : new byte[0]);
        return;
      }
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(upstream + exchange.getRequestURI().toString()))
              .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body))
              .build();
      HttpResponse<byte[]> response =
          client.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray()).join();
      Matcher table = TABLE.matcher(path);
      boolean load = request.method().equals("GET") && response.statusCode() == 200;
      reply(
          exchange,
          response.statusCode(),
          asks && load && table.matches()
              ? delegate(
                  (ObjectNode) JSON.readTree(response.body()),
                  Delegation.valueOf(table.group(1).toUpperCase(Locale.ROOT)))
              : response.body());
    }
  }

  private byte[] delegate(ObjectNode table, Delegation delegation) throws IOException {
    String location = table.at("/metadata/location").asText();
    ObjectNode config = table.putObject("config");
    switch (delegation) {
      case NONE -> {}
      case VENDED ->
          table
              .putArray("storage-credentials")
              .addObject()
              .put("prefix", location)
              .set("config", keys(location, true));
      case UNDATED ->
          config
              .put(CatalogProperties.FILE_IO_IMPL, "org.apache.iceberg.aws.s3.S3FileIO")
              .setAll(keys(location, false));
      case SIGNED -> config.put("s3.remote-signing-enabled", "true");
    }
    return JSON.writeValueAsBytes(table);
  }

  private ObjectNode keys(String location, boolean dated) {
    ObjectNode keys = JSON.valueToTree(s3.keysFor(location));
    Instant expiry = Instant.now().plus(lifetime);
    front.expire(keys.path("s3.session-token").asText(), expiry);
    return dated
        ? keys.put("s3.session-token-expires-at-ms", String.valueOf(expiry.toEpochMilli()))
        : keys;
  }

  private static byte[] sign(JsonNode asked) throws IOException {
    SdkHttpRequest.Builder request =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.fromValue(asked.path("method").asText()))
            .uri(URI.create(asked.path("uri").asText()));
    asked
        .path("headers")
        .forEachEntry(
            (name, values) ->
                request.putHeader(name, values.valueStream().map(JsonNode::asText).toList()));
    SdkHttpRequest signed =
        AwsV4HttpSigner.create()
            .sign(
                signing ->
                    signing
                        .identity(S3Server.ROOT)
                        .request(request.build())
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, S3Server.REGION.id())
                        .putProperty(AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED, false)
                        .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                        .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false))
            .request();
    return JSON.writeValueAsBytes(
        Map.of("uri", asked.path("uri").asText(), "headers", signed.headers()));
  }

  private static void reply(HttpExchange exchange, int status, byte[] body) throws IOException {
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
    exchange.getResponseBody().write(body);
  }
}
