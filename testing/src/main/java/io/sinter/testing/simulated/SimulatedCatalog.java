package io.sinter.testing.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.testing.ReferenceCatalog;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.zip.GZIPOutputStream;
import javax.net.ssl.SSLContext;
import org.apache.iceberg.rest.RESTCatalog;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;

/** The reference catalog behind another catalog's base path, prefix, sign-in and quirks. */
public final class SimulatedCatalog implements TestCatalog {
  private static final String TENANT = "tenant-1";
  private static final String CONFIG = "/v1/config";
  private static final String TOKENS = "/oauth/token";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /**
   * A request that was answered.
   *
   * @param user empty for a stranger
   * @param port the sender's, which tells its connections apart
   */
  public record RecordedRequest(String user, String method, String path, int status, int port) {}

  private final Dialect dialect;
  private final ReferenceCatalog reference;
  private final Server server = new Server();
  private final TokenIssuer issuer = new TokenIssuer();
  private final Set<Quirk> quirks = ConcurrentHashMap.newKeySet();
  private final Queue<RecordedRequest> seen = new ConcurrentLinkedQueue<>();
  private final Map<String, SimulatedResponse> byIdempotencyKey = new ConcurrentHashMap<>();
  private final Map<String, Integer> readOnly = new ConcurrentHashMap<>();
  private final Map<String, Runnable> beforeWrite = new ConcurrentHashMap<>();
  private final Map<String, Runnable> afterWrite = new ConcurrentHashMap<>();
  private final URI uri;

  /** Listens on a free loopback port, with TLS if there is a context. */
  public SimulatedCatalog(Dialect dialect, Path folder, @Nullable SSLContext tls) throws Exception {
    this.dialect = dialect;
    this.reference = ReferenceCatalog.start(Files.createDirectories(folder));
    ServerConnector connector = connector(server, tls);
    server.addConnector(connector);
    ServletContextHandler context = new ServletContextHandler(ServletContextHandler.NO_SESSIONS);
    context.getServletHandler().setDecodeAmbiguousURIs(true);
    context.addServlet(new ServletHolder(new Servlet()), "/*");
    server.setHandler(context);
    server.start();
    this.uri =
        URI.create(
            (tls == null ? "http://127.0.0.1:" : "https://localhost:")
                + connector.getLocalPort()
                + dialect.basePath);
    reset();
  }

  @Override
  public URI uri() {
    return uri;
  }

  public TokenIssuer issuer() {
    return issuer;
  }

  /** The catalog behind, which hides nothing and asks for nothing. */
  public ReferenceCatalog reference() {
    return reference;
  }

  @Override
  public Map<String, String> properties(String user) {
    Map<String, String> properties =
        new HashMap<>(
            switch (dialect.signIn) {
              case OAUTH2 ->
                  Map.of(
                      "credential",
                      user + ":" + TokenIssuer.secretOf(user),
                      "oauth2-server-uri",
                      uri.resolve(TOKENS).toString());
              case TOKEN -> Map.of("token", issuer.tokenFor(user));
              case SIGV4 ->
                  Map.of(
                      "rest.auth.type",
                      "sigv4",
                      "rest.signing-name",
                      dialect.label(),
                      "rest.signing-region",
                      SigV4Verifier.REGION,
                      "rest.access-key-id",
                      user,
                      "rest.secret-access-key",
                      TokenIssuer.secretOf(user));
            });
    if (dialect.warehouse != null) {
      properties.put("warehouse", dialect.warehouse);
    }
    if (dialect.header != null) {
      properties.put("header." + dialect.header, TENANT);
    }
    return properties;
  }

  @Override
  public Map<String, String> engineProperties(String user) {
    Map<String, String> properties = properties(user);
    if (has(Quirk.STRICT_VENDING) && !has(Quirk.REFUSES_VENDING)) {
      properties.put("header." + DelegationEffects.HEADER, DelegationEffects.KEYS);
    }
    return properties;
  }

  @Override
  public boolean has(Quirk quirk) {
    return quirks.contains(quirk);
  }

