package io.sinter.cli.server;

import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.Setting;
import io.sinter.cli.config.SettingSources;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.registry.PropertyCipher;
import io.sinter.cluster.registry.StoredCatalog;
import io.sinter.cluster.registry.WarehouseId;
import io.sinter.cluster.store.CatalogStore.Registration;
import io.sinter.cluster.store.ServedCatalogs;
import io.sinter.engine.internal.policy.PolicyException;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.proxy.catalog.CatalogPort;
import java.io.File;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.exceptions.RESTException;

/**
 * Gives a command with no server the catalogs that a server of the same configuration and store
 * has, since cleanup must know the files of them all.
 */
record StandaloneCatalogs(Catalogs catalogs, CatalogSettings own, List<URI> ports) {
  private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");

  /**
   * Adds the command's own catalog and all others.
   *
   * @return the name of its own. If a server has it, that is the server's name, by which the store
   *     keeps its pauses, runs and deletion queue
   */
  static String addAll(
      Catalogs catalogs,
      SettingSources sources,
      CatalogSettings own,
      List<Registration> registered,
      ServedCatalogs served) {
    List<StoredCatalog> known = new ArrayList<>();
    Map<String, CatalogSettings> configured = Configuration.catalogsInFile(sources);
    configured.values().stream()
        .filter(other -> !other.name().equals(own.name()))
        .forEach(other -> known.add(new StoredCatalog(other, true)));
    // Without their secrets, these may not let the command in. Nothing is deleted then.
    for (ServedCatalogs.Catalog noted : inUse(served)) {
      CatalogSettings settings =
          StoredCatalog.read(noted.registration(), Optional.empty()).settings();
      if (known.stream().noneMatch(other -> other.settings().name().equals(settings.name()))) {
        CatalogSettings inFile = configured.get(settings.name());
        CatalogSettings reachable =
            inFile == null
                ? settings.withConnection(settings.uri(), noted.selection())
                : settings.withConnection(inFile.uri(), inFile.properties());
        known.add(new StoredCatalog(reachable, true));
      }
    }
    Optional<PropertyCipher> cipher =
        sources
            .find(Setting.SECRET_KEY)
            .or(sources.dataFolder()::existingSecretKey)
            .map(key -> new PropertyCipher(() -> key));
    // As on a server, the configuration overrides an added catalog of the same name.
    registered.stream()
        .filter(added -> !configured.containsKey(added.name()))
        .forEach(added -> known.add(StoredCatalog.read(added, cipher)));
    return new StandaloneCatalogs(catalogs, own, served.ports()).addAll(known);
  }

  /** A server with only added catalogs has an embedded one too, which stops along with it. */
  private static List<ServedCatalogs.Catalog> inUse(ServedCatalogs served) {
    String warehouse = served.embeddedWarehouse();
    String[] tables = warehouse == null ? null : new File(warehouse).list();
    return tables != null && tables.length == 0 ? List.of() : served.catalogs();
  }

  private String addAll(List<StoredCatalog> known) {
    List<StoredCatalog> same =
        known.stream().filter(other -> other.decrypted() && isOwn(other.settings())).toList();
    CatalogSettings adopted =
        same.stream()
            .map(StoredCatalog::settings)
            .max(Comparator.comparing(other -> other.name().equals(own.name())))
            .map(this::viaOwnConnection)
            .orElseGet(() -> withLimitsOfSameName(known));
    catalogs.put(adopted, properties -> {});
    known.stream().filter(other -> !same.contains(other)).forEach(this::addOther);
    return adopted.name();
  }

  /** The server's catalog, reached the command's way. */
  private CatalogSettings viaOwnConnection(CatalogSettings served) {
    return new CatalogSettings(
        served.name(),
        own.uri(),
        own.properties(),
        merged(served.policy(), own.policy()),
        served.storageRoots().isEmpty() ? own.storageRoots() : served.storageRoots(),
        merged(own.fixedPolicy(), served.fixedPolicy()));
  }

  /** It may be the server's catalog of that name, by an address that does not show it. */
  private CatalogSettings withLimitsOfSameName(List<StoredCatalog> known) {
    return new CatalogSettings(
        own.name(),
        own.uri(),
        own.properties(),
        own.policy(),
        own.storageRoots(),
        known.stream()
            .map(StoredCatalog::settings)
            .filter(other -> other.name().equals(own.name()))
            .map(CatalogSettings::fixedPolicy)
            .reduce(own.fixedPolicy(), StandaloneCatalogs::merged));
  }

  /** It goes by the source of the stronger layer, if that sets anything. */
  private static PolicyLayer merged(PolicyLayer weaker, PolicyLayer stronger) {
    return stronger.properties().isEmpty()
        ? weaker
        : stronger.withProperties(weaker.overriddenBy(stronger).properties());
  }

  private void addOther(StoredCatalog other) {
    CatalogSettings settings = other.settings();
    String name = settings.name();
    if (catalogs.names().contains(name)) {
      // No server's catalog can have such a name.
      settings =
          new CatalogSettings(
              name + " (of the server that uses this store)",
              settings.uri(),
              settings.properties(),
              settings.policy(),
              settings.storageRoots(),
              settings.fixedPolicy());
    }
    if (!other.decrypted()) {
      catalogs.addUnusable(
          settings,
          "The properties of catalog %s cannot be decrypted. Set SINTER_SECRET_KEY to the server's key, or give its --data-dir."
              .formatted(name));
      return;
    }
    try {
      catalogs.add(settings, properties -> {});
    } catch (PolicyException e) {
      catalogs.addUnusable(settings, Causes.describe(e));
    }
  }

  /** Taking two catalogs for one would hide tables from cleanup, so a doubt means no. */
  private boolean isOwn(CatalogSettings other) {
    URI address = address(own.uri());
    if (!address.equals(address(other.uri())) && !isPortOf(other.name(), address)) {
      return false;
    }
    try {
      return WarehouseId.of(address, own.properties())
              .equals(WarehouseId.of(address, other.properties()))
          || WarehouseId.of(address, connectedProperties(own))
              .equals(WarehouseId.of(address, connectedProperties(other)));
    } catch (RESTException | PolicyException e) {
      return false;
    }
  }

  /** Whether the server's catalog port serves that catalog at this address. */
  private boolean isPortOf(String name, URI address) {
    return ports.stream()
        .map(port -> address(port).toString())
        .anyMatch(
            root ->
                address.toString().equals(root + "/catalogs/" + name)
                    || (address.toString().equals(root)
                        && name.equals(CatalogPort.DEFAULT_CATALOG)));
  }

  /** The catalog's config can turn two names of a warehouse, or none, into one prefix. */
  private Map<String, String> connectedProperties(CatalogSettings settings) {
    try (Catalogs alone = new Catalogs(catalogs.defaults())) {
      alone.add(settings, properties -> {});
      return alone.client(settings.name()).properties();
    }
  }

  /** Names are not resolved, since one address can serve several catalogs by name. */
  private static URI address(URI uri) {
    if (uri.getHost() == null) {
      return uri;
    }
    String scheme = uri.getScheme().toLowerCase(Locale.ROOT);
    String host = uri.getHost().toLowerCase(Locale.ROOT);
    int usualPort = scheme.equals("https") ? 443 : 80;
    String name = LOOPBACK.contains(host) ? "localhost" : host;
    int port = uri.getPort() < 0 ? usualPort : uri.getPort();
    return URI.create(
        scheme + "://" + name + ":" + port + uri.getRawPath().replaceFirst("/+$", ""));
  }
}
