package io.sinter.proxy.catalog;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.HostAndPort;
import io.vertx.core.net.TrustOptions;
import java.net.URI;
import java.util.function.Function;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.apache.iceberg.rest.RESTUtil;
import org.jspecify.annotations.Nullable;

/**
 * Where a catalog is.
 *
 * @param basePath still encoded; empty, or with a slash at its start and none at its end
 * @param ssl null to trust what the JVM does
 */
record UpstreamAddress(
    boolean tls, String host, int port, String basePath, @Nullable ClientSSLOptions ssl) {
  /** Vert.x copies the options for each request, and pools connections by their equality. */
  private record SharedTrustOptions(TrustManagerFactory managers) implements TrustOptions {
    @Override
    public TrustOptions copy() {
      return this;
    }

    @Override
    public TrustManagerFactory getTrustManagerFactory(Vertx vertx) {
      return managers;
    }

    @Override
    public Function<String, TrustManager[]> trustManagerMapper(Vertx vertx) {
      return host -> managers.getTrustManagers();
    }
  }

  /** Messages leave the URL out, since a wrong one may hold a password. */
  static UpstreamAddress of(String catalog, URI uri, @Nullable TrustManagerFactory trust) {
    boolean tls = "https".equalsIgnoreCase(uri.getScheme());
    String authority = uri.getRawAuthority();
    if (authority == null || !(tls || "http".equalsIgnoreCase(uri.getScheme()))) {
      throw invalid(catalog, "it is not an HTTP URL. Write it like http://HOST:PORT/PATH.");
    }
    if (authority.contains("@") || uri.getRawQuery() != null || uri.getRawFragment() != null) {
      throw invalid(
          catalog, "it contains a user, a query or a fragment. Give only host, port and path.");
    }
    // URI itself finds no host in a name with an underscore, which container networks allow.
    HostAndPort address = HostAndPort.parseAuthority(authority, tls ? 443 : 80);
    if (address == null || address.host().isEmpty() || address.port() < 1) {
      throw invalid(
          catalog, "its host or port cannot be read. Write it like http://HOST:PORT/PATH.");
    }
    String basePath = RESTUtil.stripTrailingSlash(URI.create(uri.toASCIIString()).getRawPath());
    if (basePath.endsWith(RestRoute.CONFIG_PATH)) {
      throw invalid(catalog, "it ends in /v1/config. Give only the part before that.");
    }
    ClientSSLOptions ssl =
        trust == null || !tls
            ? null
            : new ClientSSLOptions()
                .setHostnameVerificationAlgorithm("HTTPS")
                .setTrustOptions(new SharedTrustOptions(trust));
    return new UpstreamAddress(tls, address.host(), address.port(), basePath, ssl);
  }

  /** As in a Host header. */
  String authority() {
    return port == (tls ? 443 : 80) ? host : host + ":" + port;
  }

  boolean isSameAddress(UpstreamAddress other) {
    return host.equalsIgnoreCase(other.host)
        && port == other.port
        && basePath.equals(other.basePath);
  }

  static IllegalArgumentException invalid(String catalog, String reason) {
    return new IllegalArgumentException(
        "Cannot use the upstream URL of catalog " + catalog + ": " + reason);
  }

  RequestOptions requestOptions(HttpMethod method, String uri) {
    return new RequestOptions()
        .setMethod(method)
        .setSsl(tls)
        .setSslOptions(ssl)
        .setHost(host)
        .setPort(port)
        .setURI(basePath + uri);
  }
}
