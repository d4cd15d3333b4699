package io.sinter.cluster.service;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cluster.api.CatalogUpdate;
import io.sinter.cluster.api.NewCatalog;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.ClientProperties;
import io.sinter.cluster.catalog.TrustedCertificates;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.storage.Redaction;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a catalog's settings from a request to add or to change it. */
final class CatalogRequests {
  private CatalogRequests() {}

  /**
   * {@code former} is the catalog that it replaces, whose limits a new credential must not lift.
   */
  static CatalogSettings settings(NewCatalog request, @Nullable CatalogSettings former) {
    String name = request.name();
    if (name == null || request.uri() == null) {
      throw new IllegalArgumentException("Give the catalog a name and a uri.");
    }
    URI uri = uri(request.uri());
    CatalogSettings base = requireNonNullElse(former, CatalogSettings.of(name, uri));
    return new CatalogSettings(
        name,
        uri,
        RequestFields.map(request.properties(), "properties"),
        PolicyLayer.ofSettings("catalog " + name, RequestFields.map(request.policy(), "policy"))
            .requireInheritable(),
        storageRoots(request.storageRoots(), base),
        fixedPolicy(request.fixedPolicy(), base));
  }

  static CatalogSettings settings(CatalogUpdate request, CatalogSettings former) {
    Map<String, String> given = RequestFields.map(request.set(), "set");
    Map<String, String> kept = new HashMap<>(former.properties());
    for (String key : RequestFields.list(request.unset(), "unset")) {
      if (kept.remove(key) == null) {
        throw new IllegalArgumentException(
            "Cannot remove %s: the properties of %s are %s."
                .formatted(key, former, names(former.properties().keySet())));
      }
    }
    // A header in other letters is the same header.
    given.keySet().forEach(key -> kept.keySet().removeIf(key::equalsIgnoreCase));
    Map<String, String> properties = new HashMap<>(kept);
    properties.putAll(given);
    CatalogSettings changed =
        new CatalogSettings(
            former.name(),
            request.uri() == null ? former.uri() : uri(request.uri()),
            properties,
            former.policy(),
            storageRoots(request.storageRoots(), former),
            fixedPolicy(request.fixedPolicy(), former));
    requireSecretsStay(former, changed, kept);
    return changed;
  }

  /** The keys that only one of the two has, or that have different values. */
  static List<String> changedKeys(CatalogSettings one, CatalogSettings other) {
    return Stream.concat(one.properties().keySet().stream(), other.properties().keySet().stream())
        .distinct()
        .filter(key -> !Objects.equals(one.properties().get(key), other.properties().get(key)))
        .toList();
  }

  static String names(Collection<String> keys) {
    return keys.isEmpty() ? "none" : String.join(", ", new TreeSet<>(keys));
  }

  /** Otherwise whoever may change a catalog could read its secrets, from a server of their own. */
  private static void requireSecretsStay(
      CatalogSettings former, CatalogSettings changed, Map<String, String> kept) {
    List<String> moved = new ArrayList<>(changedKeys(former, changed));
    moved.removeIf(key -> !ClientProperties.mayRedirect(key));
    if (!former.uri().equals(changed.uri())) {
      moved.add("the URI");
    }
    Map<String, String> hidden = ClientProperties.masked(kept);
    hidden.values().retainAll(Set.of(Redaction.MASK));
    hidden.remove(TrustedCertificates.CA);
    if (!moved.isEmpty() && !hidden.isEmpty()) {
      throw new IllegalArgumentException(
          "Give %s again, since a change of %s could send what is stored to another server."
              .formatted(names(hidden.keySet()), names(moved)));
    }
  }

  private static List<String> storageRoots(@Nullable List<String> given, CatalogSettings former) {
    return given == null
        ? former.storageRoots()
        : RequestFields.list(given, "storage-roots").stream()
            .map(
                root ->
                    InvalidFieldsException.read(
                        "storage-roots", root, CatalogSettings::parseStorageRoot))
            .toList();
  }

  private static PolicyLayer fixedPolicy(
      @Nullable Map<String, String> given, CatalogSettings former) {
    return given == null
        ? former.fixedPolicy()
        : PolicyLayer.ofFixedPolicy(former.name(), RequestFields.map(given, "fixed-policy"));
  }

  private static URI uri(String text) {
    try {
      return new URI(text.strip().replaceFirst("/+$", ""));
    } catch (URISyntaxException e) {
      // The parser's message quotes the URI, which may hold a password.
      throw new IllegalArgumentException(
          "Cannot read the uri. Write it like http://HOST:PORT/PATH.");
    }
  }
}
