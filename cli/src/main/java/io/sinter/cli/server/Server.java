package io.sinter.cli.server;

import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.DataFolder;
import io.sinter.cli.config.RewriteLimits;
import io.sinter.cluster.Node;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.registry.Registry;
import io.sinter.cluster.registry.Vault;
import io.sinter.cluster.run.Jobs;
import io.sinter.cluster.store.Registrations;
import io.sinter.cluster.store.Store;
import io.sinter.engine.columnar.ColumnarMerger;
import io.sinter.engine.storage.Causes;
import io.sinter.proxy.admin.AdminPort;
import io.sinter.proxy.admin.AdminRoutes;
import io.sinter.proxy.admin.Tokens;
import io.sinter.proxy.catalog.CatalogPort;
import io.sinter.proxy.embedded.EmbeddedCatalog;
import io.sinter.proxy.http.PortCertificate;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.net.URI;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running Sinter, and the one place where its parts are put together. */
public final class Server implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  private final Deque<AutoCloseable> parts;
  private final Node node;
  private final Registry served;
  private final boolean embedded;
  private final String adminToken;
  private final URI catalogUri;
  private final URI adminUri;
  private volatile boolean ready;

  private Server(Configuration config, Clock clock, Deque<AutoCloseable> parts) {
    this.parts = parts;
    DataFolder folder = config.folder();
    own(folder.lock());
    this.adminToken = config.adminToken().or(folder::token).orElseGet(folder::generateToken);
    Tokens tokens = new Tokens(adminToken, config.readToken().orElse(null));
    PrometheusMeterRegistry registry = registry();
    Vertx vertx =
        Vertx.vertx(
            new VertxOptions()
                .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
    own(() -> vertx.close().await());
    PortCertificate certificate = config.certificate().map(files -> files.read(vertx)).orElse(null);

    Store store = own(Store.open(config.store(), clock));
    List<String> added =
        store.registrations().all().stream().map(Registrations.Registration::name).toList();
    // An empty catalog must not take the place of an added one.
    this.embedded = config.embedded() && !added.contains(CatalogPort.DEFAULT_CATALOG);
    List<CatalogSettings> upstreams = config.embedded() ? List.of() : config.catalogs();
    List<CatalogSettings> configured = embedded ? List.of(embed(vertx, config)) : upstreams;
    Catalogs catalogs = own(new Catalogs(config.policy()));
    Jobs jobs = new Jobs(own(merger(config.rewrites())));
    this.node = own(new Node(config.node(), catalogs, store, jobs, registry, clock));

    CatalogPort port = own(CatalogPort.start(vertx, config.catalogPort(), certificate, registry));
    port.expect(added);
    port.expect(configured.stream().map(CatalogSettings::name).toList());
    this.served =
        new Registry(
            node,
            new Vault(() -> config.secretKey().orElseGet(folder::secretKey)),
            new Mounting(port, node));
    served.start(configured);
    AdminPort admin =
        own(
            AdminPort.start(
                vertx,
                config.adminBind(),
                config.adminPort(),
                certificate,
                tokens,
                AdminRoutes.of(node, served, registry, () -> ready)));
    upstreams.forEach(UpstreamCheck::require);
    String scheme = certificate == null ? "http" : "https";
    this.catalogUri = address(scheme, config.catalogPort().bind(), port.port());
    this.adminUri = address(scheme, config.adminBind(), admin.port());
    if (certificate != null) {
      folder.recordCertificate(certificate.leaf());
    }
    folder.recordAdminUrl(adminUri);
    node.start();
    this.ready = true;
  }

  /**
   * Starts every part, and blocks until both ports listen. If one cannot start, none stays running.
   *
   * @throws RuntimeException whose message is the one line to show
   */
  public static Server start(Configuration config, Clock clock) {
    Deque<AutoCloseable> parts = new ArrayDeque<>();
    try {
      return new Server(config, clock, parts);
    } catch (RuntimeException e) {
      closeAll(parts);
      throw e;
    }
  }

  /** How files are rewritten, on a server and in a command alike. */
  static ColumnarMerger merger(RewriteLimits limits) {
    return new ColumnarMerger(limits.threads(), limits.memoryBytes());
  }

  /** Where engines on this machine connect. */
  public URI catalogUri() {
    return catalogUri;
  }

  public URI adminUri() {
    return adminUri;
  }

  public String adminToken() {
    return adminToken;
  }

  public Registry catalogs() {
    return served;
  }

  /** Whether the catalog {@code default} is the embedded one. */
  public boolean isEmbedded() {
    return embedded;
  }

  public Node node() {
    return node;
  }

  /** Lets requests in progress finish, and puts runs in progress back in the queue. */
  @Override
  public synchronized void close() {
    ready = false;
    closeAll(parts);
  }

  private CatalogSettings embed(Vertx vertx, Configuration config) {
    CatalogSettings settings = config.catalogs().get(0);
    URI uri = own(EmbeddedCatalog.start(vertx, config.folder().path())).uri();
    return new CatalogSettings(settings.name(), uri, settings.properties(), settings.policy());
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  private static PrometheusMeterRegistry registry() {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    List.of(
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new ProcessorMetrics(),
            new UptimeMetrics())
        .forEach(metrics -> metrics.bindTo(registry));
    return registry;
  }

  private static URI address(String scheme, String bind, int port) {
    String host = bind.equals("0.0.0.0") || bind.equals("::") ? "127.0.0.1" : bind;
    return URI.create(
        scheme
            + "://"
            + (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host)
            + ":"
            + port);
  }

  /** In the reverse of the order in which they started. */
  private static void closeAll(Deque<AutoCloseable> parts) {
    while (!parts.isEmpty()) {
      try {
        parts.pop().close();
      } catch (Exception e) {
        LOG.warn("Cannot stop cleanly: {}", Causes.describe(e));
      }
    }
  }
}
