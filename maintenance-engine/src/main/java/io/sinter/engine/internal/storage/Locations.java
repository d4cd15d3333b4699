package io.sinter.engine.internal.storage;

import static java.util.Objects.requireNonNullElse;

import it.unimi.dsi.fastutil.HashCommon;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compares locations whatever their spelling. The results are never used to open or delete. */
public final class Locations {
  private static final Pattern URL =
      Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]*):(?://([^/]*))?(.*)", Pattern.DOTALL);

  private static final Pattern S3_TABLES = Pattern.compile("s3[an]?://[^/]+--table-s3(/|$)");
  private static final Map<String, String> ALIASES =
      Map.of(
          "s3a", "s3", "s3n", "s3", "gcs", "gs", "abfss", "abfs", "wasb", "abfs", "wasbs", "abfs");

  private Locations() {}

  /** As {@code scheme://authority/path}, with one name for each scheme and no empty segments. */
  public static String canonical(String location) {
    Matcher url = URL.matcher(location);
    String scheme = "file";
    String authority = "";
    String path = location;
    if (url.matches()) {
      scheme = url.group(1).toLowerCase(Locale.ROOT);
      scheme = ALIASES.getOrDefault(scheme, scheme);
      authority = requireNonNullElse(url.group(2), "").toLowerCase(Locale.ROOT);
      path = url.group(3);
    }
    if (scheme.equals("file")) {
      path = authority + "/" + path;
      authority = "";
    } else if (scheme.equals("abfs")) {
      authority = authority.replace(".blob.", ".dfs.");
    }
    StringBuilder canonical =
        new StringBuilder(location.length() + 8).append(scheme).append("://").append(authority);
    for (String segment : path.split("/", -1)) {
      if (!segment.isEmpty() && !segment.equals(".")) {
        canonical.append('/').append(segment);
      }
    }
    return canonical.toString();
  }

  /** Whether one canonical location is the other, or lies below it. */
  public static boolean isWithin(String path, String folder) {
    return path.startsWith(folder)
        && (path.length() == folder.length() || path.charAt(folder.length()) == '/');
  }

  /** Whether a canonical location is the top of a bucket or of a file system. */
  public static boolean isRoot(String folder) {
    return folder.indexOf('/', folder.indexOf("://") + 3) < 0;
  }

  /** The bucket or file system of a canonical location. */
  public static String root(String path) {
    return isRoot(path) ? path : path.substring(0, path.indexOf('/', path.indexOf("://") + 3));
  }

  /** Whether Amazon S3 Tables stores it, which lets clients neither list nor delete. */
  public static boolean isInS3Tables(String location) {
    return S3_TABLES.matcher(location).lookingAt();
  }

  /** Catalogs also call a name a warehouse, and a bare scheme a prefix. */
  public static boolean isAbsolute(String location) {
    return location.startsWith("/") || (location.contains(":/") && !location.endsWith("://"));
  }

  /** A canonical location with symbolic links followed, which give a folder several names. */
  public static String realPath(String path) {
    String local = "file://";
    if (!path.startsWith(local + "/")) {
      return path;
    }
    try {
      return canonical(new File(path.substring(local.length())).getCanonicalPath());
    } catch (IOException e) {
      // No file can have such a name, and one table's bad property must not stop the others.
      return path;
    }
  }

  public static String resolved(String location) {
    return realPath(canonical(location));
  }

  public static String name(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  public static String parent(String location) {
    return location.substring(0, Math.max(0, location.lastIndexOf('/')));
  }

  /** Stands for a canonical location in sets of millions. A collision only ever keeps a file. */
  public static long hash(String path) {
    long hash = 0;
    for (int i = 0; i < path.length(); i++) {
      hash = mix(hash, path.charAt(i));
    }
    return hash;
  }

  /** A hash of the file's name alone, which letter case and percent-encoding do not change. */
  public static long nameHash(String location) {
    long hash = 0;
    for (int i = location.lastIndexOf('/') + 1; i < location.length(); i++) {
      char letter = location.charAt(i);
      if (letter == '%') {
        i += 2;
      } else if (letter < 128 && Character.isLetterOrDigit(letter)) {
        hash = mix(hash, Character.toLowerCase(letter));
      }
    }
    return hash;
  }

  private static long mix(long hash, char letter) {
    return HashCommon.murmurHash3(hash + letter);
  }
}