  @Override
  public boolean isFrom(String user, String authorization) {
    return dialect.signs()
        ? authorization.contains("Credential=" + user + "/")
        : issuer.userOf(authorization).filter(user::equals).isPresent();
  }

  @Override
  public RESTCatalog inspector() {
    return reference.client();
  }

  public List<RecordedRequest> requests() {
    return List.copyOf(seen);
  }

  public void add(Quirk quirk) {
    quirks.add(quirk);
  }

  /** Answers every change by this user with this status. */
  public void makeReadOnly(String user, int status) {
    readOnly.put(user, status);
  }

  /** Does something while the user's next change is on its way. */
  public void beforeNextWrite(String user, Runnable meanwhile) {
    beforeWrite.put(user, meanwhile);
  }

  /** Applies the user's next change, does something, and then answers 500. */
  public void loseNextReply(String user, Runnable meanwhile) {
    afterWrite.put(user, meanwhile);
  }

  /** Goes back to its dialect's own ways, and forgets the requests that it has seen. */
  public void reset() {
    quirks.addAll(dialect.quirks);
    quirks.retainAll(dialect.quirks);
    List.of(readOnly, beforeWrite, afterWrite).forEach(Map::clear);
    seen.clear();
  }

  @Override
  public void close() {
    try (reference) {
      server.stop();
    } catch (Exception e) {
      throw new IllegalStateException("Cannot stop the stand-in", e);
    }
  }

  /** A query or a form, in the order of its keys. */
  static Map<String, String> form(@Nullable String text) {
    Map<String, String> form = new TreeMap<>();
    for (String pair : text == null || text.isEmpty() ? new String[0] : text.split("&")) {
      String[] parts = pair.split("=", 2);
      form.put(
          URLDecoder.decode(parts[0], UTF_8),
          parts.length < 2 ? "" : URLDecoder.decode(parts[1], UTF_8));
    }
    return form;
  }

  private static ServerConnector connector(Server server, @Nullable SSLContext tls) {
    HttpConfiguration http = new HttpConfiguration();
    http.setUriCompliance(UriCompliance.UNSAFE);
    SslContextFactory.Server ssl = new SslContextFactory.Server();
    // A client that asks for the wrong name must notice that for itself.
    http.addCustomizer(new SecureRequestCustomizer(false));
    ssl.setSslContext(tls);
    ServerConnector connector =
        new ServerConnector(server, tls == null ? null : ssl, new HttpConnectionFactory(http));
    connector.setHost("127.0.0.1");
    return connector;
  }

  private SimulatedResponse answer(HttpServletRequest request, byte[] body, String user) {
    String path = request.getRequestURI();
    String routes =
        dialect.basePath + "/v1" + (dialect.prefix.isEmpty() ? "" : "/" + dialect.prefix);
    if (path.equals(TOKENS)) {
      return issuer.answer(form(new String(body, UTF_8)));
    } else if (user.isEmpty()) {
      return dialect.signs()
          ? SimulatedResponse.error(
              403, "InvalidSignatureException", "The signature does not match.")
          : SimulatedResponse.error(401, "NotAuthorizedException", "The token is not valid.");
    } else if (dialect.header != null && !TENANT.equals(request.getHeader(dialect.header))) {
      return SimulatedResponse.error(400, "BadRequestException", dialect.header + " is missing.");
    } else if (path.equals(dialect.basePath + CONFIG)) {
      return config(request);
    } else if (!path.startsWith(routes + "/")) {
      return SimulatedResponse.error(404, "NotFoundException", "There is no such route.");
    }
    String route = "/v1" + path.substring(routes.length());
    DelegationEffects delegation =
        new DelegationEffects(quirks, request.getHeader(DelegationEffects.HEADER));
    Optional<SimulatedResponse> refusal =
        QuirkEffects.refusal(quirks, route, request.getQueryString(), SimulatedResponse.parse(body))
            .or(() -> delegation.refusal(request.getMethod(), route));
    if (refusal.isPresent()) {
      return refusal.get();
    }
    boolean reads =
        Set.of("GET", "HEAD").contains(request.getMethod()) || route.endsWith("/metrics");
    SimulatedResponse reply =
        reads ? relay(request, route, body) : write(request, route, body, user);
    delegation.grant(reply.body());
    QuirkEffects.adaptPage(quirks, reply.body());
    return reply;
  }

