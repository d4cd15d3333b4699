package io.sinter.proxy.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** A port in front of a scripted catalog whose base path is {@code /api}. */
abstract class PortFixture {
  final ScriptedCatalog upstream = new ScriptedCatalog();
  ProxiedCatalog proxy = new ProxiedCatalog(upstream.uri("/api"));

  void restartWith(CatalogPortSettings settings) {
    proxy.close();
    proxy = new ProxiedCatalog(upstream.uri("/api"), settings);
  }

  void restartTrusting(String forwarder) {
    restartWith(ProxiedCatalog.withTrustedForwarders(List.of(forwarder)));
  }

  /** Lets a client ask for its config, and gives what it is told. */
  JsonNode configure(String uri, String config, String... headers) {
    upstream.answers(200, Bodies.json(config).toString());
    return proxy.get(uri, headers).json();
  }

  @AfterEach
  void stop() {
    upstream.close();
    proxy.close();
  }
}
