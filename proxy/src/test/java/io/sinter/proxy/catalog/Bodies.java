package io.sinter.proxy.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.vertx.core.buffer.Buffer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.ErrorResponseParser;
import org.apache.iceberg.util.JsonUtil;

/** What the tests of the catalog port send and expect. */
final class Bodies {
  static final String TABLE = "/v1/namespaces/sales/tables/orders";
  static final TableIdentifier ORDERS = TableIdentifier.of("sales", "orders");

  /** Oddly spaced and with unknown parts, so that parsing and writing it again would show. */
  static final String COMMIT =
      "{ \"requirements\":[],  \"updates\":[{\"action\":\"from-the-future\"}], \"extra\":1.10 }";

  private Bodies() {}

  /** Reads JSON that is written with single quotes. */
  static JsonNode json(String text) {
    return JsonUtil.parse(text.replace('\'', '"'), node -> node);
  }

  static Buffer gzip(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Buffer.buffer(bytes.toByteArray());
  }

  static void assertError(Reply reply, int status, String words) {
    assertThat(reply.status()).isEqualTo(status);
    assertThat(reply.header("Retry-After")).isNull();
    ErrorResponse error = ErrorResponseParser.fromJson(reply.json());
    assertThat(error.code()).isEqualTo(status);
    assertThat(error.type()).isNotBlank();
    assertThat(error.message()).contains(words);
  }
}
