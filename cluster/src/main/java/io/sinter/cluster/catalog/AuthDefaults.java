package io.sinter.cluster.catalog;

import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.rest.auth.AuthProperties;
import org.apache.iceberg.rest.auth.OAuth2Properties;

/** The properties with which Iceberg's auth managers sign Sinter in to a catalog. */
final class AuthDefaults {
  private AuthDefaults() {}

  /** What follows from the given properties, unless they say otherwise themselves. */
  static Map<String, String> defaultsFor(Map<String, String> given) {
    Map<String, String> defaults = new HashMap<>();
    if (given.containsKey(OAuth2Properties.CREDENTIAL)) {
      // Iceberg would refresh by token exchange, which most identity providers refuse, and which
      // no provider grants once the token is void.
      defaults.put(OAuth2Properties.TOKEN_EXCHANGE_ENABLED, "false");
    }
    if (given.containsKey(OAuth2Properties.CREDENTIAL)
        || given.containsKey(OAuth2Properties.TOKEN)) {
      defaults.put(AuthProperties.AUTH_TYPE, AuthProperties.AUTH_TYPE_OAUTH2);
    }
    if (given.containsKey(TrustedCertificates.CA)
        || given.containsKey(TrustedCertificates.CA_FILE)) {
      defaults.put("rest.client.tls.configurer-impl", PrivateCaConfigurer.class.getName());
    }
    return defaults;
  }
}
