package io.sinter.cluster.catalog;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.util.EnvironmentUtil;

/**
 * The AWS keys of the clients that sign their requests to one catalog with SigV4. They come from
 * its properties, and so are stored and hidden as its other secrets are.
 *
 * @param secrets by access key id
 */
public record SigningKeys(String region, String service, Map<String, String> secrets) {
  private static final SigningKeys NONE = new SigningKeys("", "", Map.of());

  private static final String PREFIX = "proxy.sigv4.";
  private static final String ID = "access-key-id";
  private static final String SECRET = "secret-access-key";
  private static final Pattern PROPERTY =
      Pattern.compile(Pattern.quote(PREFIX) + "([\\w-]+)\\.(?:" + ID + "|" + SECRET + ")");
  private static final String REGION = "rest.signing-region";

  /** Throws {@link IllegalArgumentException}, which names properties and never their values. */
  public static SigningKeys of(CatalogSettings catalog) {
    Map<String, String> properties = EnvironmentUtil.resolveAll(catalog.properties());
    Map<String, String> clients = new HashMap<>();
    Map<String, String> secrets = new HashMap<>();
    for (String property : catalog.properties().keySet()) {
      if (!property.startsWith(PREFIX)) {
        continue;
      }
      Matcher parts = PROPERTY.matcher(property);
      if (!parts.matches()) {
        throw invalid(
            catalog,
            "%s is not like %sNAME.%s or %sNAME.%s"
                .formatted(property, PREFIX, ID, PREFIX, SECRET));
      }
      String client = PREFIX + parts.group(1) + ".";
      String id = require(catalog, properties, client + ID);
      String other = clients.put(id, client);
      if (other != null && !other.equals(client)) {
        throw invalid(catalog, client + ID + " is the same as " + other + ID + ". Remove one");
      } else if (id.equals(properties.getOrDefault("rest." + ID, "").strip())) {
        throw invalid(
            catalog, client + ID + " is Sinter's own key. Give the client a key of its own");
      }
      secrets.put(id, require(catalog, properties, client + SECRET));
    }
    return secrets.isEmpty()
        ? NONE
        : new SigningKeys(
            require(catalog, properties, REGION),
            properties.getOrDefault("rest.signing-name", "execute-api"),
            Map.copyOf(secrets));
  }

  @Override
  public String toString() {
    return secrets.size() + " signing keys";
  }

  private static String require(
      CatalogSettings catalog, Map<String, String> properties, String property) {
    String value = properties.getOrDefault(property, "").strip();
    if (value.isEmpty()) {
      throw invalid(catalog, "the property " + property + " is missing or empty");
    }
    return value;
  }

  private static IllegalArgumentException invalid(CatalogSettings catalog, String cause) {
    return new IllegalArgumentException(
        "Cannot use the clients' SigV4 keys of " + catalog + ": " + cause + ".");
  }
}
