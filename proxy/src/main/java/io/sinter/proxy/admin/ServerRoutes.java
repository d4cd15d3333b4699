package io.sinter.proxy.admin;

import static io.sinter.proxy.admin.AdminRoute.get;
import static java.util.Objects.requireNonNull;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.sinter.cluster.api.Session;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * The routes about the server itself: health checks, metrics, the API's description and the caller.
 *
 * @param live whether the process works
 * @param ready whether the server takes traffic
 */
public record ServerRoutes(
    BooleanSupplier live, BooleanSupplier ready, PrometheusMeterRegistry registry, Clock clock) {
  private record Probe(String status) {}

  List<AdminRoute> routes() {
    return List.of(
        AdminRoute.raw("/health/live", Access.OPEN, request -> probe(live.getAsBoolean())),
        AdminRoute.raw("/health/ready", Access.OPEN, request -> probe(ready.getAsBoolean())),
        AdminRoute.raw("/metrics", Access.OPEN, this::metrics),
        AdminRoute.raw(AdminRoute.API + "/openapi.yaml", Access.READ, request -> openApi()),
        get("/session", Session.class, request -> session(request.caller())));
  }

  private static AdminReply probe(boolean up) {
    return AdminReply.json(up ? 200 : 503, new Probe(up ? "up" : "down"));
  }

  /** Serves one scrape at a time, since anyone may ask and thousands of tables take megabytes. */
  private synchronized AdminReply metrics(AdminRequest request) {
    boolean anonymous = request.caller().access() == Access.OPEN;
    String text = anonymous ? AnonymousMetrics.scrape(registry) : registry.scrape();
    return AdminReply.text(200, "text/plain; version=0.0.4; charset=utf-8", text);
  }

  private static AdminReply openApi() {
    try (InputStream in = requireNonNull(ServerRoutes.class.getResourceAsStream("openapi.yaml"))) {
      return new AdminReply(200, "application/yaml", Buffer.buffer(in.readAllBytes()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Session session(Caller caller) {
    return new Session(caller.token(), caller.access() == Access.ADMIN, clock.instant());
  }
}
