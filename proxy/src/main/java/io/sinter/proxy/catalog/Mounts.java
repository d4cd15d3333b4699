package io.sinter.proxy.catalog;

import static java.util.stream.Collectors.joining;

import io.sinter.proxy.http.Refusal;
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
final class Mounts {
  private static final String NAMED = "/catalogs/";
  private static final String MARK_HEADER = "Sinter-Trial";

  private final Map<String, Mount> byName = new ConcurrentHashMap<>();
  private final Set<String> expected = ConcurrentHashMap.newKeySet();
  private final String mark = UUID.randomUUID().toString();
  private final Forwarders forwarders;

  Mounts(Forwarders forwarders) {
    this.forwarders = forwarders;
  }

  @Nullable Mount get(String name) {
    return byName.get(name);
  }

  Map<String, String> mark() {
    return Map.of(MARK_HEADER, mark);
  }

  void expect(Collection<String> names) {
    expected.addAll(names);
  }

  void put(Mount mount) {
    byName.put(mount.name, mount);
  }

  @Nullable Mount remove(String name) {
    expected.remove(name);
    return byName.remove(name);
  }

  List<Mount> all() {
    return List.copyOf(byName.values());
  }

  /** Throws a {@link Refusal} if the request is for no catalog. */
  Call place(HttpServerRequest request) {
    if (mark.equals(request.getHeader(MARK_HEADER))) {
      throw Refusal.badRequest("This is Sinter's own catalog port, and not the real catalog");
    }
    String uri = originForm(request);
    String mountPath = "";
    String name = CatalogPort.DEFAULT_CATALOG;
    if (uri.startsWith(NAMED)) {
      String path = Call.pathOf(uri);
      int end = path.indexOf('/', NAMED.length());
      mountPath = end < 0 ? path : path.substring(0, end);
      name = mountPath.substring(NAMED.length());
      uri = (end < 0 ? "/" : "") + uri.substring(mountPath.length());
    }
    Mount mount = byName.get(name);
    if (mount == null) {
      // While Sinter starts, a 404 would tell a running client that its table is gone.
      if (expected.contains(name)) {
        throw Refusals.unavailable("it is still starting");
      }
      throw byName.isEmpty()
          ? Refusals.unavailable("it serves no catalog yet")
          : new Refusal(
              404,
              "NoSuchWarehouseException",
              "Sinter serves no catalog named \"%s\". Catalogs are served at %sNAME."
                  .formatted(name, NAMED));
    }

    boolean vouchedFor = forwarders.vouchFor(request);
    String basePath = mount.upstream.basePath();
    if (vouchedFor && !basePath.isEmpty() && uri.startsWith(basePath + "/")) {
      // A catalog that is told the public host builds URLs from that and its own base path.
      uri = uri.substring(basePath.length());
    }
    Route route = Route.of(request.method(), Call.pathOf(uri), mount.prefixes::known);
    Mount owner =
        Call.reads(request) || route.kind() == Route.Kind.OTHER
            ? mount
            : owner(mount, route, Tenant.ofRequest(request.headers()));
    return new Call(request, owner, mountPath, uri, route, vouchedFor);
  }

  /**
   * Of the catalogs with one upstream, the one whose warehouse a request is for. Engines name their
   * warehouse themselves, so all of them may well use one URI.
   */
  Mount owner(Mount asked, Route route, Tenant tenant) {
    if (!asked.prefixes.settled()) {
      return asked;
    }
    Mount owner = asked;
    for (Mount other : byName.values()) {
      if (other.upstream.isAt(asked.upstream)
          && other.prefixes.claim(route.prefix(), tenant)
              > owner.prefixes.claim(route.prefix(), tenant)) {
        owner = other;
      }
    }
    return owner;
  }

  /** The raw path and query. Bytes past ASCII get escaped, or they would be encoded twice. */
  private static String originForm(HttpServerRequest request) {
    String uri = request.uri();
    if (uri.startsWith("http://") || uri.startsWith("https://")) {
      uri = request.path() + (request.query() == null ? "" : "?" + request.query());
    }
    if (!uri.startsWith("/") || request.method().equals(HttpMethod.CONNECT)) {
      throw Refusal.badRequest("Cannot forward the request: its target is not a path.");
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
