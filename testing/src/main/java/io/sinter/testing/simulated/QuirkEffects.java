package io.sinter.testing.simulated;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What quirks make of requests and replies. */
final class QuirkEffects {
  private static final int SMALL_PAGE = 100;

  private QuirkEffects() {}

  static Optional<SimulatedResponse> refusal(
      Set<Quirk> quirks, String route, @Nullable String query, JsonNode body) {
    boolean nested =
        route.contains("%1F")
            || (SimulatedCatalog.form(query).containsKey("parent")
                && !quirks.contains(Quirk.LISTS_NO_CHILDREN))
            || body.path("namespace").size() > 1;
    List<String> actions = body.findValuesAsText("action");
    if (quirks.contains(Quirk.FLAT) && nested) {
      return badRequest("Nested namespaces are not supported.");
    } else if (quirks.contains(Quirk.NO_EXPIRY) && actions.contains("remove-snapshots")) {
      String message = "This catalog manages snapshots itself.";
      return quirks.contains(Quirk.NESSIE_PROPERTIES)
          ? Optional.of(SimulatedResponse.error(500, "UnsupportedOperationException", message))
          : badRequest(message);
    } else if (quirks.contains(Quirk.NO_PROPERTIES)
        && (route.endsWith("/properties")
            || actions.contains("set-properties")
            || actions.contains("remove-properties"))) {
      return badRequest("Properties cannot be changed.");
    } else if (quirks.contains(Quirk.RESERVED_PROPERTIES)
        && body.toString().contains("\"polaris.")) {
      return badRequest("Properties that start with polaris. are reserved.");
    } else if (quirks.contains(Quirk.NO_TRANSACTIONS) && route.equals("/v1/transactions/commit")) {
      return Optional.of(
          SimulatedResponse.error(404, "NotFoundException", "There is no such route."));
    } else if (quirks.contains(Quirk.SMALL_PAGES)
        && Integer.parseInt(SimulatedCatalog.form(query).getOrDefault("pageSize", "0"))
            > SMALL_PAGE) {
      return badRequest("The page size must be at most " + SMALL_PAGE + ".");
    }
    return Optional.empty();
  }

  /** The query for the catalog behind, with its question mark. */
  static String adaptQuery(Set<Quirk> quirks, @Nullable String query) {
    if (query == null) {
      return "";
    }
    boolean unsized = query.contains("pageToken=") && !query.contains("pageSize=");
    return "?"
        + query
        + (unsized && quirks.contains(Quirk.SMALL_PAGES) ? "&pageSize=" + SMALL_PAGE : "");
  }

  static void adaptPage(Set<Quirk> quirks, JsonNode body) {
    if (quirks.contains(Quirk.CAMEL_CASE_PAGE_TOKEN)
        && body instanceof ObjectNode page
        && page.has("next-page-token")) {
      page.set("nextPageToken", page.remove("next-page-token"));
    }
  }

  static void adaptConfig(Dialect dialect, URI uri, ObjectNode config) {
    ObjectNode overrides = config.withObjectProperty("overrides");
    overrides.remove("namespace-separator");
    if (!dialect.prefix.isEmpty()) {
      config
          .withObjectProperty(dialect.has(Quirk.PREFIX_IN_DEFAULTS) ? "defaults" : "overrides")
          .put("prefix", dialect.prefix);
    }
    if (dialect.has(Quirk.OVERRIDES_URI)) {
      overrides.put("uri", dialect.has(Quirk.NESSIE_PROPERTIES) ? uri + "/" : uri.toString());
    }
    if (dialect.has(Quirk.NESSIE_PROPERTIES)) {
      overrides.put("nessie.iceberg-base-uri", uri + "/").put("nessie.is-nessie-catalog", "true");
    }
    if (dialect.has(Quirk.NO_TRANSACTIONS)) {
      config
          .withArrayProperty("endpoints")
          .removeIf(one -> one.asText().endsWith("/transactions/commit"));
    }
    if (dialect.has(Quirk.IDEMPOTENCY_KEYS)) {
      config.put("idempotency-key-lifetime", "PT30M");
    }
  }

  static void adaptTable(Set<Quirk> quirks, ObjectNode metadata) {
    if (quirks.contains(Quirk.ONE_SNAPSHOT)) {
      long head = metadata.path("current-snapshot-id").asLong();
      for (String list : List.of("snapshots", "snapshot-log")) {
        metadata
            .withArrayProperty(list)
            .removeIf(entry -> entry.path("snapshot-id").asLong() != head);
      }
      metadata.withObjectProperty("refs").retain("main");
    }
    if (quirks.contains(Quirk.NESSIE_PROPERTIES)) {
      metadata.putArray("metadata-log");
      metadata
          .path("snapshots")
          .forEach(snapshot -> ((ObjectNode) snapshot).remove("parent-snapshot-id"));
      ObjectNode properties = metadata.withObjectProperty("properties");
      properties.put(
          "nessie.commit.id", Long.toHexString(metadata.path("last-updated-ms").asLong()));
      properties.put("nessie.commit.ref", "main");
      properties.put("gc.enabled", properties.path("gc.enabled").asText("false"));
    }
  }

  private static Optional<SimulatedResponse> badRequest(String message) {
    return Optional.of(SimulatedResponse.error(400, "BadRequestException", message));
  }
}
