package io.sinter.cli.importing;

import io.sinter.cluster.catalog.ClientProperties;
import java.net.URL;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the {@code writer} of an OLake destination. */
final class OlakeDestination {
  private static final String TYPE = "catalog_type";
  private static final String URL = "rest_catalog_url";
  private static final String WAREHOUSE = "iceberg_s3_path";

  /** Any other type names a product that speaks REST, such as polaris. */
  private static final Set<String> NOT_REST = Set.of("glue", "jdbc", "hive");

  private OlakeDestination() {}

  static boolean matches(Map<String, String> writer) {
    return Stream.of(TYPE, URL, WAREHOUSE).anyMatch(writer::containsKey);
  }

  static ImportedCatalog read(Map<String, String> writer, String destination) {
    PropertyTranslator olake =
        new PropertyTranslator(writer)
            .rename(URL, ImportedCatalog.URI)
            .rename(WAREHOUSE, "warehouse")
            .keep("token|credential|scope")
            .rename("oauth2_uri", "oauth2-server-uri")
            .rename("rest_signing_name", "rest.signing-name")
            .rename("rest_signing_region", "rest.signing-region")
            .rename("rest_access_delegation", "header.X-Iceberg-Access-Delegation")
            .rename("aws_region", "client.region")
            .rename("aws_access_key", "s3.access-key-id")
            .rename("aws_secret_key", "s3.secret-access-key")
            .rename("aws_session_token", "s3.session-token")
            .rename("gcp_service_account_json", "gcp.auth.credentials-json")
            .rename("gcp_auth_scopes", "gcp.auth.scopes")
            .rename("gcp_project_id", "header.x-goog-user-project");
    String scheme =
        olake.read("s3_use_ssl").filter(ImportedCatalog::isTrue).isPresent()
            ? "https://"
            : "http://";
    Optional<String> endpoint = olake.read("s3_endpoint");
    endpoint.ifPresent(
        url -> olake.set("s3.endpoint", url.matches("(\\w+://|\\$\\{).*") ? url : scheme + url));
    // With an endpoint OLake uses path style, whatever this key says.
    if (olake.read("s3_path_style").filter(ImportedCatalog::isTrue).isPresent()
        || endpoint.isPresent()) {
      olake.set("s3.path-style-access", "true");
    }
    String type = olake.read(TYPE).orElse("glue").toLowerCase(Locale.ROOT);
    // Its many other types of authentication all come to a token or a credential.
    String authentication = olake.read("rest_auth_type").orElse("").toLowerCase(Locale.ROOT);
    if (type.equals("s3tables")) {
      olake.set("rest.signing-name", "s3tables");
    }
    if (olake.read("rest_signing_v_4").filter(ImportedCatalog::isTrue).isPresent()
        || authentication.equals("sigv4")
        || type.equals("s3tables")) {
      olake.signWithStorageKeys();
    } else if (type.equals("biglake") || authentication.matches("google|gcp")) {
      olake.set(ClientProperties.AUTH_TYPE, "google");
    } else if (authentication.equals("none") || authentication.matches("(\\w+\\.)+\\w+")) {
      olake.set(ClientProperties.AUTH_TYPE, authentication);
    }
    return olake.finish(
        destination.isEmpty() ? olake.read("catalog_name").orElse("olake_iceberg") : destination,
        NOT_REST.contains(type) ? type : ImportedCatalog.REST,
        "(rest|aws|s3|gcp|oauth2?)_.*");
  }
}
