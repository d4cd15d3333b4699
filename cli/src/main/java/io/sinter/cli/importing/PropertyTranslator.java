package io.sinter.cli.importing;

import io.sinter.cluster.catalog.ClientProperties;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Carries one program's keys over to those of Iceberg's Java client, and knows what is left. */
final class PropertyTranslator {
  private final Map<String, String> given;
  private final Set<String> unread;
  private final Map<String, String> properties = new HashMap<>();

  PropertyTranslator(Map<String, String> given) {
    this.given = given;
    this.unread = new HashSet<>(given.keySet());
  }

  /** Empty also if the value is. */
  Optional<String> read(String key) {
    unread.remove(key);
    return Optional.ofNullable(given.get(key)).filter(value -> !value.isEmpty());
  }

  /** For a key whose value turned out to have no counterpart. */
  void markUnread(String key) {
    unread.add(key);
  }

  /** Of several values for one property, the first stays. */
  PropertyTranslator set(String property, String value) {
    properties.putIfAbsent(property, value);
    return this;
  }

  PropertyTranslator rename(String key, String property) {
    read(key).ifPresent(value -> set(property, value));
    return this;
  }

  /** Takes the keys that match as they are. */
  PropertyTranslator keep(String pattern) {
    given.forEach(
        (key, value) -> {
          if (key.matches(pattern)) {
            unread.remove(key);
            set(key, value);
          }
        });
    return this;
  }

  boolean has(String property) {
    return properties.containsKey(property);
  }

  /** Where a program signs for the catalog with its keys for S3, Java's client wants them again. */
  void signWithStorageKeys() {
    set(ClientProperties.AUTH_TYPE, "sigv4");
    Map.of(
            "client.region", "rest.signing-region",
            "s3.access-key-id", "rest.access-key-id",
            "s3.secret-access-key", "rest.secret-access-key",
            "s3.session-token", "rest.session-token")
        .forEach(
            (from, to) ->
                Optional.ofNullable(properties.get(from)).ifPresent(value -> set(to, value)));
  }

  /** {@code worthTelling} matches the keys of which a person should hear if they were not read. */
  ImportedCatalog finish(String name, String type, String worthTelling) {
    return ImportedCatalog.of(
        name,
        type,
        properties,
        unread.stream()
            .filter(key -> key.matches(worthTelling) && !given.getOrDefault(key, "").isEmpty())
            .toList());
  }
}
