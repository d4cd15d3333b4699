package io.sinter.cli.server;

import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.registry.CatalogRegistry;
import io.sinter.proxy.catalog.CatalogPort;
import java.util.Map;

/** The frontend of a node that has no catalog port, and still takes an admin's requests. */
final class NoCatalogFrontend implements CatalogRegistry.CatalogFrontend {
  @Override
  public void check(CatalogSettings catalog) {
    CatalogPort.checkSyntax(catalog.name(), catalog.uri());
  }

  @Override
  public Map<String, String> loopDetectionHeaders() {
    return Map.of();
  }

  @Override
  public void mount(CatalogSettings catalog) {}

  @Override
  public void onConnected(String name, Map<String, String> properties) {}

  @Override
  public void unmount(String name) {}
}
