package io.sinter.proxy.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.sinter.engine.internal.protect.ClientExchange;
import io.sinter.engine.internal.storage.LoadedTable;
import io.sinter.proxy.http.ErrorBody;
import io.sinter.proxy.http.JsonBody;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP answer, whose headers and raw body reach the client untouched.
 *
 * @param remainder what follows {@code body}, if that is only the start
 * @param table the answer to one of Sinter's loads, which takes the place of the body
 */
public record Reply(
    int status,
    MultiMap headers,
    Buffer body,
    @Nullable ReplyRemainder remainder,
    @Nullable LoadedTable table)
    implements ClientExchange.Answer {
  /** The most that {@link #json()} lets gzip expand to. */
  private static final int MAX_BYTES = 16 << 20;

  public Reply(int status, MultiMap headers, Buffer body) {
    this(status, headers, body, null, null);
  }

  public static Reply empty(int status) {
    return new Reply(status, HttpHeaders.headers(), Buffer.buffer());
  }

  public static Reply json(int status, JsonNode json) {
    return empty(status).withJson(json);
  }

  /** A reply in the shape of Iceberg's errors. */
  public static Reply error(int status, String type, String message) {
    return json(status, ErrorBody.of(status, type, message));
  }

  public boolean ok() {
    return status / 100 == 2;
  }

  public @Nullable String header(String name) {
    return headers.get(name);
  }

  /** The body, decoded anew on each call; a missing node if it is empty or not JSON. */
  @Override
  public JsonNode json() {
    return json(MAX_BYTES);
  }

  JsonNode json(int maxBytes) {
    try {
      return JsonBody.parse(JsonBody.decode(body(), header("Content-Encoding"), maxBytes));
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }

  /** This reply with a header set, or removed if {@code value} is null. */
  public Reply withHeader(String name, @Nullable String value) {
    MultiMap changed = HttpHeaders.headers().addAll(headers).remove(name);
    return new Reply(
        status, value == null ? changed : changed.add(name, value), body, remainder, table);
  }

  /** This reply with another body, and without the headers that described the old one. */
  public Reply withJson(JsonNode json) {
    return withJson(JsonBody.write(json));
  }

  Reply withJson(Buffer json) {
    MultiMap changed =
        headersWithoutBody()
            .remove(HttpHeaders.ETAG)
            .set(HttpHeaders.CONTENT_TYPE, JsonBody.CONTENT_TYPE);
    return new Reply(status, changed, json);
  }

  Reply withTable(@Nullable LoadedTable loaded) {
    return new Reply(status, headersWithoutBody(), Buffer.buffer(), null, loaded);
  }

  void writeTo(HttpServerResponse response) {
    response.setStatusCode(status).headers().addAll(headers);
    if (remainder == null) {
      response.end(body);
    } else {
      response.setChunked(!headers.contains(HttpHeaders.CONTENT_LENGTH)).write(body);
      remainder.relayTo(response);
    }
  }

  private MultiMap headersWithoutBody() {
    return HttpHeaders.headers()
        .addAll(headers)
        .remove(HttpHeaders.CONTENT_LENGTH)
        .remove(HttpHeaders.CONTENT_ENCODING);
  }

  /** Leaves out headers and body, which can hold credentials. */
  @Override
  public String toString() {
    return "Reply " + status;
  }
}
