package io.sinter.engine.internal.protect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.storage.Json;

/** A reply of the catalog, or of Sinter in its place. */
record CatalogResponse(int status, JsonNode json) implements ClientExchange.Answer {
  static final CatalogResponse UNKNOWN =
      error(500, "CommitStateUnknownException", "No reply came.");

  static CatalogResponse error(int status, String type, String message) {
    ObjectNode json = Json.MAPPER.createObjectNode();
    json.putObject("error").put("code", status).put("type", type).put("message", message);
    return new CatalogResponse(status, json);
  }

  boolean ok() {
    return status / 100 == 2;
  }
}
