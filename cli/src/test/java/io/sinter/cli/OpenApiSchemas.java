package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Reads the schemas of an OpenAPI document into shapes. */
record OpenApiSchemas(JsonNode document) {
  /** The shape of the JSON content of a request body or a response. */
  JsonShape content(JsonNode described) {
    return shape(described.at("/content/application~1json/schema"));
  }

  private JsonShape shape(JsonNode schema) {
    if (schema.has("$ref")) {
      return shape(document.at(schema.get("$ref").asText().substring(1)));
    } else if (schema.has("anyOf")) {
      assertThat(schema.get("anyOf")).as("anyOf only adds null").hasSize(2);
      assertThat(schema.at("/anyOf/0/type").asText()).as("anyOf only adds null").isEqualTo("null");
      return shape(schema.at("/anyOf/1")).asNullable(true);
    } else if (schema.has("enum")) {
      Set<String> values = texts(schema.get("enum"));
      boolean nullable = values.remove("null");
      return JsonShape.scalar("string", values).asNullable(nullable);
    }
    Set<String> types = texts(schema.path("type"));
    boolean nullable = types.remove("null");
    String kind = types.isEmpty() ? "object" : String.join(" or ", types);
    JsonNode element = schema.path(kind.equals("array") ? "items" : "additionalProperties");
    if (element.isObject()) {
      return JsonShape.container(kind, shape(element)).asNullable(nullable);
    }
    return (kind.equals("object") ? object(schema) : JsonShape.scalar(kind, Set.of()))
        .asNullable(nullable);
  }

  private JsonShape object(JsonNode schema) {
    Map<String, JsonShape> fields = new TreeMap<>();
    schema.path("allOf").forEach(part -> fields.putAll(shape(part).fields()));
    schema
        .path("properties")
        .forEachEntry((name, property) -> fields.put(name, shape(property).asOptional(true)));
    for (String name : texts(schema.path("required"))) {
      assertThat(fields).as("The properties of a schema that requires " + name).containsKey(name);
      fields.put(name, fields.get(name).asOptional(false));
    }
    return JsonShape.object(fields);
  }

  private static Set<String> texts(JsonNode oneOrMany) {
    Stream<JsonNode> all = oneOrMany.isTextual() ? Stream.of(oneOrMany) : oneOrMany.valueStream();
    return new TreeSet<>(all.map(JsonNode::asText).toList());
  }
}
