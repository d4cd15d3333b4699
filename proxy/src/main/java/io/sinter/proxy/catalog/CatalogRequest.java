package io.sinter.proxy.catalog;

import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;

/**
 * A client's request, and the catalog that it is for.
 *
 * @param mountPath where the port serves that catalog: empty or {@code /catalogs/NAME}, perhaps
 *     after {@code /readable}
 * @param uri the raw path and query, relative to the catalog's base
 * @param trusted whether a trusted forwarder passed the request on
 * @param keys those of the catalog that the client asked for, which need not be {@code mount}
 */
record CatalogRequest(
    HttpServerRequest request,
    MountedCatalog mount,
    String mountPath,
    String uri,
    RestRoute route,
    boolean trusted,
    ClientKeys keys) {

  static boolean isRead(HttpServerRequest request) {
    return request.method().equals(HttpMethod.GET) || request.method().equals(HttpMethod.HEAD);
  }

  /** Whether it is for the read-only catalog of readable views. */
  boolean isReadable() {
    return mountPath.startsWith(CatalogPort.READABLE_PATH);
  }

  static String pathOf(String uri) {
    int query = uri.indexOf('?');
    return query < 0 ? uri : uri.substring(0, query);
  }

  /** A fresh copy of the headers that go upstream. They are the client's, and Sinter adds none. */
  MultiMap headers() {
    return copyHeadersTo(HttpHeaders.headers());
  }

  MultiMap copyHeadersTo(MultiMap target) {
    ForwardedHeaders.copy(request.headers(), target, trusted);
    if (trusted) {
      TrustedForwarders.addMissingHeaders(request, target);
    }
    return target;
  }
}
