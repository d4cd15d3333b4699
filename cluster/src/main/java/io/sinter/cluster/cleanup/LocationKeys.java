package io.sinter.cluster.cleanup;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.sinter.engine.internal.storage.LocalIO;
import io.sinter.engine.internal.storage.Locations;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/**
 * Spells locations as the reference index compares them: with links followed, and without the
 * scheme, the bucket, punctuation or percent-encoding. Tables can spell one file in ways that
 * Sinter does not know, and taking two files for one only ever keeps a file. Keys are stored, so
 * they must not change.
 */
final class LocationKeys {
  /** A folder has many files. */
  private final LoadingCache<String, String> folders =
      Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build(Locations::resolved);

  static String ofFolder(String folder) {
    return ofResolved(Locations.resolved(folder));
  }

  String ofFile(String location) {
    String folder = folders.get(Locations.parent(location));
    String name = Locations.name(location);
    if (!LocalIO.handles(location)) {
      return ofResolved(folder) + "/" + normalize(name);
    }
    // On local disk, the file itself can be a link.
    String path = folder + "/" + name;
    return name.isEmpty() || name.startsWith(".") || location.contains("..") || mayBeLink(path)
        ? ofFolder(location)
        : ofResolved(path);
  }

  private static String ofResolved(String path) {
    return normalize(path.substring(Locations.root(path).length()));
  }

  /** One system call, where resolving a path takes one for each of its levels. */
  private static boolean mayBeLink(String path) {
    try {
      return !path.startsWith("file:///")
          || Files.isSymbolicLink(Path.of(path.substring("file://".length())));
    } catch (InvalidPathException e) {
      return true;
    }
  }

  private static String normalize(String path) {
    StringBuilder key = new StringBuilder(path.length());
    for (int i = 0; i < path.length(); i++) {
      char letter = path.charAt(i);
      if (letter == '%') {
        i += 2;
      } else if (letter == '/' || (letter < 128 && Character.isLetterOrDigit(letter))) {
        key.append(letter);
      }
    }
    return key.toString();
  }
}
