package io.sinter.cli;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import io.sinter.cluster.insight.Chronicle;
import io.sinter.engine.storage.Json;
import io.sinter.proxy.admin.AdminRoute;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Sales;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

/** Holds the document that the server serves against its routes, and against their real answers. */
class OpenApiTest extends ServerFixture {
  private static final String API = "/api/v1";
  private static final String TABLE = "/catalogs/{catalog}/namespaces/{namespace}/tables/{table}";

  private final Set<String> called = new HashSet<>();
  private final Map<String, String> variables = new HashMap<>();
  private JsonNode document;

  @BeforeEach
  void readDocument() {
    document =
        Json.MAPPER.valueToTree(
            new Yaml().load(admin.send("GET", API + "/openapi.yaml", "").body()));
  }

  @Test
  void documentHasExactlyTheRoutesAndTheirParameters() {
    Map<String, Set<String>> routes = new TreeMap<>();
    for (AdminRoute route : server.routes()) {
      if (route.path().startsWith(API)) {
        routes.put(
            route.method() + " " + route.path().substring(API.length()),
            Set.copyOf(route.parameters()));
      }
    }

    assertThat(operations()).containsExactlyInAnyOrderEntriesOf(routes);
    assertThat(document.findValuesAsText("$ref"))
        .allMatch(ref -> document.at(ref.substring(1)).isObject());
  }

  @Test
  void everyRouteAnswersAsDescribedAndEveryChangeIsRecorded() throws IOException {
    create("orders", 12, "sinter.enabled", "true", "sinter.lite.on-commit", "false");
    create("typo", 1, "sinter.enabld", "true");
    create("busy", 2);
    variables.putAll(Map.of("catalog", "default", "namespace", namespace, "table", "orders"));
    variables.put("id", occupy("busy").id());
    Map<String, Object> here = Map.of("namespace", List.of(namespace));
    Map<String, Object> orders = Map.of("namespace", List.of(namespace), "name", "orders");
    call("POST", "/pause", Map.of("namespace", List.of(namespace), "deletes", true), 200);
    getAll();

    call("POST", "/runs/{id}/cancel", Map.of(), 202);
    call("POST", "/resume", Map.of("namespace", List.of(namespace), "deletes", true), 200);
    call(
        "POST",
        "/policy",
        Map.of("tables", List.of(orders), "set", Map.of("delete-delay", "2h")),
        200);
    call(
        "POST",
        "/policy",
        Map.of("tables", List.of(orders), "set", Map.of("delete-delay", "soon")),
        400);
    variables.put("id", call("POST", "/runs", here, 202).at("/runs/0/id").asText());
    admin.ended(variables.get("id"));
    Map<String, Object> expiry =
        Map.of("type", "expire", "settings", Map.of("expire.older-than", "0s"));
    call("GET", TABLE + "/preview?type=expire&set=expire.older-than=0s", null, 200);
    admin.ended(call("POST", TABLE + "/runs", expiry, 202).path("id").asText());
    new Chronicle(server.node().directory(), server.node().store(), server.node().clock()).record();
    getAll();
    variables.put("table", "typo");
    Stream.of("", "/explain", "/policy", "/stats", "/file-sizes")
        .forEach(part -> call("GET", TABLE + part, null, 200));

    Sales.scan(Sales.create(client, name("sales"), 4), Expressions.equal("customer", 500), 10);
    variables.put("table", "sales");
    await().until(() -> call("GET", TABLE + "/advice", null, 200).hasNonNull("suggestion"));
    getAll();
    call("POST", TABLE + "/advice", Map.of("layout", "sort(store)"), 409);
    admin.ended(
        call("POST", TABLE + "/advice", Map.of("rewrite", true), 200).at("/run/id").asText());
    call("GET", "/savings?by=namespace", null, 200);

    call("POST", "/doctor", here, 200);
    call("POST", "/catalogs/{catalog}/test", Map.of(), 200);
    call(
        "POST",
        "/catalog-import",
        Map.of("text", "catalog: {lake: {uri: 'http://127.0.0.1:1'}}"),
        200);
    try (ReferenceCatalog other =
        ReferenceCatalog.start(Files.createDirectory(folder.resolve("other")))) {
      variables.put("catalog", "other");
      call(
          "POST",
          "/catalogs",
          Map.of(
              "name",
              "other",
              "uri",
              other.uri(),
              "properties",
              Map.of("header.X-Key", "open-sesame")),
          201);
      call("DELETE", "/catalogs/{catalog}", Map.of(), 200);
    }

    assertThat(called).containsExactlyInAnyOrderElementsOf(operations().keySet());
    JsonNode changes = call("GET", "/changes?order=asc", null, 200);
    assertThat(changes.findValuesAsText("action"))
        .containsExactly(
            "pause",
            "cancel",
            "resume",
            "policy",
            "run",
            "run",
            "policy",
            "run",
            "add-catalog",
            "remove-catalog");
    assertThat(changes.findValuesAsText("outcome")).containsOnly("done");
    assertThat(changes.toString())
        .contains("header.X-Key")
        .doesNotContain("open-sesame", admin.token());
  }

