package io.sinter.proxy.catalog;

import io.vertx.core.http.ConnectionPoolTooBusyException;
import java.net.UnknownHostException;
import javax.net.ssl.SSLException;

/** Why no whole reply came, in fixed words: an exception's own can quote a URL or a reply. */
enum UpstreamFault {
  UNREACHABLE(502, "cannot be reached"),
  UNKNOWN_HOST(502, "has a host name that does not resolve"),
  TLS(502, "failed the TLS handshake, or has a certificate that Sinter does not trust"),
  BUSY(503, "has too many requests waiting for it"),
  SILENT(504, "did not answer in time"),
  CUT_OFF(502, "closed the connection or sent invalid HTTP before its reply was complete"),
  TOO_LARGE(502, "sent a reply that is too large to keep in memory");

  final String phrase;
  private final int status;

  UpstreamFault(int status, String phrase) {
    this.status = status;
    this.phrase = phrase;
  }

  static UpstreamFault ofConnectFailure(Throwable cause) {
    if (cause instanceof ConnectionPoolTooBusyException) {
      return BUSY;
    }
    if (cause instanceof UnknownHostException) {
      return UNKNOWN_HOST;
    }
    return cause instanceof SSLException ? TLS : UNREACHABLE;
  }

  /** The answer to a read, which a client may repeat. */
  Reply replyToRead(MountedCatalog mount) {
    return Reply.error(
        status, "ServiceUnavailableException", "Catalog %s %s.".formatted(mount.name, phrase));
  }

  /** The answer to anything else, which may have taken effect. */
  Reply replyToWrite(MountedCatalog mount) {
    return UnknownOutcomeReply.of("Catalog %s %s.".formatted(mount.name, phrase));
  }
}
