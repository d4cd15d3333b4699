package io.sinter.proxy.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.rest.RESTUtil;
import org.jspecify.annotations.Nullable;

/** Learns from a catalog's config, and changes what in it would lead clients off the proxy. */
final class ConfigRewriter {
  /** Small enough to read on the event loop, and a hundred times a real config. */
  static final int MAX_BYTES = 1 << 20;

  private static final String NESSIE_BASE_URI = "nessie.iceberg-base-uri";

  private static final Pattern SCAN_PLANNING = Pattern.compile("\\{table}/(plan|tasks)\\b");

  private ConfigRewriter() {}

  /** Gives the same reply if nothing in it needs a change, or if it cannot be read. */
  static Reply rewrite(CatalogRequest call, Reply reply, @Nullable URI publicUrl) {
    if (!reply.ok() || !(reply.json(MAX_BYTES) instanceof ObjectNode config)) {
      return reply;
    }
    boolean forReference = !CatalogRequest.pathOf(call.uri()).equals(RestRoute.CONFIG_PATH);
    call.mount()
        .prefixes
        .recordConfig(mergedProperties(config), warehouse(call.uri()), forReference);

    // Nessie's Spark extensions append a reference to its base URI, so that ends in a slash.
    String base =
        (publicUrl == null
                ? TrustedForwarders.requestedUrl(call.request(), call.trusted())
                : RESTUtil.stripTrailingSlash(publicUrl.toString()))
            + call.mountPath()
            + "/";
    ObjectNode changed = config.deepCopy();
    if (changed.get("overrides") instanceof ObjectNode overrides
        && overrides.has(CatalogProperties.URI)) {
      if (forReference) {
        // The reference moves into the prefix, and Nessie serves no other route beneath it.
        overrides.put(CatalogProperties.URI, base);
      } else {
        overrides.remove(CatalogProperties.URI);
      }
    }
    for (JsonNode section : changed) {
      if (section instanceof ObjectNode properties && properties.has(NESSIE_BASE_URI)) {
        properties.put(NESSIE_BASE_URI, base);
      }
    }
    if (call.isReadable() && changed.get("endpoints") instanceof ArrayNode endpoints) {
      // The catalog would plan a scan on main. Writes stay listed, so that their refusal can say
      // why.
      endpoints.removeIf(endpoint -> SCAN_PLANNING.matcher(endpoint.asText()).find());
    }
    return changed.equals(config) ? reply : reply.withJson(changed);
  }

  private static Map<String, String> mergedProperties(JsonNode config) {
    Map<String, String> merged = new HashMap<>();
    for (String section : List.of("defaults", "overrides")) {
      for (Map.Entry<String, JsonNode> property : config.path(section).properties()) {
        if (property.getValue().isTextual()) {
          merged.put(property.getKey(), property.getValue().asText());
        }
      }
    }
    return merged;
  }

  private static @Nullable String warehouse(String uri) {
    try {
      List<String> asked = new QueryStringDecoder(uri).parameters().get("warehouse");
      return asked == null ? null : asked.get(0);
    } catch (IllegalArgumentException e) {
      return null;
    }
  }
}
