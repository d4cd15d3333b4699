package io.sinter.proxy.http;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;

/** Errors in the shape of Iceberg's REST protocol. */
public final class ErrorBody {
  private ErrorBody() {}

  /** The body repeats the status, because Java clients go by the body. */
  public static ObjectNode of(int status, String type, String message) {
    ObjectNode body = JsonNodeFactory.instance.objectNode();
    body.putObject("error").put("message", message).put("type", type).put("code", status);
    return body;
  }

  public static Future<Void> send(
      HttpServerResponse response, int status, String type, String message) {
    return response
        .setStatusCode(status)
        .putHeader(HttpHeaders.CONTENT_TYPE, JsonBody.CONTENT_TYPE)
        .end(JsonBody.write(of(status, type, message)));
  }
}
