package io.sinter.engine.internal.storage;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.storage.LoadedTable.SnapshotLink;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The JSON tree of a loaded table, in which the arrays that grow with its history are only offsets
 * into the text. Iceberg's parser takes them one element at a time, so the whole tree, which is
 * several times as large as the parsed metadata, never exists.
 */
final class MetadataOutline {
  private static final Set<String> LONG_ARRAYS =
      Set.of(
          "snapshots",
          "schemas",
          "snapshot-log",
          "metadata-log",
          "statistics",
          "partition-statistics");

  private final byte[] json;
  private final ObjectNode root = Json.MAPPER.createObjectNode();
  private final List<SnapshotLink> snapshots = new ArrayList<>();
  private int metadataStart;
  private int metadataLength;
  private long nestedNameBytes;

  MetadataOutline(byte[] json) throws IOException {
    this.json = json;
    try (JsonParser parser = Json.MAPPER.createParser(json)) {
      parser.nextToken();
      requireObject(parser);
      for (String field; (field = parser.nextFieldName()) != null; ) {
        if (parser.nextToken() == JsonToken.START_OBJECT && field.equals("metadata")) {
          metadataStart = offset(parser) - 1;
          root.set(field, readMetadata(parser));
          metadataLength = offset(parser) - metadataStart;
        } else {
          root.set(field, Json.MAPPER.readTree(parser));
        }
      }
    }
  }

  JsonNode root() {
    return root;
  }

  List<SnapshotLink> snapshots() {
    return snapshots;
  }

  int metadataStart() {
    return metadataStart;
  }

  int metadataLength() {
    return metadataLength;
  }

  /** Iceberg spells out each field's full name, which repeats the names of the structs above it. */
  long nestedNameBytes() {
    return nestedNameBytes;
  }

  private ObjectNode readMetadata(JsonParser parser) throws IOException {
    ObjectNode metadata = Json.MAPPER.createObjectNode();
    for (String field; (field = parser.nextFieldName()) != null; ) {
      boolean isLong = parser.nextToken() == JsonToken.START_ARRAY && LONG_ARRAYS.contains(field);
      metadata.set(field, isLong ? outlineArray(parser, field) : Json.MAPPER.readTree(parser));
    }
    return metadata;
  }

  private ArrayNode outlineArray(JsonParser parser, String field) throws IOException {
    IntList bounds = new IntArrayList();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      requireObject(parser);
      bounds.add(offset(parser) - 1);
      switch (field) {
        case "snapshots" -> snapshots.add(readLink(parser));
        case "schemas" -> countFields(parser);
        default -> parser.skipChildren();
      }
      bounds.add(offset(parser));
    }
    return new ArrayNode(Json.MAPPER.getNodeFactory(), new Elements(json, bounds));
  }

  private static SnapshotLink readLink(JsonParser parser) throws IOException {
    long id = 0;
    Long parentId = null;
    for (String field; (field = parser.nextFieldName()) != null; parser.skipChildren()) {
      JsonToken value = parser.nextToken();
      if (field.equals("snapshot-id")) {
        id = parser.getValueAsLong();
      } else if (field.equals("parent-snapshot-id") && value == JsonToken.VALUE_NUMBER_INT) {
        parentId = parser.getLongValue();
      }
    }
    return new SnapshotLink(id, parentId);
  }

  /** Passes the object or array that has just begun, and gives the number of names in it. */
  private long countFields(JsonParser parser) throws IOException {
    long below = 0;
    int nameLength = 0;
    for (JsonToken token = parser.nextToken(); !token.isStructEnd(); token = parser.nextToken()) {
      if (token.isStructStart()) {
        below += countFields(parser);
      } else if (token == JsonToken.VALUE_STRING && "name".equals(parser.currentName())) {
        nameLength = parser.getTextLength() + 1;
      }
    }
    nestedNameBytes += nameLength * below;
    return nameLength > 0 ? below + 1 : below;
  }

  private static void requireObject(JsonParser parser) throws JsonParseException {
    // A parser of any encoding but UTF-8 has no offsets.
    if (!parser.isExpectedStartObjectToken() || offset(parser) < 0) {
      throw new JsonParseException(parser, "Expected a JSON object in UTF-8");
    }
  }

  private static int offset(JsonParser parser) {
    return (int) parser.currentLocation().getByteOffset();
  }

  private static final class Elements extends AbstractList<JsonNode> {
    private final byte[] json;
    private final IntList bounds;

    Elements(byte[] json, IntList bounds) {
      this.json = json;
      this.bounds = bounds;
    }

    @Override
    public JsonNode get(int index) {
      int start = bounds.getInt(2 * index);
      try {
        return Json.MAPPER.readTree(json, start, bounds.getInt(2 * index + 1) - start);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public int size() {
      return bounds.size() / 2;
    }
  }
}
