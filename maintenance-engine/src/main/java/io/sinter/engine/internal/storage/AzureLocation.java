package io.sinter.engine.internal.storage;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A location of the form {@code abfss://container@host/path}, under any of Azure's four schemes.
 *
 * @param path the blob's name as it is, since a location is no URI
 */
record AzureLocation(String scheme, String container, String host, String path) {
  /** Azure takes a backslash for a slash, so such a name could lead out of the storage roots. */
  private static final Pattern FORM =
      Pattern.compile("(abfss?|wasbs?)://([\\w$-]+)@([\\w.-]+(?::\\d+)?)(?:/([^\\\\]*))?");

  static AzureLocation of(String location) {
    Matcher parts = FORM.matcher(location);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "Cannot reach %s: a location in Azure has the form abfss://CONTAINER@HOST/PATH, and no backslash."
              .formatted(location));
    }
    String path = parts.group(4);
    return new AzureLocation(
        parts.group(1), parts.group(2), parts.group(3), path == null ? "" : path);
  }

  /** Another blob of the same container, spelt in the same way. */
  AzureLocation withPath(String other) {
    return new AzureLocation(scheme, container, host, other);
  }

  @Override
  public String toString() {
    return scheme + "://" + container + "@" + host + "/" + path;
  }
}
