package io.sinter.proxy.catalog;

import io.sinter.proxy.embedded.EmbeddedCatalog;
import io.sinter.testing.DiskIO;
import io.sinter.testing.ReferenceCatalog;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.catalog.CatalogTests;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.view.ViewCatalogTests;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Apache's contract suites, for {@link CatalogContractTest} to run against a {@link Target}. */
final class ApacheSuites {
  static final String TARGET = "sinter.test.target";

  /** The catalog properties that the suites expect to find applied. */
  private static final Map<String, String> PROPERTIES =
      Map.of(
          "table-default.default-key1", "catalog-default-key1",
          "table-default.default-key2", "catalog-default-key2",
          "table-default.override-key3", "catalog-default-key3",
          "table-override.override-key3", "catalog-override-key3",
          "table-override.override-key4", "catalog-override-key4",
          "view-default.key1", "catalog-default-key1",
          "view-default.key2", "catalog-default-key2",
          "view-default.key3", "catalog-default-key3",
          "view-override.key3", "catalog-override-key3",
          "view-override.key4", "catalog-override-key4");

  private ApacheSuites() {}

  enum Target {
    REFERENCE,
    REFERENCE_THROUGH_SINTER,
    EMBEDDED_THROUGH_SINTER
  }

  /** An empty catalog for each test. */
  static final class Deployment implements BeforeEachCallback, AfterEachCallback {
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private Target target;
    private URI uri;

    @Override
    public void beforeEach(ExtensionContext context) {
      target = context.getConfigurationParameter(TARGET, Target::valueOf).orElseThrow();
    }

    RESTCatalog start(Path folder) {
      uri =
          target == Target.EMBEDDED_THROUGH_SINTER
              ? keep(EmbeddedCatalog.start(ProxiedCatalog.VERTX, folder, List.of())).uri()
              : keep(ReferenceCatalog.start(folder)).uri();
      if (target != Target.REFERENCE) {
        uri = keep(new ProxiedCatalog(uri)).uri();
      }
      return connect("client", Map.of());
    }

    RESTCatalog connect(String name, Map<String, String> properties) {
      Map<String, String> all = new HashMap<>(PROPERTIES);
      all.put(CatalogProperties.URI, uri.toString());
      all.put(CatalogProperties.FILE_IO_IMPL, DiskIO.class.getName());
      all.putAll(properties);
      RESTCatalog client = keep(new RESTCatalog());
      client.initialize(name, all);
      return client;
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
      for (AutoCloseable part : opened) {
        part.close();
      }
    }

    private <T extends AutoCloseable> T keep(T part) {
      opened.push(part);
      return part;
    }
  }

  static final class Tables extends CatalogTests<RESTCatalog> {
    @RegisterExtension final Deployment deployment = new Deployment();
    private RESTCatalog catalog;
    private Path folder;

    @BeforeEach
    void start(@TempDir Path empty) {
      folder = empty;
      catalog = deployment.start(folder);
    }

    @Override
    protected RESTCatalog catalog() {
      return catalog;
    }

    @Override
    protected RESTCatalog initCatalog(String name, Map<String, String> properties) {
      return deployment.connect(name, properties);
    }

    @Override
    protected String baseTableLocation(TableIdentifier table) {
      return folder.resolve("chosen").resolve(table.toString()).toString();
    }

    @Override
    protected boolean supportsVariant() {
      return true;
    }

    @Override
    protected boolean supportsNestedNamespaces() {
      return true;
    }

    @Override
    protected boolean supportsServerSideRetry() {
      return true;
    }

    @Override
    protected boolean requiresNamespaceCreate() {
      return true;
    }
  }

  static final class Views extends ViewCatalogTests<RESTCatalog> {
    @RegisterExtension final Deployment deployment = new Deployment();
    private RESTCatalog catalog;

    @BeforeEach
    void start(@TempDir Path folder) {
      catalog = deployment.start(folder);
    }

    @Override
    protected RESTCatalog catalog() {
      return catalog;
    }

    @Override
    protected RESTCatalog tableCatalog() {
      return catalog;
    }

    @Override
    protected boolean supportsServerSideRetry() {
      return true;
    }

    @Override
    protected boolean requiresNamespaceCreate() {
      return true;
    }
  }
}
