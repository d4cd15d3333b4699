package io.sinter.cluster.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.Pace;
import io.sinter.engine.policy.Values;
import io.sinter.engine.storage.CatalogAnswer;
import io.sinter.engine.storage.Causes;
import io.sinter.engine.storage.Json;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.auth.AuthProperties;
import org.apache.iceberg.rest.auth.OAuth2Properties;

/** Whether a catalog answers, and takes Sinter's identity. */
record Access(Check catalog, Check token) {
  private static final String CATALOG = "catalog";
  private static final String TOKEN = "token";

  static Access of(Catalogs catalogs, String name, Pace pace) {
    try {
      RESTCatalog client = pace.call(() -> catalogs.client(name));
      int namespaces = pace.call(client::listNamespaces).size();
      return new Access(
          Check.ok(CATALOG, "It lists " + Values.counted(namespaces, "top-level namespace") + "."),
          accepted(client.properties()));
    } catch (RuntimeException e) {
      if (!CatalogAnswer.of(e).rejectsIdentity()) {
        return new Access(
            Check.failed(CATALOG, Causes.describe(e)),
            Check.skipped(TOKEN, "The catalog does not answer."));
      }
      return new Access(
          Check.ok(CATALOG, "It answers."),
          Check.failed(
              TOKEN,
              "The catalog rejects Sinter's credentials. Check the catalog's properties and grants: "
                  + Causes.describe(e)));
    }
  }

  boolean works() {
    return catalog.status() == Check.Status.OK && token.status() != Check.Status.FAILED;
  }

  private static Check accepted(Map<String, String> properties) {
    String token = properties.get(OAuth2Properties.TOKEN);
    if (AuthProperties.AUTH_TYPE_SIGV4.equalsIgnoreCase(properties.get(AuthProperties.AUTH_TYPE))
        || Boolean.parseBoolean(properties.get("rest.sigv4-enabled"))) {
      return Check.ok(TOKEN, "Sinter's SigV4 signature is accepted.");
    } else if (properties.containsKey(OAuth2Properties.CREDENTIAL)) {
      return Check.ok(TOKEN, "Sinter's OAuth2 client credentials are accepted.");
    } else if (token == null) {
      return Check.ok(TOKEN, "The catalog accepts Sinter without a token.");
    }
    return expiry(token)
        .map(
            time ->
                Check.warning(
                    TOKEN,
                    "Sinter's token is accepted, but expires at "
                        + time
                        + ". Give the catalog a credential, and Sinter renews its tokens itself."))
        .orElse(Check.ok(TOKEN, "Sinter's token is accepted."));
  }

  /** Only a JSON Web Token tells. */
  private static Optional<Instant> expiry(String token) {
    String[] parts = token.split("\\.");
    if (parts.length != 3) {
      return Optional.empty();
    }
    try {
      JsonNode expiry = Json.MAPPER.readTree(Base64.getUrlDecoder().decode(parts[1])).path("exp");
      return expiry.isNumber()
          ? Optional.of(Instant.ofEpochSecond(expiry.asLong()))
          : Optional.empty();
    } catch (IOException | IllegalArgumentException | DateTimeException e) {
      return Optional.empty();
    }
  }
}
