package io.sinter.testing.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Lakekeeper's way with letter case, over a catalog that minds it. A request finds a name in any
 * case. A listing has the stored case for what it lists, and the request's for the namespace.
 */
final class CaseInsensitiveNames {
  private static final String SEPARATOR = "\u001f";
  private static final Pattern ROUTE =
      Pattern.compile("/v1/namespaces/([^/]+)(?:/tables/([^/]+))?(.*)");

  private final Function<String, JsonNode> get;

  /** {@code get} reads a route of the catalog behind. */
  CaseInsensitiveNames(Function<String, JsonNode> get) {
    this.get = get;
  }

  String route(String route) {
    Matcher parts = ROUTE.matcher(route);
    if (!parts.matches()) {
      return route;
    }
    List<String> namespace = namespace(levels(parts.group(1)));
    String table = parts.group(2);
    return path(namespace)
        + (table == null
            ? ""
            : "/tables/" + encode(table(namespace, URLDecoder.decode(table, UTF_8))))
        + parts.group(3);
  }

  /** A new name that differs from an existing one only in case becomes that one, and so clashes. */
  JsonNode body(String route, JsonNode body) {
    Matcher parts = ROUTE.matcher(route);
    if (parts.matches() && body.has("name")) {
      ((ObjectNode) body)
          .put("name", table(namespace(levels(parts.group(1))), body.path("name").asText()));
    }
    respellNamespace(body);
    respellNamespace(body.path("destination"));
    for (JsonNode identifier :
        Stream.concat(body.findValues("identifier").stream(), Stream.ofNullable(body.get("source")))
            .toList()) {
      List<String> namespace = respellNamespace(identifier);
      ((ObjectNode) identifier).put("name", table(namespace, identifier.path("name").asText()));
    }
    return body;
  }

  static void echoNamespace(String route, JsonNode reply) {
    Matcher parts = ROUTE.matcher(route);
    if (parts.matches()) {
      reply
          .path("identifiers")
          .forEach(
              table ->
                  levels(parts.group(1)).forEach(((ObjectNode) table).putArray("namespace")::add));
    }
  }

  private List<String> respellNamespace(JsonNode holder) {
    if (!(holder.get("namespace") instanceof ArrayNode levels)) {
      return List.of();
    }
    List<String> stored = namespace(levels.valueStream().map(JsonNode::asText).toList());
    stored.forEach(levels.removeAll()::add);
    return stored;
  }

  private List<String> namespace(List<String> asked) {
    List<String> stored = new ArrayList<>();
    for (String level : asked) {
      String parent = stored.isEmpty() ? "" : "?parent=" + encode(String.join(SEPARATOR, stored));
      Stream<JsonNode> children =
          get.apply("/v1/namespaces" + parent).path("namespaces").valueStream();
      stored.add(match(level, children.map(child -> child.path(child.size() - 1))));
    }
    return stored;
  }

  private String table(List<String> namespace, String asked) {
    return match(asked, get.apply(path(namespace) + "/tables").findValues("name").stream());
  }

  private static String match(String asked, Stream<JsonNode> stored) {
    return stored.map(JsonNode::asText).filter(asked::equalsIgnoreCase).findAny().orElse(asked);
  }

  private static List<String> levels(String segment) {
    return List.of(URLDecoder.decode(segment, UTF_8).split(SEPARATOR));
  }

  private static String path(List<String> namespace) {
    return "/v1/namespaces/" + encode(String.join(SEPARATOR, namespace));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