  private SimulatedResponse config(HttpServletRequest request) {
    if (dialect.warehouse != null
        && !dialect.warehouse.equals(form(request.getQueryString()).get("warehouse"))) {
      return SimulatedResponse.error(
          404, "NoSuchWarehouseException", "Name a warehouse that exists.");
    }
    SimulatedResponse config = relay(request, CONFIG, new byte[0]);
    // Like the real ones, it takes its address from the request.
    URI asked = URI.create(request.getRequestURL().toString()).resolve(dialect.basePath);
    QuirkEffects.adaptConfig(dialect, asked, (ObjectNode) config.body());
    return config;
  }

  private SimulatedResponse write(
      HttpServletRequest request, String route, byte[] body, String user) {
    Optional.ofNullable(beforeWrite.remove(user)).ifPresent(Runnable::run);
    Integer status = readOnly.get(user);
    if (status != null) {
      return SimulatedResponse.error(status, "ReadOnlyException", "This catalog is read-only.");
    }
    String key = request.getHeader("Idempotency-Key");
    SimulatedResponse reply =
        key != null && quirks.contains(Quirk.IDEMPOTENCY_KEYS)
            ? byIdempotencyKey.computeIfAbsent(key, unseen -> relay(request, route, body))
            : relay(request, route, body);
    Runnable meanwhile = afterWrite.remove(user);
    if (meanwhile == null) {
      return reply;
    }
    meanwhile.run();
    return SimulatedResponse.error(500, "CommitStateUnknownException", "The reply was lost.");
  }

  private SimulatedResponse relay(HttpServletRequest request, String route, byte[] body) {
    String query = QuirkEffects.adaptQuery(quirks, request.getQueryString());
    if (!quirks.contains(Quirk.IGNORES_CASE)) {
      return send(request.getMethod(), route + query, body);
    }
    CaseInsensitiveNames stored =
        new CaseInsensitiveNames(path -> send("GET", path, new byte[0]).body());
    SimulatedResponse reply =
        send(
            request.getMethod(),
            stored.route(route) + query,
            stored.body(route, SimulatedResponse.parse(body)).toString().getBytes(UTF_8));
    CaseInsensitiveNames.echoNamespace(route, reply.body());
    return reply;
  }

  private SimulatedResponse send(String method, String route, byte[] body) {
    HttpResponse<byte[]> response =
        HTTP.sendAsync(
                HttpRequest.newBuilder(URI.create(reference.uri() + route))
                    .header("Content-Type", "application/json")
                    .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
                    .build(),
                HttpResponse.BodyHandlers.ofByteArray())
            .join();
    JsonNode json = SimulatedResponse.parse(response.body());
    if (json.get("metadata") instanceof ObjectNode metadata && metadata.has("table-uuid")) {
      QuirkEffects.adaptTable(quirks, metadata);
    }
    return new SimulatedResponse(response.statusCode(), json);
  }

  private final class Servlet extends HttpServlet {
    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      byte[] body = request.getInputStream().readAllBytes();
      String user =
          (dialect.signs()
                  ? SigV4Verifier.userOf(request, body, dialect.label())
                  : issuer.userOf(request.getHeader("Authorization")))
              .orElse("");
      SimulatedResponse reply = answer(request, body, user);
      seen.add(
          new RecordedRequest(
              user,
              request.getMethod(),
              request.getRequestURI(),
              reply.status(),
              request.getRemotePort()));
      response.setStatus(reply.status());
      if (reply.body().isMissingNode()) {
        return;
      }
      response.setContentType("application/json");
      boolean gzip =
          quirks.contains(Quirk.GZIP)
              && String.valueOf(request.getHeader("Accept-Encoding")).contains("gzip");
      if (gzip) {
        response.setHeader("Content-Encoding", "gzip");
      }
      try (OutputStream out =
          gzip ? new GZIPOutputStream(response.getOutputStream()) : response.getOutputStream()) {
        out.write(reply.body().toString().getBytes(UTF_8));
      }
    }
  }
}
