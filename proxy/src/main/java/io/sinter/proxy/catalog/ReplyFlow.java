package io.sinter.proxy.catalog;

import io.netty.channel.ChannelConfig;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.net.impl.ConnectionBase;

/**
 * Holds a catalog's reply back by not reading its socket. Pausing the response would not do, since
 * Vert.x drops what it has read of it when the catalog closes the connection behind it.
 */
final class ReplyFlow {
  private final ChannelConfig socket;

  ReplyFlow(HttpClientResponse response) {
    this.socket = ((ConnectionBase) response.request().connection()).channel().config();
  }

  /** What has been read already still arrives. */
  void pause() {
    socket.setAutoRead(false);
  }

  /** Call it at the reply's end too, because the connection then serves other requests. */
  void resume() {
    socket.setAutoRead(true);
  }
}
