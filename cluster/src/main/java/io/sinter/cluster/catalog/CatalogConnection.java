package io.sinter.cluster.catalog;

import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.StorageIO;
import java.io.IOException;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.ResourcePaths;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sinter's own client of one catalog. It connects when first used, so the catalog may be down until
 * then.
 */
final class CatalogConnection implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogConnection.class);
  private static final Map<String, String> DEFAULTS =
      Map.of(
          CatalogProperties.FILE_IO_IMPL,
          StorageIO.class.getName(),
          ClientProperties.HEADER + AccessDelegation.HEADER,
          AccessDelegation.CREDENTIALS,
          RESTCatalogProperties.METRICS_REPORTING_ENABLED,
          "false",
          // A cached table would come with the storage credentials of its first load.
          RESTCatalogProperties.TABLE_CACHE_MAX_ENTRIES,
          "0",
          RESTCatalogProperties.PAGE_SIZE,
          "1000",
          "rest.client.max-retries",
          "1",
          "rest.client.connection-timeout-ms",
          "10000",
          "rest.client.socket-timeout-ms",
          "120000");

  private final CatalogSettings settings;
  private final Consumer<Map<String, String>> connected;
  private final AccessDelegation delegation;
  private final MetadataReader metadata;
  private final ListingPages pages = new ListingPages();
  private @Nullable RESTCatalog client;

  CatalogConnection(
      CatalogSettings settings,
      Consumer<Map<String, String>> connected,
      MetadataReader metadata,
      InstantSource clock) {
    this.metadata = metadata;
    this.settings = settings;
    this.connected = connected;
    this.delegation = new AccessDelegation(settings.properties(), clock);
  }

  CatalogSettings settings() {
    return settings;
  }

  synchronized RESTCatalog client() {
    if (client == null) {
      Map<String, String> properties = new HashMap<>(DEFAULTS);
      properties.putAll(AuthDefaults.defaultsFor(settings.properties()));
      // A header in other letters would be sent beside its default.
      settings
          .properties()
          .keySet()
          .forEach(key -> properties.keySet().removeIf(key::equalsIgnoreCase));
      properties.putAll(settings.properties());
      properties.put(CatalogProperties.URI, settings.uri().toString());
      // With "refs", the statistics files of older snapshots are left out, and look like orphans.
      properties.put(RESTCatalogProperties.SNAPSHOT_LOADING_MODE, "all");
      RESTCatalog fresh = new RESTCatalog(this::http);
      try {
        fresh.initialize(settings.name(), properties);
      } catch (RuntimeException e) {
        close(fresh);
        throw new RESTException(e, "Cannot connect to catalog %s", settings.name());
      }
      client = fresh;
      connected.accept(fresh.properties());
    }
    return client;
  }

  /** Empty unless the table has been loaded. */
  Optional<AccessDelegation.Finding> delegationFor(TableIdentifier table) {
    return delegation.findingFor(
        ResourcePaths.forCatalogProperties(client().properties()).table(table));
  }

  private RESTClient http(Map<String, String> properties) {
    return RestCall.intercept(
        RestCall.intercept(TokenRenewal.client(properties, metadata), delegation), pages);
  }

  @Override
  public synchronized void close() {
    if (client != null) {
      close(client);
    }
  }

  private void close(RESTCatalog catalog) {
    try {
      catalog.close();
    } catch (IOException e) {
      LOG.warn("Cannot close the client of {}: {}", settings, Causes.describe(e));
    }
  }
}
