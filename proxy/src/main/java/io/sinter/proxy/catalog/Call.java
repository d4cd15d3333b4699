package io.sinter.proxy.catalog;

import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;

/**
 * A client's request, placed in a catalog.
 *
 * @param mountPath where the port serves that catalog: empty, or {@code /catalogs/NAME}
 * @param uri the raw path and query, relative to the catalog's base
 * @param vouchedFor whether a trusted forwarder passed the request on
 */
record Call(
    HttpServerRequest request,
    Mount mount,
    String mountPath,
    String uri,
    Route route,
    boolean vouchedFor) {

  static boolean reads(HttpServerRequest request) {
    return request.method().equals(HttpMethod.GET) || request.method().equals(HttpMethod.HEAD);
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
    Headers.copy(request.headers(), target, vouchedFor);
    if (vouchedFor) {
      Forwarders.complete(request, target);
    }
    return target;
  }
}
