package io.sinter.cli.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.ClientProperties;
import io.sinter.cluster.catalog.TrustedCertificates;
import io.sinter.engine.internal.storage.CatalogAnswer;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.proxy.http.JsonBody;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.Locale;
import java.util.Set;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLException;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells an upstream that is no Iceberg REST catalog from one that is merely down. */
final class UpstreamCheck {
  private static final Logger LOG = LoggerFactory.getLogger(UpstreamCheck.class);
  private static final int TIMEOUT_MILLIS = 3000;
  private static final int MAX_BYTES = 1 << 20;

  /** What a catalog answers to a caller without credentials, or when it is busy. */
  private static final Set<CatalogAnswer> PLAUSIBLE =
      Set.of(
          CatalogAnswer.UNAUTHENTICATED,
          CatalogAnswer.FORBIDDEN,
          CatalogAnswer.TIMED_OUT,
          CatalogAnswer.THROTTLED);

  private UpstreamCheck() {}

  /** Throws {@link IllegalArgumentException} if something else answers at the catalog's URI. */
  static void requireRestCatalog(CatalogSettings catalog) {
    try {
      HttpURLConnection http = open(catalog);
      try {
        checkResponse(catalog, http);
      } finally {
        http.disconnect();
      }
    } catch (IOException e) {
      // A handshake that is cut off can be a balancer whose catalog is down. A port without TLS
      // gives no status, and the JDK tells it from a TLS alert only by these words.
      if (e instanceof SSLException
          && (e.getCause() instanceof CertificateException
              || Causes.describe(e).contains("nrecognized SSL message"))) {
        throw notACatalog(
            catalog,
            "TLS fails: "
                + Causes.describe(e)
                + ". A private CA goes in the catalog property "
                + TrustedCertificates.CA_FILE);
      }
      warnUnreachable(
          catalog, e instanceof UnknownHostException ? "its host is unknown" : Causes.describe(e));
    }
  }

  private static HttpURLConnection open(CatalogSettings catalog) throws IOException {
    String warehouse = catalog.properties().get(CatalogProperties.WAREHOUSE_LOCATION);
    String query = warehouse == null ? "" : "?warehouse=" + URLEncoder.encode(warehouse, UTF_8);
    HttpURLConnection http =
        (HttpURLConnection)
            URI.create(catalog.uri() + "/v1/config" + query).toURL().openConnection();
    if (http instanceof HttpsURLConnection https) {
      TrustedCertificates.of(catalog.properties())
          .ifPresent(trust -> https.setSSLSocketFactory(trust.sslContext().getSocketFactory()));
    }
    http.setConnectTimeout(TIMEOUT_MILLIS);
    http.setReadTimeout(TIMEOUT_MILLIS);
    http.setInstanceFollowRedirects(false);
    http.setRequestProperty("Accept", JsonBody.CONTENT_TYPE);
    PropertyUtil.propertiesWithPrefix(catalog.properties(), ClientProperties.HEADER)
        .forEach((name, value) -> http.setRequestProperty(name, value.strip()));
    return http;
  }

  private static void checkResponse(CatalogSettings catalog, HttpURLConnection http)
      throws IOException {
    int status = http.getResponseCode();
    if (status >= 500) {
      warnUnreachable(catalog, "it answers " + status);
    } else if (status < 0) {
      throw notACatalog(catalog, "it does not speak HTTP");
    } else if (!PLAUSIBLE.contains(CatalogAnswer.of(status))) {
      JsonNode body = body(status < 400 ? http.getInputStream() : http.getErrorStream());
      boolean config = status == 200 && (body.has("defaults") || body.has("overrides"));
      // Catalogs with several warehouses refuse to give a config until one is named.
      boolean wantsWarehouse =
          body.path("error").toString().toLowerCase(Locale.ROOT).contains("warehouse");
      if (!config && !wantsWarehouse) {
        throw notACatalog(
            catalog, "it answers GET /v1/config with " + status + " and no Iceberg config");
      }
    }
  }

  private static JsonNode body(@Nullable InputStream in) throws IOException {
    try {
      return in == null ? MissingNode.getInstance() : JsonBody.parse(in.readNBytes(MAX_BYTES));
    } catch (JsonProcessingException | CharConversionException e) {
      return MissingNode.getInstance();
    }
  }

  private static void warnUnreachable(CatalogSettings catalog, String cause) {
    LOG.warn(
        "Catalog {} at {} is down ({}). Sinter starts anyway and keeps trying to connect.",
        catalog.name(),
        catalog.uri(),
        cause);
  }

  private static IllegalArgumentException notACatalog(CatalogSettings catalog, String cause) {
    return new IllegalArgumentException(
        "Cannot use %s as the upstream of catalog %s: %s. Give the URI that engines use for the catalog, with its base path."
            .formatted(catalog.uri(), catalog.name(), cause));
  }
}
