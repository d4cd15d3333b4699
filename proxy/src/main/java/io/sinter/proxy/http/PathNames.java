package io.sinter.proxy.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.regex.Pattern;
import org.apache.iceberg.catalog.Namespace;

/** Namespaces and table names as the paths of the REST protocol spell them. */
public final class PathNames {
  /** What joins the levels of a namespace, unless a catalog's config says otherwise. */
  public static final String DEFAULT_SEPARATOR = "%1F";

  private static final String UNIT_SEPARATOR = decode(DEFAULT_SEPARATOR);

  private PathNames() {}

  /**
   * Reads {@code +} as a space, which is how Java writes one up to Iceberg 1.11.
   *
   * @throws IllegalArgumentException if a {@code %} starts no escape
   */
  public static String decode(String segment) {
    return URLDecoder.decode(segment, UTF_8);
  }

  /**
   * Splits decoded text into levels. The default separator is always good, because older clients
   * know no other.
   *
   * @param separator URL-encoded, as a config gives it
   */
  public static Namespace namespace(String text, String separator) {
    if (text.isEmpty()) {
      return Namespace.empty();
    }
    String between = text.contains(UNIT_SEPARATOR) ? UNIT_SEPARATOR : decode(separator);
    return Namespace.of(text.split(Pattern.quote(between), -1));
  }
}
