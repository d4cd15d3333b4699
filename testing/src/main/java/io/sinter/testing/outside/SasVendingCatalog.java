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
import java.util.function.Supplier;
import org.apache.iceberg.CatalogProperties;

/**
 * Stands before the reference catalog, and sends a SAS token with each table. The token is in
 * {@code storage-credentials}, or for a {@code wasb} location in {@code config}, beside Iceberg's
 * own {@code io-impl}.
 */
public final class SasVendingCatalog implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final URI upstream;
  private final Supplier<String> tokens;
  private final HttpServer server;

  public SasVendingCatalog(URI upstream, Supplier<String> tokens) throws IOException {
    this.upstream = upstream;
    this.tokens = tokens;
    this.server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  public URI uri() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(upstream + exchange.getRequestURI().toString()))
              .method(
                  exchange.getRequestMethod(),
                  HttpRequest.BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()))
              .build();
      HttpResponse<byte[]> response =
          client.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray()).join();
      JsonNode json = JSON.readTree(response.body());
      byte[] body = json.has("metadata") ? vend((ObjectNode) json) : response.body();
      exchange.sendResponseHeaders(response.statusCode(), body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private byte[] vend(ObjectNode table) throws IOException {
    String location = table.at("/metadata/location").asText();
    ObjectNode config =
        location.startsWith("wasb")
            ? table
                .putObject("config")
                .put(CatalogProperties.FILE_IO_IMPL, "org.apache.iceberg.azure.adlsv2.ADLSFileIO")
            : table
                .putArray("storage-credentials")
                .addObject()
                .put("prefix", location)
                .putObject("config");
    config.put("adls.sas-token." + location.split("[@/]")[3], tokens.get());
    return JSON.writeValueAsBytes(table);
  }
}
