package io.sinter.cluster.catalog;

import io.sinter.engine.internal.policy.PolicyLayer;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * An upstream catalog.
 *
 * @param properties for Sinter's own client, as Iceberg's REST client takes them
 * @param policy the layer between the configuration's defaults and a namespace's properties
 * @param storageRoots the folders that Sinter may use for its tables; empty if none are named
 * @param fixedPolicy the keys that no namespace, table or run can override
 */
public record CatalogSettings(
    String name,
    URI uri,
    Map<String, String> properties,
    PolicyLayer policy,
    List<String> storageRoots,
    PolicyLayer fixedPolicy) {
  private static final Pattern ABSOLUTE =
      Pattern.compile("(?i)/.*|(?:file|hdfs|viewfs):/.*|[a-z][a-z0-9+.-]*://[^/\\s]+(?:/.*)?");
  private static final Pattern UPWARDS = Pattern.compile("(?i)/(?:\\.|%2e){2}(?:/|$)");
  private static final Pattern SEVERAL = Pattern.compile("(?i)[,;\\s](?:/|[a-z][a-z0-9+.-]*:/)");
  private static final Pattern PASSWORD = Pattern.compile("://[^/]*:[^/]*@");

  /** Throws {@link IllegalArgumentException} if a storage root cannot be used. */
  public CatalogSettings {
    properties = Map.copyOf(properties);
    storageRoots = storageRoots.stream().map(CatalogSettings::parseStorageRoot).distinct().toList();
  }

  /** A catalog that sets no limits of its own. */
  public CatalogSettings(String name, URI uri, Map<String, String> properties, PolicyLayer policy) {
    this(name, uri, properties, policy, List.of(), PolicyLayer.ofFixedPolicy(name, Map.of()));
  }

  public static CatalogSettings of(String name, URI uri) {
    return new CatalogSettings(name, uri, Map.of(), new PolicyLayer("catalog " + name, Map.of()));
  }

  /** Reads one storage root, and throws {@link IllegalArgumentException} if it is none. */
  public static String parseStorageRoot(String text) {
    String root = text.strip();
    if (root.isEmpty()) {
      throw new IllegalArgumentException(
          "A storage root is blank. Name a directory, or remove it.");
    } else if (PASSWORD.matcher(root).find()) {
      throw new IllegalArgumentException(
          "A storage root holds a password. Name only the directory.");
    } else if (SEVERAL.matcher(root).find()) {
      throw unusable(root, "names several directories. Give each one separately.");
    } else if (!ABSOLUTE.matcher(root).matches()) {
      throw unusable(root, "is not absolute. Write it like s3://bucket/warehouse or /data/lake.");
    } else if (UPWARDS.matcher(root).find()) {
      throw unusable(root, "has \"..\" in it. Give the path without it.");
    } else if (root.contains("*")) {
      throw unusable(root, "has a wildcard. Name the directory, which covers everything below it.");
    }
    return root;
  }

  /** The same catalog, reached in another way. */
  public CatalogSettings withConnection(URI otherUri, Map<String, String> otherProperties) {
    return new CatalogSettings(name, otherUri, otherProperties, policy, storageRoots, fixedPolicy);
  }

  /** Leaves the properties out, since they can hold secrets. */
  @Override
  public String toString() {
    return "catalog " + name;
  }

  private static IllegalArgumentException unusable(String root, String cause) {
    return new IllegalArgumentException("The storage root \"" + root + "\" " + cause);
  }
}
