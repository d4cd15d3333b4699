package io.sinter.proxy.catalog;

import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.NetUtil;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.rest.RESTUtil;

/** The load balancers whose {@code X-Forwarded-*} headers are believed. */
final class TrustedForwarders {
  static final String FOR = "X-Forwarded-For";

  private static final String FAMILY = "X-Forwarded-";
  private static final String HOST = "X-Forwarded-Host";
  private static final String PROTO = "X-Forwarded-Proto";
  private static final String PORT = "X-Forwarded-Port";
  private static final String PREFIX = "X-Forwarded-Prefix";

  private final List<IpSubnetFilterRule> ranges;

  TrustedForwarders(List<String> ranges) {
    this.ranges = ranges.stream().map(TrustedForwarders::parseRange).toList();
  }

  /** Whether a header tells where a request first came from. */
  static boolean isForwardingHeader(String header) {
    return header.regionMatches(true, 0, FAMILY, 0, FAMILY.length())
        || header.equalsIgnoreCase("Forwarded")
        || header.equalsIgnoreCase("X-Real-IP");
  }

  /** Whether a trusted sender passed this request on for somebody else. */
  boolean isTrusted(HttpServerRequest request) {
    if (ranges.isEmpty()
        || request.headers().names().stream().noneMatch(TrustedForwarders::isForwardingHeader)) {
      return false;
    }
    InetSocketAddress sender =
        new InetSocketAddress(
            NetUtil.createInetAddressFromIpAddressString(request.remoteAddress().hostAddress()), 0);
    return ranges.stream().anyMatch(range -> range.matches(sender));
  }

  /** Adds what the sender left out: given a host but no protocol, Lakekeeper assumes https. */
  static void addMissingHeaders(HttpServerRequest request, MultiMap headers) {
    List<String> hops = new ArrayList<>(headers.getAll(FOR));
    hops.add(request.remoteAddress().hostAddress());
    String proto = firstValue(request, PROTO).orElse(ownScheme(request));
    String host = firstValue(request, HOST).orElseGet(() -> requestedHost(request));
    HostAndPort address = HostAndPort.parseAuthority(host, -1);
    int port = address != null && address.port() > 0 ? address.port() : defaultPort(proto);
    headers
        .set(FOR, String.join(", ", hops))
        .set(PROTO, proto)
        .set(HOST, host)
        .set(PORT, firstValue(request, PORT).orElse(Integer.toString(port)));
  }

  /** The URL at which the client reached the port, without a slash at its end. */
  static String requestedUrl(HttpServerRequest request, boolean vouchedFor) {
    if (!vouchedFor) {
      return ownScheme(request) + "://" + requestedHost(request);
    }
    String proto = firstValue(request, PROTO).orElse(ownScheme(request));
    String host = firstValue(request, HOST).orElseGet(() -> requestedHost(request));
    boolean hasPort = host.lastIndexOf(':') > host.lastIndexOf(']');
    String port =
        firstValue(request, PORT)
            .filter(given -> !hasPort && !given.equals(Integer.toString(defaultPort(proto))))
            .map(given -> ":" + given)
            .orElse("");
    return RESTUtil.stripTrailingSlash(
        proto + "://" + host + port + firstValue(request, PREFIX).orElse(""));
  }

  private static String ownScheme(HttpServerRequest request) {
    return request.isSSL() ? "https" : "http";
  }

  private static String requestedHost(HttpServerRequest request) {
    String host = request.getHeader(HttpHeaders.HOST);
    return host != null
        ? host
        : NetUtil.toSocketAddressString(
            request.localAddress().hostAddress(), request.localAddress().port());
  }

  private static int defaultPort(String proto) {
    return proto.equalsIgnoreCase("https") ? 443 : 80;
  }

  /** A chain of forwarders lists a value each, the client's first. */
  private static Optional<String> firstValue(HttpServerRequest request, String header) {
    return Optional.ofNullable(request.getHeader(header))
        .map(values -> values.split(",", 2)[0].strip())
        .filter(value -> !value.isEmpty());
  }

  private static IpSubnetFilterRule parseRange(String text) {
    String[] parts = text.strip().split("/", 2);
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(parts[0]);
    try {
      if (address == null) {
        throw new IllegalArgumentException("Not an address");
      }
      int bits = parts.length > 1 ? Integer.parseInt(parts[1]) : address.getAddress().length * 8;
      return new IpSubnetFilterRule(address, bits, IpFilterRuleType.ACCEPT);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Cannot trust the forwarder \"%s\": it is not an IP address or a range like 10.0.0.0/8."
              .formatted(text),
          e);
    }
  }
}
