package io.sinter.cluster.registry;

import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.ClientProperties;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.storage.CatalogAnswer;
import io.sinter.engine.internal.storage.Causes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;

/**
 * What a new connection to a catalog found. It only reads, and asks little.
 *
 * @param namespaces how many there are at the top level
 * @param table one that could be loaded, if any was found
 * @param warnings what failed, though the catalog can be used
 */
public record ConnectionTest(int namespaces, @Nullable String table, List<String> warnings) {
  private static final int NAMESPACES_SEARCHED = 10;

  /** A person is waiting. */
  private static final String PATIENCE_MILLIS = "15000";

  /**
   * Connects, lists and loads.
   *
   * @param then given the result, and the client while it is still connected
   * @throws RESTException if the catalog cannot be reached, or will not list its namespaces
   */
  static <T> T run(
      CatalogSettings settings,
      Map<String, String> headers,
      BiFunction<ConnectionTest, RESTCatalog, T> then) {
    Map<String, String> properties = new HashMap<>(settings.properties());
    properties.putIfAbsent("rest.client.socket-timeout-ms", PATIENCE_MILLIS);
    headers.forEach((name, value) -> properties.put(ClientProperties.HEADER + name, value));
    try (Catalogs alone = new Catalogs(PolicyLayer.ofSettings("the trial", Map.of()))) {
      alone.add(settings.withConnection(settings.uri(), properties), merged -> {});
      try {
        RESTCatalog client = alone.client(settings.name());
        return then.apply(explore(client, client.listNamespaces()), client);
      } catch (RuntimeException e) {
        // The cause stays behind, since its secrets are hidden only while this connection lasts.
        throw new RESTException("%s. %s", Causes.describe(e).replaceFirst("\\.$", ""), advice(e));
      }
    }
  }

  public ConnectionTest withWarnings(List<String> more) {
    return new ConnectionTest(
        namespaces, table, Stream.concat(warnings.stream(), more.stream()).toList());
  }

  private static ConnectionTest explore(RESTCatalog client, List<Namespace> namespaces) {
    List<String> warnings = new ArrayList<>();
    for (Namespace namespace : namespaces.stream().limit(NAMESPACES_SEARCHED).toList()) {
      try {
        List<TableIdentifier> tables = client.listTables(namespace);
        if (!tables.isEmpty()) {
          client.loadTable(tables.get(0));
          return new ConnectionTest(namespaces.size(), tables.get(0).toString(), warnings);
        }
      } catch (RuntimeException e) {
        warnings.add("Cannot load a table of namespace " + namespace + ": " + Causes.describe(e));
      }
    }
    return new ConnectionTest(namespaces.size(), null, warnings);
  }

  private static String advice(Throwable failure) {
    return CatalogAnswer.of(failure).rejectsIdentity()
        ? "Check the credentials, and what they may do."
        : "Check the URI with its base path, the warehouse and the credentials.";
  }
}
