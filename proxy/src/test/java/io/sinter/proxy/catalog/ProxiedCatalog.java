package io.sinter.proxy.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** A catalog port in front of one upstream, with a record of what it observed. */
final class ProxiedCatalog implements AutoCloseable {
  static final Vertx VERTX = Vertx.vertx();
  static final CatalogPortSettings DEFAULTS = CatalogPortSettings.of("127.0.0.1", 0);
  private static final HttpClient CLIENT =
      VERTX.createHttpClient(
          new HttpClientOptions().setKeepAlive(false).setMaxHeaderSize(1 << 20),
          new PoolOptions().setHttp1MaxSize(1000));

  final MeterRegistry registry = new SimpleMeterRegistry();
  final List<CatalogEvent> events = new CopyOnWriteArrayList<>();
  final CatalogPort port;
  volatile CommitHandler handler = CommitExchange::forward;

  ProxiedCatalog(URI upstream) {
    this(upstream, DEFAULTS);
  }

  ProxiedCatalog(URI upstream, CatalogPortSettings settings) {
    port = CatalogPort.start(VERTX, settings, null, registry);
    port.mount(
        CatalogPort.DEFAULT_CATALOG, upstream, null, events::add, commit -> handler.handle(commit));
  }

  static CatalogPortSettings withPublicUrl(URI url) {
    return new CatalogPortSettings(
        DEFAULTS.bind(), 0, url, List.of(), DEFAULTS.limits(), DEFAULTS.timeouts());
  }

  static CatalogPortSettings withTrustedForwarders(List<String> ranges) {
    return new CatalogPortSettings(
        DEFAULTS.bind(), 0, null, ranges, DEFAULTS.limits(), DEFAULTS.timeouts());
  }

  static CatalogPortSettings withLimits(CatalogPortSettings.Limits limits) {
    return new CatalogPortSettings(
        DEFAULTS.bind(), 0, null, List.of(), limits, DEFAULTS.timeouts());
  }

  static CatalogPortSettings withTimeouts(CatalogPortSettings.Timeouts timeouts) {
    return new CatalogPortSettings(
        DEFAULTS.bind(), 0, null, List.of(), DEFAULTS.limits(), timeouts);
  }

  URI uri() {
    return URI.create("http://127.0.0.1:" + port.port());
  }

  Reply get(String uri, String... headers) {
    return call("GET", uri, Buffer.buffer(), headers).await();
  }

  Reply post(String uri, String body, String... headers) {
    return call("POST", uri, Buffer.buffer(body), headers).await();
  }

  /** Sends the URI as it is written. Each header is like {@code "Name: value"}. */
  Future<Reply> call(String method, String uri, Buffer body, String... headers) {
    Promise<Reply> reply = Promise.promise();
    // On the event loop, so that no part of the reply passes before its reader is attached.
    VERTX.runOnContext(
        loop ->
            CLIENT
                .request(HttpMethod.valueOf(method), port.port(), "127.0.0.1", uri)
                .compose(
                    request -> {
                      for (String header : headers) {
                        String[] parts = header.split(": ", 2);
                        request.headers().add(parts[0], parts[1]);
                      }
                      return UpstreamPool.send(request, body);
                    })
                .compose(
                    response ->
                        response
                            .body()
                            .map(
                                bytes ->
                                    new Reply(response.statusCode(), response.headers(), bytes)))
                .onComplete(reply));
    return reply.future().timeout(30, TimeUnit.SECONDS);
  }

  /** Writes the text to a new connection. */
  Socket open(String request) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port.port());
    socket.setSoTimeout(30_000);
    socket.getOutputStream().write(request.getBytes(UTF_8));
    return socket;
  }

  /** Writes the text to a new connection, and reads until the port closes that. */
  String raw(String request) throws IOException {
    try (Socket socket = open(request)) {
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  /** Closes the port, which delivers what is pending, so that no later event is missed. */
  List<CatalogEvent> allEvents() {
    close();
    return events;
  }

  double count(String counter) {
    return registry.get(CatalogMeters.PREFIX + counter).counter().count();
  }

  @Override
  public void close() {
    port.close();
  }
}
