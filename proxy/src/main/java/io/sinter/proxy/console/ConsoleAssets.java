package io.sinter.proxy.console;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The console's files. All are read at the start, so no request ever names a resource. */
final class ConsoleAssets {
  private ConsoleAssets() {}

  /** Each file's content by its path in the folder {@code web}, in a jar or outside one. */
  static Map<String, byte[]> read() {
    URI folder = URI.create(requireNonNull(ConsoleAssets.class.getResource("web")).toString());
    try {
      if (!folder.getScheme().equals("jar")) {
        return read(Path.of(folder));
      }
      String[] jarAndEntry = folder.getRawSchemeSpecificPart().split("!(?=/io/sinter/)", 2);
      try (FileSystem jar = FileSystems.newFileSystem(Path.of(URI.create(jarAndEntry[0])))) {
        return read(jar.getPath(jarAndEntry[1]));
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the console's files at " + folder, e);
    }
  }

  private static Map<String, byte[]> read(Path folder) throws IOException {
    Map<String, byte[]> contents = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        String name = folder.relativize(file).toString().replace(File.separatorChar, '/');
        contents.put(name, Files.readAllBytes(file));
      }
    }
    return contents;
  }
}
