package io.sinter.cluster.store;

import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.store.CatalogStore.Registration;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The catalogs that a server has from its flags and its configuration, as a command with no server
 * needs them. It is stored as JSON, and holds no secret.
 *
 * @param ports the addresses of the server's catalog port
 * @param embeddedWarehouse the folder of the embedded catalog's tables, if that is the one catalog
 */
public record ServedCatalogs(
    List<Catalog> catalogs, List<URI> ports, @Nullable String embeddedWarehouse) {
  public static final ServedCatalogs NONE = new ServedCatalogs(List.of(), List.of(), null);

  private static final Set<String> SELECTING = Set.of("warehouse", "prefix");

  /** {@code selection} is those of its properties that choose the warehouse. */
  public record Catalog(Registration registration, Map<String, String> selection) {
    public static Catalog of(CatalogSettings settings) {
      Map<String, String> selection = new TreeMap<>(settings.properties());
      selection.keySet().retainAll(SELECTING);
      return new Catalog(
          new Registration(
              settings.name(),
              settings.uri(),
              settings.policy().properties(),
              "",
              settings.storageRoots(),
              settings.fixedPolicy().properties()),
          selection);
    }
  }
}
