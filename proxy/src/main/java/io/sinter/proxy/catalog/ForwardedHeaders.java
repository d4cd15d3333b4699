package io.sinter.proxy.catalog;

import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.rest.RESTUtil;

/** Which headers cross the port. */
final class ForwardedHeaders {
  /** These describe one connection, not the message. */
  private static final Set<String> PER_HOP = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  static {
    PER_HOP.addAll(
        List.of(
            "Connection",
            "Expect",
            "Host",
            "Keep-Alive",
            "Proxy-Authenticate",
            "Proxy-Authorization",
            "Proxy-Connection",
            "TE",
            "Trailer",
            "Transfer-Encoding",
            "Upgrade"));
  }

  private ForwardedHeaders() {}

  /** Copies all but the per-hop headers and, unless asked, those that tell a request's origin. */
  static MultiMap copy(MultiMap from, MultiMap to, boolean withOrigin) {
    for (Map.Entry<String, String> header : from) {
      String name = header.getKey();
      if (!PER_HOP.contains(name) && (withOrigin || !TrustedForwarders.isForwardingHeader(name))) {
        to.add(name, header.getValue());
      }
    }
    if (from.contains(HttpHeaders.CONNECTION)) {
      for (String named : from.getAll(HttpHeaders.CONNECTION)) {
        for (String name : named.split(",")) {
          to.remove(name.strip());
        }
      }
    }
    return to;
  }

  /** Offers no encoding but gzip, for a reply that Sinter has to read. Clients also offer zstd. */
  static MultiMap acceptingOnlyGzip(MultiMap headers) {
    Optional<String> gzip =
        headers.getAll(HttpHeaders.ACCEPT_ENCODING).stream()
            .flatMap(offers -> Stream.of(offers.split(",")))
            .map(String::strip)
            .filter(offer -> offer.regionMatches(true, 0, "gzip", 0, 4))
            .findFirst();
    headers.remove(HttpHeaders.ACCEPT_ENCODING);
    gzip.ifPresent(offer -> headers.set(HttpHeaders.ACCEPT_ENCODING, offer));
    return headers;
  }

  /** Removes what was true only of the body that the client sent. */
  static MultiMap withoutBody(MultiMap headers) {
    return headers
        .remove(HttpHeaders.CONTENT_LENGTH)
        .remove(HttpHeaders.CONTENT_ENCODING)
        .remove(HttpHeaders.CONTENT_TYPE)
        .remove(HttpHeaders.CONTENT_MD5)
        .remove("Content-Digest")
        .remove(RESTUtil.IDEMPOTENCY_KEY_HEADER);
  }
}
