package io.sinter.proxy.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.sinter.proxy.admin.Access;
import io.sinter.proxy.admin.AdminReply;
import io.sinter.proxy.admin.AdminRoute;
import io.vertx.core.buffer.Buffer;
import java.net.URI;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;

/**
 * The web console: a page and its scripts, which hold no data and so need no token. In the browser
 * they are a client of {@code /api/v1} like any other.
 */
public final class Console {
  private static final String PAGE = "index.html";
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html; charset=utf-8",
          "css", "text/css; charset=utf-8",
          "js", "text/javascript; charset=utf-8",
          "svg", "image/svg+xml");

  /** Should a name ever be taken for markup, it can neither run nor send anything anywhere. */
  private static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
              + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
              + " require-trusted-types-for 'script'; trusted-types 'none'",
          "Referrer-Policy",
          "same-origin");

  private Console() {}

  /**
   * A link that opens the console signed in. A browser sends a fragment to no server, and the
   * console takes it out of the address bar.
   */
  public static String link(URI adminPort, String token) {
    return adminPort + "/#token=" + URLEncoder.encode(token, UTF_8);
  }

  /** A route for the page at {@code /}, and one for each other file under {@code /console/}. */
  public static List<AdminRoute> routes() {
    return ConsoleAssets.read().entrySet().stream()
        .filter(asset -> !asset.getKey().endsWith(".d.ts"))
        .map(asset -> route(asset.getKey(), asset.getValue()))
        .toList();
  }

  private static AdminRoute route(String name, byte[] content) {
    String type = requireNonNull(TYPES.get(name.substring(name.lastIndexOf('.') + 1)), name);
    return AdminRoute.raw(
        name.equals(PAGE) ? "/" : "/console/" + name,
        Access.OPEN,
        request -> new AdminReply(200, type, Buffer.buffer(content), HEADERS));
  }
}
