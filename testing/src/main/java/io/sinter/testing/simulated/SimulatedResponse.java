package io.sinter.testing.simulated;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.iceberg.util.JsonUtil;

/** A reply of a simulated catalog. */
record SimulatedResponse(int status, JsonNode body) {
  static SimulatedResponse error(int status, String type, String message) {
    ObjectNode body = JsonUtil.mapper().createObjectNode();
    body.putObject("error").put("message", message).put("type", type).put("code", status);
    return new SimulatedResponse(status, body);
  }

  static JsonNode parse(byte[] json) {
    try {
      return JsonUtil.mapper().readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
