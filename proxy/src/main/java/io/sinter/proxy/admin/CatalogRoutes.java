package io.sinter.proxy.admin;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.cluster.Node;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.ClientProperties;
import io.sinter.cluster.registry.Registry;
import io.sinter.cluster.registry.Trial;
import io.sinter.cluster.watch.Poller;
import io.sinter.engine.policy.Layer;
import io.sinter.engine.storage.Json;
import io.sinter.proxy.catalog.CatalogPort;
import io.sinter.proxy.http.Refusal;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The routes that list, try, add and remove catalogs. None of them returns a secret. */
final class CatalogRoutes {
  private record Addition(
      @Nullable String name,
      @Nullable String uri,
      @Nullable Map<String, String> properties,
      @Nullable Map<String, String> policy,
      boolean replace,
      boolean dryRun) {}

  private final Node node;
  private final Registry registry;

  CatalogRoutes(Node node, Registry registry) {
    this.node = node;
    this.registry = registry;
  }

  List<AdminRoute> routes() {
    return List.of(
        AdminRoute.get(
            "/catalogs",
            "The catalogs",
            request -> Map.of("catalogs", registry.entries().stream().map(this::state).toList())),
        AdminRoute.post("/catalogs", "Tries a catalog, and adds it", this::add),
        AdminRoute.post("/catalogs/{catalog}/test", "Tries a catalog again", this::test),
        new AdminRoute(
            "DELETE",
            AdminRoute.API + "/catalogs/{catalog}",
            Access.ADMIN,
            "Removes a catalog that was added",
            List.of(),
            this::remove));
  }

  private AdminReply add(AdminRequest request) {
    Addition addition = request.body(Addition.class);
    if (addition.name() == null || addition.uri() == null) {
      throw Refusal.badRequest("Give the catalog a name and a uri.");
    }
    CatalogSettings catalog =
        new CatalogSettings(
            addition.name(),
            uri(addition.uri()),
            texts(addition.properties(), "properties"),
            Layer.ofSettings("catalog " + addition.name(), texts(addition.policy(), "policy")));
    Trial trial =
        addition.dryRun() ? registry.test(catalog) : registry.add(catalog, addition.replace());
    return AdminReply.json(
        addition.dryRun() ? 200 : 201, tried(new Registry.Entry(catalog, true), trial));
  }

  private AdminReply test(AdminRequest request) {
    String name = request.variable("catalog");
    return AdminReply.json(200, tried(registry.entry(name), registry.test(name)));
  }

  private AdminReply remove(AdminRequest request) {
    Registry.Entry entry = registry.entry(request.variable("catalog"));
    registry.remove(entry.settings().name());
    return AdminReply.json(200, document(entry));
  }

  private ObjectNode state(Registry.Entry entry) {
    Optional<Poller.Round> round = node.poller().lastRound(entry.settings().name());
    return document(entry)
        .put("tables", round.map(Poller.Round::tables).orElse(null))
        .put("problem", round.map(Poller.Round::problem).orElse(null));
  }

  private static ObjectNode tried(Registry.Entry entry, Trial trial) {
    return document(entry).set("test", Json.MAPPER.valueToTree(trial));
  }

  private static ObjectNode document(Registry.Entry entry) {
    CatalogSettings catalog = entry.settings();
    ObjectNode document =
        Json.MAPPER
            .createObjectNode()
            .put("name", catalog.name())
            .put("uri", catalog.uri().toString())
            .put(
                "path",
                catalog.name().equals(CatalogPort.DEFAULT_CATALOG)
                    ? "/"
                    : "/catalogs/" + catalog.name())
            .put("source", entry.added() ? "api" : "configuration");
    ClientProperties.masked(catalog.properties()).forEach(document.putObject("properties")::put);
    new TreeMap<>(catalog.policy().properties()).forEach(document.putObject("policy")::put);
    return document;
  }

  private static URI uri(String text) {
    try {
      return new URI(text.strip().replaceFirst("/+$", ""));
    } catch (URISyntaxException e) {
      // The parser's message quotes it, and a wrong one may hold a password.
      throw Refusal.badRequest("Cannot read the uri. Write it like http://HOST:PORT/PATH.");
    }
  }

  private static Map<String, String> texts(@Nullable Map<String, String> given, String what) {
    if (given != null && given.containsValue(null)) {
      throw Refusal.badRequest("The body's \"" + what + "\" holds a null. Leave that key out.");
    }
    return requireNonNullElse(given, Map.of());
  }
}
