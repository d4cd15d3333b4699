package io.sinter.cluster.catalog;

import io.sinter.engine.policy.Layer;
import java.net.URI;
import java.util.Map;

/**
 * An upstream catalog.
 *
 * @param properties for Sinter's own client, as Iceberg's REST client takes them
 * @param policy the layer between the configuration's defaults and a namespace's properties
 */
public record CatalogSettings(String name, URI uri, Map<String, String> properties, Layer policy) {
  public CatalogSettings {
    properties = Map.copyOf(properties);
  }

  public static CatalogSettings of(String name, URI uri) {
    return new CatalogSettings(name, uri, Map.of(), new Layer("catalog " + name, Map.of()));
  }

  /** Leaves the properties out, since they can hold secrets. */
  @Override
  public String toString() {
    return "catalog " + name;
  }
}
