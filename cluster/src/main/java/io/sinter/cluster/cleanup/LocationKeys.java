package io.sinter.cluster.cleanup;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.sinter.engine.internal.storage.LocalIO;
import io.sinter.engine.internal.storage.Locations;

/**
 * Spells locations as the reference index compares them: with links followed, and without the
 * scheme, the bucket, punctuation or percent-encoding. Tables can spell one file in ways that
 * Sinter does not know, and taking two files for one only ever keeps a file. Keys are stored, so
 * they must not change.
 */
final class LocationKeys {
  /** A folder has many files. */
  private final LoadingCache<String, String> folders =
      Caffeine.newBuilder()
          .maximumSize(10_000)
          .executor(Runnable::run)
          .build(LocationKeys::ofFolder);

  static String ofFolder(String folder) {
    String path = Locations.resolved(folder);
    return normalize(path.substring(Locations.root(path).length()));
  }

  String ofFile(String location) {
    // On local disk, the file itself can be a link.
    return LocalIO.handles(location)
        ? ofFolder(location)
        : folders.get(Locations.parent(location)) + "/" + normalize(Locations.name(location));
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
