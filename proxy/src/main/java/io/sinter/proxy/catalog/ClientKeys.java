package io.sinter.proxy.catalog;

import java.util.Map;
import java.util.Optional;

/**
 * The SigV4 keys with which clients may sign their requests to one catalog.
 *
 * @param secrets by access key id
 */
public record ClientKeys(String region, String service, Map<String, String> secrets) {
  static final ClientKeys NONE = new ClientKeys("", "", Map.of());

  boolean isEmpty() {
    return secrets.isEmpty();
  }

  Optional<String> secretOf(String accessKeyId) {
    return Optional.ofNullable(secrets.get(accessKeyId));
  }

  @Override
  public String toString() {
    return secrets.size() + " client keys";
  }
}
