package io.sinter.proxy.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.engine.internal.protect.ClientIdentity;
import io.sinter.engine.internal.storage.Digests;
import io.sinter.proxy.http.JsonBody;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/**
 * What a request shows of its client. Taking it is cheap enough for an event loop.
 *
 * @param port zero past a forwarder, whose connections are not the client's
 */
record RequestOrigin(
    String address, int port, String userAgent, String clientVersion, String authorization) {

  static RequestOrigin of(CatalogRequest call) {
    MultiMap headers = call.request().headers();
    SocketAddress peer = call.request().remoteAddress();
    // Past a forwarder, the peer is whichever of its machines took the request.
    List<String> hops = call.trusted() ? headers.getAll(TrustedForwarders.FOR) : List.of();
    return new RequestOrigin(
        hops.isEmpty() ? peer.hostAddress() : String.join(", ", hops),
        hops.isEmpty() ? peer.port() : 0,
        requireNonNullElse(headers.get(HttpHeaders.USER_AGENT), ""),
        requireNonNullElse(headers.get("X-Client-Version"), ""),
        requireNonNullElse(headers.get(HttpHeaders.AUTHORIZATION), ""));
  }

  /** It leaves out the credential itself, since Trino fetches a new token for each statement. */
  ClientIdentity identity() {
    String text = String.join("\n", address, userAgent, clientVersion, principal());
    String sender = HexFormat.of().formatHex(Digests.sha256().digest(text.getBytes(UTF_8)));
    return new ClientIdentity(sender, sender + ":" + port);
  }

  boolean isJavaClient() {
    return clientVersion.startsWith("Apache Iceberg");
  }

  int length() {
    return address.length() + userAgent.length() + clientVersion.length() + authorization.length();
  }

  /**
   * The id of a SigV4 key, or the issuer and subject of a JSON Web Token. It is not checked here
   * that they are true.
   */
  private String principal() {
    if (authorization.startsWith("AWS4-")) {
      return authorization.split("/", 2)[0];
    }
    String[] parts = authorization.split("\\.", -1);
    if (parts.length != 3) {
      return "";
    }
    try {
      JsonNode claims = JsonBody.parse(Base64.getUrlDecoder().decode(parts[1]));
      return claims.has("sub") ? claims.path("iss") + " " + claims.path("sub") : "";
    } catch (IOException | IllegalArgumentException e) {
      return "";
    }
  }

  @Override
  public String toString() {
    return address + ":" + port;
  }
}
