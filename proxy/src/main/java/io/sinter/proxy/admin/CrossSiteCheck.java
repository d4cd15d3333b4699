package io.sinter.proxy.admin;

import io.sinter.proxy.http.HttpException;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;

/** Keeps the pages of other sites from using an admin's browser to reach the admin port. */
final class CrossSiteCheck {
  private CrossSiteCheck() {}

  /** A link from elsewhere may still open the console. Clients that are no browser pass. */
  static void check(HttpServerRequest http, boolean api) {
    boolean link =
        !api
            && http.method().equals(HttpMethod.GET)
            && "document".equals(http.getHeader("Sec-Fetch-Dest"));
    if (!link && isForeign(http)) {
      throw new HttpException(
          403,
          "ForbiddenException",
          "The admin port does not accept requests from another site's page. Use its own console.");
    }
  }

  private static boolean isForeign(HttpServerRequest http) {
    // The browser's own verdict goes first, since a load balancer may have changed the host.
    String site = http.getHeader("Sec-Fetch-Site");
    if (site != null) {
      return !site.equals("same-origin") && !site.equals("none");
    }
    // Over plain HTTP, browsers give that verdict only to localhost.
    String origin = http.getHeader("Origin");
    return origin != null
        && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(http.getHeader("Host"));
  }
}
