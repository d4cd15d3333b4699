package io.sinter.cluster.registry;

import io.sinter.cluster.catalog.ClientProperties;
import java.net.URI;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.CatalogProperties;

/**
 * What tells one set of tables from the others, also behind one URI.
 *
 * @param selector the prefix of its paths, or where there is none the warehouse's name
 * @param headers those that may choose a realm or a project
 */
public record WarehouseId(URI uri, String selector, Map<String, String> headers) {
  private static final Set<String> CHOOSE_NOTHING =
      Set.of("header.authorization", "header.x-iceberg-access-delegation", "header.sinter-trial");

  /** {@code properties} are the client's, merged with the catalog's config if it has connected. */
  public static WarehouseId of(URI uri, Map<String, String> properties) {
    Map<String, String> headers = new HashMap<>();
    properties.forEach(
        (key, value) -> {
          String name = key.toLowerCase(Locale.ROOT);
          if (name.startsWith(ClientProperties.HEADER) && !CHOOSE_NOTHING.contains(name)) {
            headers.put(name, value);
          }
        });
    String prefix = properties.getOrDefault("prefix", "");
    String warehouse = properties.getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, "");
    return new WarehouseId(uri, prefix.isEmpty() ? warehouse : prefix, headers);
  }

  /**
   * Whether the two differ at most in how the address is written. Other host names are not
   * resolved, since one gateway can stand before many catalogs.
   */
  boolean isSameAs(WarehouseId other) {
    return canonicalAddress().equals(other.canonicalAddress())
        && selector.equals(other.selector)
        && headers.equals(other.headers);
  }

  private String canonicalAddress() {
    String authority = String.valueOf(uri.getRawAuthority()).toLowerCase(Locale.ROOT);
    String scheme = String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT);
    return scheme
        + "://"
        + authority
            .replaceFirst(scheme.equals("https") ? ":443$" : ":80$", "")
            .replaceFirst("^(127\\.0\\.0\\.1|\\[::1])(?=:|$)", "localhost")
        + uri.getRawPath();
  }

  /** Leaves the headers out, since they can hold secrets. */
  @Override
  public String toString() {
    return uri + " " + selector;
  }
}
