package io.sinter.cluster.service;

import io.sinter.cluster.api.CatalogInfo;
import io.sinter.cluster.api.EngineSetup;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.ClientProperties;
import io.sinter.cluster.registry.CatalogRegistry;
import io.sinter.engine.internal.storage.Redaction;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where engines reach a server's catalogs.
 *
 * @param publicUrl the setting, which goes before all else
 * @param port the address of the catalog port; null if this node has none
 * @param atAdminHost whether that port is best reached by the host name that reaches the admin
 *     port, as when it listens on every address, or both have one address and one certificate
 * @param embedded whether the catalog of the configuration is the embedded one
 */
public record EngineAccess(
    @Nullable URI publicUrl, @Nullable URI port, boolean atAdminHost, boolean embedded) {
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)https?://(localhost|127\\.[\\d.]+|\\[::1])([:/].*)?");
  private static final Pattern HOST = Pattern.compile("[\\w.-]+|\\[[\\p{XDigit}:.]+]");

  /** {@code host} is the one by which the caller has reached the admin port. */
  CatalogInfo describe(CatalogRegistry.Entry entry, String host) {
    CatalogSettings catalog = entry.settings();
    String engineUri = uri(catalog.name(), host).orElse(null);
    boolean own = isEmbedded(entry);
    return new CatalogInfo(
        catalog.name(),
        // The embedded catalog's own port is internal, and changes with each start.
        own && engineUri != null ? engineUri : catalog.uri().toString(),
        CatalogInfo.pathOf(catalog.name()),
        engineUri,
        entry.added() ? "api" : "configuration",
        own,
        ClientProperties.masked(catalog.properties()),
        new TreeMap<>(catalog.policy().properties()),
        catalog.storageRoots(),
        new TreeMap<>(catalog.fixedPolicy().properties()));
  }

  EngineSetup setup(CatalogRegistry.Entry entry, String host) {
    CatalogSettings catalog = entry.settings();
    String uri = uri(catalog.name(), host).orElse(null);
    if (uri == null) {
      String note =
          "This node has no catalog port. Ask a node with the proxy role, or give this one the setting public-url.";
      return new EngineSetup(null, List.of(), List.of(note));
    }
    Map<String, String> properties =
        engineProperties(uri, ClientProperties.masked(catalog.properties()));
    return new EngineSetup(
        uri,
        new EngineSnippets(catalog.name(), properties).all(isEmbedded(entry)),
        notes(entry, uri, properties));
  }

  private boolean isEmbedded(CatalogRegistry.Entry entry) {
    return embedded && !entry.added();
  }

  private Optional<String> uri(String catalog, String host) {
    String base;
    if (publicUrl != null) {
      base = publicUrl.toString();
    } else if (port == null) {
      return Optional.empty();
    } else if (atAdminHost && HOST.matcher(host).matches()) {
      base = port.getScheme() + "://" + host + ":" + port.getPort();
    } else {
      base = port.toString();
    }
    return Optional.of(
        (base.replaceFirst("/+$", "") + CatalogInfo.pathOf(catalog)).replaceFirst("/$", ""));
  }

  /** What chooses the warehouse is Sinter's own. What signs in is left for the engine's owner. */
  private static Map<String, String> engineProperties(String uri, Map<String, String> own) {
    Map<String, String> properties = new LinkedHashMap<>(Map.of("uri", uri));
    own.forEach(
        (key, value) -> {
          boolean signsIn = own.containsKey("credential") && key.matches("scope|oauth2-server-uri");
          if (signsIn
              || key.matches(
                  "warehouse|prefix|(?i)header\\.(?!authorization$|x-iceberg-access-delegation$).*")) {
            properties.put(key, value.equals(Redaction.MASK) ? "YOUR_VALUE" : value);
          }
        });
    if (own.containsKey("credential")) {
      properties.put("credential", "YOUR_CLIENT_ID:YOUR_CLIENT_SECRET");
    } else if (own.keySet().stream()
        .anyMatch(key -> key.matches("token|(?i)header\\.authorization"))) {
      properties.put("token", "YOUR_TOKEN");
    }
    return properties;
  }

  private List<String> notes(
      CatalogRegistry.Entry entry, String uri, Map<String, String> properties) {
    List<String> notes = new ArrayList<>();
    if (isEmbedded(entry)) {
      notes.add(
          "The embedded catalog keeps its tables on this server's disk, so engines must run on the same machine.");
      if (properties.containsKey("token")) {
        notes.add(
            "Replace YOUR_TOKEN with the value of the server's SINTER_EMBEDDED_TOKEN, or with the admin token.");
      }
    } else {
      notes.add(
          "Each engine keeps its own credentials and its settings for storage. Add them, and replace any value that starts with YOUR_.");
    }
    if (publicUrl == null) {
      notes.add(
          (LOOPBACK.matcher(uri).matches()
                  ? "This is a loopback address, which other machines cannot use. "
                  : "")
              + "If engines reach Sinter by another address, such as a load balancer or a mapped port, give it in the server's setting public-url.");
    }
    if (uri.startsWith("https")) {
      notes.add("Engines must trust the certificate of this address.");
    }
    if (entry.settings().properties().keySet().stream()
        .anyMatch(key -> key.matches("rest\\.(sigv4|signing)-.*"))) {
      notes.add(
          "An engine that signs with SigV4 needs its key among this catalog's proxy.sigv4 properties.");
    }
    return notes;
  }
}