  private void getAll() {
    called.add("GET /openapi.yaml");
    assertThat(admin.send("GET", API + "/savings.csv", "").body())
        .contains("catalog,namespace,table,");
    called.add("GET /savings.csv");
    Map<String, String> queries =
        Map.of("/schedule", "?cron=0+*+*+*+*", "/retention-preview", "?namespace=" + namespace);
    operations().keySet().stream()
        .filter(operation -> operation.startsWith("GET ") && !operation.contains("."))
        .map(operation -> operation.substring("GET ".length()))
        .forEach(path -> call("GET", path + queries.getOrDefault(path, ""), null, 200));
  }

  private JsonNode call(String method, String pathAndQuery, Object body, int status) {
    String path = pathAndQuery.split("\\?")[0];
    JsonNode operation = document.path("paths").path(path).path(method.toLowerCase(Locale.ROOT));
    String filled =
        Pattern.compile("\\{(\\w+)}")
            .matcher(pathAndQuery)
            .replaceAll(name -> variables.get(name.group(1)));
    JsonNode answer =
        admin.send(method, API + filled, body == null ? "" : Json.write(body)).expect(status);
    if (operation.has("requestBody")) {
      assertFits(
          Json.MAPPER.valueToTree(body), operation.path("requestBody"), "the body of " + path);
    }
    assertFits(
        answer,
        resolved(operation.at("/responses/" + (status < 400 ? status : "default"))),
        method + " " + path);
    called.add(method + " " + path);
    return answer;
  }

  private void assertFits(JsonNode value, JsonNode described, String what) {
    ObjectNode schema = (ObjectNode) described.at("/content/application~1json/schema").deepCopy();
    ObjectNode models = (ObjectNode) document.at("/components/schemas").deepCopy();
    close(schema, true);
    models.forEach(model -> close(model, false));
    schema.putObject("components").set("schemas", models);

    assertThat(
            JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
                .getSchema(schema)
                .validate(value))
        .as("%s: %s", what, value)
        .isEmpty();
  }

  /**
   * Makes a key that is not described an error. A model is closed where it is used, not extended.
   */
  private static void close(JsonNode schema, boolean used) {
    if (used && schema instanceof ObjectNode object) {
      object.put("unevaluatedProperties", false);
    }
    schema.path("properties").forEach(property -> close(property, true));
    if (schema.has("items")) {
      close(schema.get("items"), true);
    }
  }

  /** The query parameters of each. */
  private Map<String, Set<String>> operations() {
    Map<String, Set<String>> operations = new TreeMap<>();
    document
        .path("paths")
        .forEachEntry(
            (path, item) ->
                item.forEachEntry(
                    (method, operation) -> {
                      if (!method.equals("parameters")) {
                        operations.put(
                            method.toUpperCase(Locale.ROOT) + " " + path,
                            operation
                                .path("parameters")
                                .valueStream()
                                .map(parameter -> resolved(parameter).path("name").asText())
                                .collect(toSet()));
                      }
                    }));
    return operations;
  }

  private JsonNode resolved(JsonNode node) {
    return node.has("$ref") ? document.at(node.get("$ref").asText().substring(1)) : node;
  }
}
