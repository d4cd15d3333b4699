package io.sinter.engine.internal.storage;

import com.github.luben.zstd.util.Native;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Loads the native libraries when the process starts. Left to itself, each is unpacked into the
 * temporary folder at its first use, fails for good if that folder is unusable at that moment, and
 * stays there when the process is killed.
 */
public final class NativeLibraries {
  private static final Logger LOG = LoggerFactory.getLogger(NativeLibraries.class);

  private static boolean tried;
  private static volatile @Nullable String failure;

  private NativeLibraries() {}

  /** Uses the temporary folder, or failing that the data directory or the user's home. */
  public static synchronized void load(Path dataDirectory) {
    if (tried) {
      return;
    }
    tried = true;
    List<String> causes = new ArrayList<>();
    for (String parent :
        List.of(
            System.getProperty("java.io.tmpdir"),
            dataDirectory.toString(),
            System.getProperty("user.home"))) {
      try {
        loadBelow(Path.of(parent));
        return;
      } catch (IOException | LinkageError e) {
        causes.add(parent + " (" + e.getClass().getSimpleName() + ")");
      }
    }
    try {
      // Its own properties may name a library or a folder.
      Native.load();
    } catch (LinkageError e) {
      failure =
          "The zstd library cannot be loaded from any of %s. Point java.io.tmpdir at a directory that is writable and allows executable files."
              .formatted(String.join(", ", causes));
    }
  }

  /** Why this process can neither read nor write zstd. */
  public static Optional<String> problem() {
    return Optional.ofNullable(failure).filter(cause -> !Native.isLoaded());
  }

  private static void loadBelow(Path parent) throws IOException {
    File folder = Files.createTempDirectory(parent, "sinter-native").toFile();
    try {
      // Only zstd can be tried again after a failure, so it tests the folder for the others.
      Native.load(folder);
      loadIn(folder, "org.xerial.snappy.tempdir", () -> Class.forName("org.xerial.snappy.Snappy"));
      loadIn(
          folder,
          "org.sqlite.tmpdir",
          () -> Class.forName("org.sqlite.SQLiteJDBCLoader").getMethod("initialize").invoke(null));
    } finally {
      // A library that is loaded no longer needs its file.
      File[] files = folder.listFiles();
      for (File file : files == null ? new File[0] : files) {
        file.delete();
      }
      folder.delete();
    }
  }

  /** Few tables need snappy, and a store that needs SQLite reports the failure itself. */
  private static void loadIn(File folder, String property, Callable<?> load) {
    String before = System.setProperty(property, folder.getPath());
    try {
      load.call();
    } catch (Exception | Error e) {
      LOG.debug("Cannot load the library that {} is for: {}", property, Causes.describe(e));
    } finally {
      if (before == null) {
        System.clearProperty(property);
      } else {
        System.setProperty(property, before);
      }
    }
  }
}
