package io.sinter.cli.importing;

import io.sinter.cli.config.SettingsFile;
import io.sinter.cluster.catalog.ClientProperties;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a file of Trino's {@code etc/catalog} folder. */
final class TrinoCatalog {
  private static final String CONNECTOR = "connector.name";
  private static final String REST = "iceberg.rest-catalog.";
  private static final Pattern HEADER = Pattern.compile("\\s*([\\w-]+)\\s*:(.*)");

  private TrinoCatalog() {}

  static boolean matches(Map<String, String> settings) {
    return settings.containsKey(CONNECTOR) || settings.containsKey(REST + "uri");
  }

  static ImportedCatalog read(SettingsFile file, Map<String, String> settings) {
    PropertyTranslator trino =
        new PropertyTranslator(settings)
            .rename(REST + "uri", ImportedCatalog.URI)
            .rename(REST + "warehouse", "warehouse")
            .rename(REST + "prefix", "prefix")
            .rename(REST + "oauth2.credential", "credential")
            .rename(REST + "oauth2.token", "token")
            .rename(REST + "oauth2.scope", "scope")
            .rename(REST + "oauth2.server-uri", "oauth2-server-uri")
            .rename(REST + "oauth2.token-refresh-enabled", "token-refresh-enabled")
            .rename(REST + "oauth2.token-exchange-enabled", "token-exchange-enabled")
            .rename(REST + "signing-name", "rest.signing-name")
            .rename(REST + "google-project-id", "header.x-goog-user-project")
            .rename(REST + "google-json-key", "gcp.auth.credentials-json");
    for (String storage : List.of("s3.", "hive.s3.")) {
      trino
          .rename(storage + "endpoint", "s3.endpoint")
          .rename(storage + "region", "client.region")
          .rename(storage + "path-style-access", "s3.path-style-access")
          .rename(storage + "aws-access-key", "s3.access-key-id")
          .rename(storage + "aws-secret-key", "s3.secret-access-key");
    }
    trino.read(REST + "http-headers").ifPresent(list -> headers(file, list, trino));
    String security = trino.read(REST + "security").orElse("");
    if (security.equalsIgnoreCase("sigv4")
        || trino.read(REST + "sigv4-enabled").filter(ImportedCatalog::isTrue).isPresent()) {
      trino.signWithStorageKeys();
    } else if (security.equalsIgnoreCase("google")) {
      trino.set(ClientProperties.AUTH_TYPE, "google");
    }
    if (trino.read(REST + "vended-credentials-enabled").filter(ImportedCatalog::isTrue).isEmpty()
        && trino.has("s3.access-key-id")) {
      // Sinter asks for credentials by default, and a catalog that has none to vend can refuse.
      trino.set("header.X-Iceberg-Access-Delegation", "");
    }
    String connector = settings.getOrDefault(CONNECTOR, "iceberg");
    return trino.finish(
        String.valueOf(file.path().getFileName()).replaceFirst("(?<=.)\\.[^.]*$", ""),
        connector.matches("(?i)iceberg|lakehouse")
            ? settings.getOrDefault("iceberg.catalog.type", "hive_metastore")
            : connector,
        "(iceberg\\.rest-catalog|s3|hive\\.s3|gcs|azure)\\..*");
  }

  private static void headers(SettingsFile file, String list, PropertyTranslator trino) {
    for (String entry : list.split(",")) {
      Matcher header = HEADER.matcher(entry);
      if (!header.matches()) {
        throw file.invalid(REST + "http-headers is not a list like \"Name: value, Other: value\".");
      }
      trino.set(ClientProperties.HEADER + header.group(1), header.group(2).strip());
    }
  }
}
