package io.sinter.cli.importing;

import io.sinter.cli.config.SettingsFile;
import io.sinter.cluster.catalog.ClientProperties;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Reads {@code .pyiceberg.yaml}. As in PyIceberg, values are text and keys have no case. */
final class PyIcebergConfig {
  private static final int MAX_DEPTH = 4;

  private PyIcebergConfig() {}

  static List<ImportedCatalog> read(SettingsFile file) {
    List<ImportedCatalog> catalogs = new ArrayList<>();
    entries(file, entries(file, file.yaml()).get("catalog"))
        .forEach(
            (name, node) -> {
              Map<String, String> settings = new HashMap<>();
              flatten(file, node, "", 0, settings);
              catalogs.add(catalog(name, settings));
            });
    return catalogs;
  }

  private static ImportedCatalog catalog(String name, Map<String, String> settings) {
    PropertyTranslator python =
        new PropertyTranslator(settings)
            .keep("uri|warehouse|prefix|credential|token|scope|audience|resource|oauth2-server-uri")
            .keep("header\\..*|rest\\.signing-(name|region)|gcs\\.(project-id|oauth2\\.token)")
            .rename("rest.authorization-url", "oauth2-server-uri")
            .rename("s3.endpoint", "s3.endpoint")
            .rename("adls.account-name", "adls.auth.shared-key.account.name")
            .rename("adls.account-key", "adls.auth.shared-key.account.key");
    for (String scope : List.of("s3.", "client.")) {
      python.rename(scope + "region", "client.region");
      for (String key : List.of("access-key-id", "secret-access-key", "session-token")) {
        python.rename(scope + key, "s3." + key);
      }
    }
    // With an endpoint, PyIceberg's default is path style and Java's is not.
    if (python.read("s3.force-virtual-addressing").filter(ImportedCatalog::isTrue).isEmpty()
        && python.has("s3.endpoint")) {
      python.set("s3.path-style-access", "true");
    }
    if (python.read("rest.sigv4-enabled").filter(ImportedCatalog::isTrue).isPresent()) {
      python.set(ClientProperties.AUTH_TYPE, "sigv4");
      for (String key : List.of("access-key-id", "secret-access-key", "session-token")) {
        python.rename("client." + key, "rest." + key);
      }
    }
    python
        .read("ssl.cabundle")
        .filter(bundle -> !bundle.matches("(?i)true|false"))
        .ifPresent(bundle -> python.set("tls.ca", "${file:" + bundle + "}"));
    authentication(python);
    String type =
        python
            .read("type")
            .or(() -> python.read("py-catalog-impl"))
            .orElseGet(() -> typeOf(settings.getOrDefault(ImportedCatalog.URI, "")));
    return python.finish(name, type, "(?!py-io-impl).*");
  }

  private static void authentication(PropertyTranslator python) {
    switch (python.read("auth.type").orElse("")) {
      case "oauth2" -> {
        String id = python.read("auth.oauth2.client_id").map(given -> given + ":").orElse("");
        python
            .read("auth.oauth2.client_secret")
            .ifPresent(secret -> python.set("credential", id + secret));
        python
            .rename("auth.oauth2.token_url", "oauth2-server-uri")
            .rename("auth.oauth2.scope", "scope");
      }
      case "basic" ->
          python
              .set(ClientProperties.AUTH_TYPE, "basic")
              .rename("auth.basic.username", "rest.auth.basic.username")
              .rename("auth.basic.password", "rest.auth.basic.password");
      case "google" -> python.set(ClientProperties.AUTH_TYPE, "google");
      case "noop" -> python.set(ClientProperties.AUTH_TYPE, "none");
      case "", "legacyoauth2" -> {}
      default -> python.markUnread("auth.type");
    }
  }

  /** Without a type, PyIceberg goes by the URI's scheme. */
  private static String typeOf(String uri) {
    if (uri.startsWith("thrift")) {
      return "hive";
    }
    return uri.matches("(sqlite|postgresql).*") ? "sql" : ImportedCatalog.REST;
  }

  private static void flatten(
      SettingsFile file, Node node, String prefix, int depth, Map<String, String> into) {
    entries(file, node)
        .forEach(
            (key, value) -> {
              if (value instanceof ScalarNode scalar) {
                into.put(
                    prefix + key,
                    scalar.getTag().equals(Tag.NULL) ? "" : scalar.getValue().strip());
              } else if (value instanceof MappingNode && depth < MAX_DEPTH) {
                flatten(file, value, prefix + key + ".", depth + 1, into);
              } else if (!key.equals("scopes")) {
                throw file.invalidAt(line(value), prefix + key + " takes a single value.");
              }
            });
  }

  private static Map<String, Node> entries(SettingsFile file, @Nullable Node node) {
    Map<String, Node> entries = new LinkedHashMap<>();
    if (node instanceof MappingNode mapping) {
      for (NodeTuple entry : mapping.getValue()) {
        if (entry.getKeyNode() instanceof ScalarNode key
            && entries.put(key.getValue().toLowerCase(Locale.ROOT), entry.getValueNode()) != null) {
          throw file.invalidAt(line(key), "\"" + key.getValue() + "\" is set twice. Remove one.");
        }
      }
    } else if (node != null && !node.getTag().equals(Tag.NULL)) {
      throw file.invalidAt(
          line(node), "expected \"key: value\" lines under catalog and the catalog's name.");
    }
    return entries;
  }

  private static int line(Node node) {
    return node.getStartMark().getLine() + 1;
  }
}
