package io.sinter.cli.server;

import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.SigningKeys;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.catalog.TrustedCertificates;
import io.sinter.cluster.discovery.TableRefresher;
import io.sinter.cluster.gate.CommitGates;
import io.sinter.cluster.registry.CatalogRegistry;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.proxy.catalog.CatalogEvent;
import io.sinter.proxy.catalog.CatalogPort;
import io.sinter.proxy.catalog.ClientKeys;
import io.sinter.proxy.commit.GatedCommitHandler;
import java.util.List;
import java.util.Map;

/** Joins each catalog on the catalog port to the node that maintains it. */
record CatalogPortFrontend(
    CatalogPort port, TableRefresher refresher, CommitGates gates, SnapshotFilesCache fileCache)
    implements CatalogRegistry.CatalogFrontend {
  @Override
  public void check(CatalogSettings catalog) {
    port.check(catalog.name(), catalog.uri());
  }

  @Override
  public Map<String, String> loopDetectionHeaders() {
    return port.loopDetectionHeaders();
  }

  @Override
  public void mount(CatalogSettings catalog) {
    String name = catalog.name();
    port.mount(
        name,
        catalog.uri(),
        TrustedCertificates.of(catalog.properties())
            .map(TrustedCertificates::trustManagers)
            .orElse(null),
        event -> observe(name, event),
        new GatedCommitHandler(name, gates, fileCache));
  }

  @Override
  public void setSigningKeys(String name, SigningKeys keys) {
    port.setSigningKeys(name, new ClientKeys(keys.region(), keys.service(), keys.secrets()));
  }

  @Override
  public void onConnected(String name, Map<String, String> properties) {
    port.setMaintainedWarehouse(name, properties);
  }

  @Override
  public void unmount(String name) {
    port.unmount(name);
  }

  private void observe(String catalog, CatalogEvent event) {
    if (event instanceof CatalogEvent.Changed changed) {
      refresher.refreshSoon(TableName.of(catalog, changed.table()));
    } else if (event instanceof CatalogEvent.Dropped dropped) {
      refresher.refreshSoon(TableName.of(catalog, dropped.table()));
    } else if (event instanceof CatalogEvent.Renamed renamed) {
      refresher.onRenamed(
          TableName.of(catalog, renamed.from()), TableName.of(catalog, renamed.to()));
    } else if (event instanceof CatalogEvent.NamespaceChanged changed) {
      refresher.onNamespaceChanged(catalog, List.of(changed.namespace().levels()));
    }
  }
}
