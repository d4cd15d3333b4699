package io.sinter.proxy.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.vertx.core.buffer.Buffer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** Reads and writes HTTP bodies as loose JSON, within limits. */
public final class JsonBody {
  public static final String CONTENT_TYPE = "application/json";

  private static final int MAX_NESTING = 500;

  // A tree takes memory by the token, and a token can be a single byte.
  private static final int MAX_TOKENS = 5_000_000;

  private static final ObjectMapper MAPPER =
      new ObjectMapper(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(MAX_NESTING)
                          .maxTokenCount(MAX_TOKENS)
                          .build())
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private JsonBody() {}

  /**
   * Undoes gzip, if that is the body's {@code Content-Encoding}.
   *
   * @throws StreamConstraintsException if the body expands past {@code maxBytes}
   */
  public static byte[] decode(Buffer body, @Nullable String encoding, int maxBytes)
      throws IOException {
    if (!"gzip".equalsIgnoreCase(encoding)) {
      return body.getBytes();
    }
    try (InputStream plain = new GZIPInputStream(new ByteArrayInputStream(body.getBytes()))) {
      byte[] bytes = plain.readNBytes(maxBytes);
      if (plain.read() >= 0) {
        throw new StreamConstraintsException("It expands to more than " + maxBytes + " bytes");
      }
      return bytes;
    }
  }

  /**
   * Parses one JSON value.
   *
   * @throws StreamConstraintsException if it is nested too deeply or holds too much
   */
  public static JsonNode parse(byte[] json) throws IOException {
    return MAPPER.readTree(json);
  }

  public static Buffer write(JsonNode json) {
    return Buffer.buffer(json.toString().getBytes(UTF_8));
  }
}
