package io.sinter.engine.internal.protect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.storage.Json;
import io.sinter.engine.internal.storage.LoadedTable;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.UUID;

/** A reply of the catalog, or of Sinter in its place. */
record CatalogResponse(int status, JsonNode json) implements ClientExchange.Answer {
  static final CatalogResponse UNKNOWN =
      error(500, "CommitStateUnknownException", "No reply came.");

  static CatalogResponse error(int status, String type, String message) {
    ObjectNode json = Json.MAPPER.createObjectNode();
    json.putObject("error").put("code", status).put("type", type).put("message", message);
    return new CatalogResponse(status, json);
  }

  /** Under a name of its own, so that no commit finds what another has parsed. */
  @Override
  public LoadedTable table() {
    if (!ok() || !json.path("metadata").isObject()) {
      return null;
    }
    try {
      InputStream body = new ByteArrayInputStream(Json.MAPPER.writeValueAsBytes(json));
      return LoadedTable.read(UUID.randomUUID().toString(), body, Long.MAX_VALUE, bytes -> {});
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  boolean ok() {
    return status / 100 == 2;
  }
}
