package io.sinter.proxy.catalog;

import static java.util.stream.Collectors.joining;

import io.sinter.proxy.http.HttpException;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The catalogs that the port serves, and which of them a request is for. */
final class MountedCatalogs {
  private static final String NAMED = "/catalogs/";
  private static final String MARK_HEADER = "Sinter-Trial";

  private final Map<String, MountedCatalog> byName = new ConcurrentHashMap<>();
  private final Map<String, ClientKeys> signingKeys = new ConcurrentHashMap<>();
  private final Set<String> expected = ConcurrentHashMap.newKeySet();
  private final String mark = UUID.randomUUID().toString();
  private final TrustedForwarders forwarders;

  MountedCatalogs(TrustedForwarders forwarders) {
    this.forwarders = forwarders;
  }

  @Nullable MountedCatalog get(String name) {
    return byName.get(name);
  }

  Map<String, String> loopDetectionHeaders() {
    return Map.of(MARK_HEADER, mark);
  }

  void expect(Collection<String> names) {
    expected.addAll(names);
  }

  void setSigningKeys(String name, ClientKeys keys) {
    signingKeys.put(name, keys);
  }

  void put(MountedCatalog mount) {
    byName.put(mount.name, mount);
  }

  @Nullable MountedCatalog remove(String name) {
    expected.remove(name);
    signingKeys.remove(name);
    return byName.remove(name);
  }

  List<MountedCatalog> all() {
    return List.copyOf(byName.values());
  }

  /** Throws a {@link HttpException} if the request is for no catalog. */
  CatalogRequest resolve(HttpServerRequest request) {
    if (mark.equals(request.getHeader(MARK_HEADER))) {
      throw HttpException.badRequest("This is Sinter's own catalog port, and not the real catalog");
    }
    String uri = originForm(request);
    String mountPath =
        uri.startsWith(CatalogPort.READABLE_PATH + "/") ? CatalogPort.READABLE_PATH : "";
    uri = uri.substring(mountPath.length());
    String name = CatalogPort.DEFAULT_CATALOG;
    if (uri.startsWith(NAMED)) {
      String path = CatalogRequest.pathOf(uri);
      int end = path.indexOf('/', NAMED.length());
      String named = end < 0 ? path : path.substring(0, end);
      name = named.substring(NAMED.length());
      uri = (end < 0 ? "/" : "") + uri.substring(named.length());
      mountPath += named;
    }
    MountedCatalog mount = byName.get(name);
    if (mount == null) {
      // While Sinter starts, a 404 would tell a running client that its table is gone.
      if (expected.contains(name)) {
        throw RequestRejector.unavailable("it is still starting");
      }
      throw byName.isEmpty()
          ? RequestRejector.unavailable("it serves no catalog yet")
          : new HttpException(
              404,
              "NoSuchWarehouseException",
              "Sinter serves no catalog named \"%s\". Catalogs are served at %sNAME."
                  .formatted(name, NAMED));
    }

    boolean vouchedFor = forwarders.isTrusted(request);
    String basePath = mount.upstream.basePath();
    if (vouchedFor && !basePath.isEmpty() && uri.startsWith(basePath + "/")) {
      // A catalog that is told the public host builds URLs from that and its own base path.
      uri = uri.substring(basePath.length());
    }
    RestRoute route =
        RestRoute.of(request.method(), CatalogRequest.pathOf(uri), mount.prefixes::isKnown);
    MountedCatalog owner =
        CatalogRequest.isRead(request) || route.kind() == RestRoute.Kind.OTHER
            ? mount
            : catalogFor(mount, route, TenantHeaders.ofRequest(request.headers()));
    return new CatalogRequest(
        request,
        owner,
        mountPath,
        uri,
        route,
        vouchedFor,
        signingKeys.getOrDefault(name, ClientKeys.NONE));
  }

  /**
   * Of the catalogs with one upstream, the one whose warehouse a request is for. Engines name their
   * warehouse themselves, so all of them may well use one URI.
   */
  MountedCatalog catalogFor(MountedCatalog asked, RestRoute route, TenantHeaders tenant) {
    if (!asked.prefixes.knowsOwnPrefix()) {
      return asked;
    }
    MountedCatalog owner = asked;
    for (MountedCatalog other : byName.values()) {
      if (other.upstream.isSameAddress(asked.upstream)
          && other.prefixes.matchStrength(route.prefix(), tenant)
              > owner.prefixes.matchStrength(route.prefix(), tenant)) {
        owner = other;
      }
    }
    return owner;
  }

  /** The raw path and query. Bytes past ASCII get escaped, or they would be encoded twice. */
  static String originForm(HttpServerRequest request) {
    String uri = request.uri();
    if (uri.startsWith("http://") || uri.startsWith("https://")) {
      uri = request.path() + (request.query() == null ? "" : "?" + request.query());
    }
    if (!uri.startsWith("/") || request.method().equals(HttpMethod.CONNECT)) {
      throw HttpException.badRequest("Cannot forward the request: its target is not a path.");
    }
    for (int i = 0; i < uri.length(); i++) {
      if (!printable(uri.charAt(i))) {
        return uri.chars()
            .mapToObj(c -> printable(c) ? Character.toString(c) : "%%%02X".formatted(c & 0xff))
            .collect(joining());
      }
    }
    return uri;
  }

  private static boolean printable(int character) {
    return character > ' ' && character < 0x7f;
  }
}
