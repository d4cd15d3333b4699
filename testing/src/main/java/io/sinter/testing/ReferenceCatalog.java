package io.sinter.testing;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.FilterHolder;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** Apache's reference REST catalog, over {@link JdbcCatalog}, on a free loopback port. */
public final class ReferenceCatalog implements AutoCloseable {
  private final JdbcCatalog backend;
  private final Server server;
  private final URI uri;
  private final AtomicLong delayNanos;

  private ReferenceCatalog(JdbcCatalog backend, Server server, URI uri, AtomicLong delayNanos) {
    this.delayNanos = delayNanos;
    this.backend = backend;
    this.server = server;
    this.uri = uri;
  }

  /** Starts a catalog that keeps its database and its warehouse in {@code folder}. */
  public static ReferenceCatalog start(Path folder) {
    return start(folder, Map.of());
  }

  /** The same with other properties, such as a warehouse elsewhere. */
  public static ReferenceCatalog start(Path folder, Map<String, String> properties) {
    return start("127.0.0.1", folder, properties);
  }

  /** For a test in a network namespace of its own, whose addresses no one else can reach. */
  public static ReferenceCatalog startOn(String host, Path folder) {
    return start(host, folder, Map.of());
  }

  private static ReferenceCatalog start(String host, Path folder, Map<String, String> properties) {
    JdbcCatalog backend = backend(folder, properties);

    Server server = new Server();
    HttpConfiguration http = new HttpConfiguration();
    // Table names may hold encoded slashes and control characters, which Jetty refuses by default.
    http.setUriCompliance(UriCompliance.UNSAFE);
    ServerConnector connector = new ServerConnector(server, new HttpConnectionFactory(http));
    connector.setHost(host);
    server.addConnector(connector);

    ServletContextHandler context = new ServletContextHandler(ServletContextHandler.NO_SESSIONS);
    context.getServletHandler().setDecodeAmbiguousURIs(true);
    context.addServlet(
        new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(backend))), "/*");
    AtomicLong delayNanos = new AtomicLong();
    Filter delay =
        (request, response, chain) -> {
          LockSupport.parkNanos(delayNanos.get());
          chain.doFilter(request, response);
        };
    context.addFilter(new FilterHolder(delay), "/*", EnumSet.of(DispatcherType.REQUEST));
    server.setHandler(context);
    try {
      server.start();
    } catch (Exception e) {
      throw new IllegalStateException("Cannot start the reference catalog", e);
    }
    return new ReferenceCatalog(
        backend, server, URI.create("http://" + host + ":" + connector.getLocalPort()), delayNanos);
  }

  /** The same catalog with no HTTP in front of it. */
  public static JdbcCatalog backend(Path folder) {
    return backend(folder, Map.of());
  }

  private static JdbcCatalog backend(Path folder, Map<String, String> properties) {
    Map<String, String> all =
        new HashMap<>(
            Map.of(
                CatalogProperties.URI,
                "jdbc:sqlite:" + folder.resolve("catalog.db") + "?synchronous=OFF",
                CatalogProperties.WAREHOUSE_LOCATION,
                folder.resolve("warehouse").toAbsolutePath().toString(),
                CatalogProperties.FILE_IO_IMPL,
                DiskIO.class.getName(),
                CatalogProperties.CLIENT_POOL_SIZE,
                "1",
                "jdbc.schema-version",
                "V1"));
    all.putAll(properties);
    JdbcCatalog backend = new JdbcCatalog();
    backend.initialize("reference", all);
    return backend;
  }

  /** Iceberg's own client, for this catalog or for a proxy in front of it. */
  public static RESTCatalog client(URI uri, Map<String, String> properties) {
    Map<String, String> all = new HashMap<>();
    all.put(CatalogProperties.URI, uri.toString());
    all.put(CatalogProperties.FILE_IO_IMPL, DiskIO.class.getName());
    all.putAll(properties);
    RESTCatalog client = new RESTCatalog();
    client.initialize("client", all);
    return client;
  }

  public RESTCatalog client() {
    return client(uri, Map.of());
  }

  /** From now on each request waits this long first, as on its way to a distant catalog. */
  public void delayRequests(Duration delay) {
    delayNanos.set(delay.toNanos());
  }

  public URI uri() {
    return uri;
  }

  @Override
  public void close() {
    try {
      server.stop();
    } catch (Exception e) {
      throw new IllegalStateException("Cannot stop the reference catalog", e);
    }
    backend.close();
  }
}
