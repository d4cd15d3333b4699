package io.sinter.proxy.catalog;

import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;

/** Signs what Sinter sends for one client's request, as that client. */
@FunctionalInterface
interface UpstreamSigner {
  /** For a client whose credentials, if it has any, pass as they are. */
  UpstreamSigner NONE = (upstream, method, uri, headers, body) -> {};

  /** Changes the headers, which must otherwise be final. */
  void sign(UpstreamAddress upstream, HttpMethod method, String uri, MultiMap headers, Buffer body);
}
