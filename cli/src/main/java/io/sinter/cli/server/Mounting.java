package io.sinter.cli.server;

import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.catalog.Trust;
import io.sinter.cluster.gate.Gates;
import io.sinter.cluster.registry.Registry;
import io.sinter.cluster.watch.Watcher;
import io.sinter.engine.layout.Layouts;
import io.sinter.proxy.catalog.CatalogEvent;
import io.sinter.proxy.catalog.CatalogPort;
import io.sinter.proxy.commit.CommitPath;
import java.util.List;
import java.util.Map;

/** Joins each catalog on the catalog port to the node that maintains it. */
record Mounting(CatalogPort port, Watcher watcher, Gates gates, Layouts layouts)
    implements Registry.Front {
  @Override
  public void check(CatalogSettings catalog) {
    port.check(catalog.name(), catalog.uri());
  }

  @Override
  public Map<String, String> mark() {
    return port.mark();
  }

  @Override
  public void mount(CatalogSettings catalog) {
    String name = catalog.name();
    port.mount(
        name,
        catalog.uri(),
        Trust.of(catalog.properties()).map(Trust::managers).orElse(null),
        event -> observe(name, event),
        new CommitPath(name, gates, layouts));
  }

  @Override
  public void connected(String name, Map<String, String> properties) {
    port.maintain(name, properties);
  }

  @Override
  public void unmount(String name) {
    port.unmount(name);
  }

  private void observe(String catalog, CatalogEvent event) {
    if (event instanceof CatalogEvent.Changed changed) {
      watcher.changed(TableName.of(catalog, changed.table()));
    } else if (event instanceof CatalogEvent.Dropped dropped) {
      watcher.changed(TableName.of(catalog, dropped.table()));
    } else if (event instanceof CatalogEvent.Renamed renamed) {
      watcher.renamed(TableName.of(catalog, renamed.from()), TableName.of(catalog, renamed.to()));
    } else if (event instanceof CatalogEvent.NamespaceChanged changed) {
      watcher.namespaceChanged(catalog, List.of(changed.namespace().levels()));
    }
  }
}
