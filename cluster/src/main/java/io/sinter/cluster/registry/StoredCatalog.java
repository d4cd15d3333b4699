package io.sinter.cluster.registry;

import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.store.CatalogStore.Registration;
import io.sinter.engine.internal.policy.PolicyLayer;
import java.util.Map;
import java.util.Optional;

/**
 * A catalog that was added through the API, as read back from the store.
 *
 * @param decrypted false if the key does not open its properties, which are then left out
 */
public record StoredCatalog(CatalogSettings settings, boolean decrypted) {
  /** With no key, only a catalog that has no properties is decrypted. */
  public static StoredCatalog read(Registration stored, Optional<PropertyCipher> cipher) {
    Optional<Map<String, String>> properties =
        stored.sealedProperties().isEmpty()
            ? Optional.of(Map.of())
            : cipher.flatMap(key -> key.decrypt(stored));
    return new StoredCatalog(
        new CatalogSettings(
            stored.name(),
            stored.uri(),
            properties.orElse(Map.of()),
            new PolicyLayer("catalog " + stored.name(), stored.policy()),
            stored.storageRoots(),
            PolicyLayer.ofFixedPolicy(stored.name(), stored.fixedPolicy())),
        properties.isPresent());
  }
}
