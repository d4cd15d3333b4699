package io.sinter.engine.internal.storage;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.BulkDeletionFailureException;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * Local files, without Hadoop's checksum files and shell calls. A location keeps its spelling, with
 * or without {@code file:}, because Iceberg compares locations as text.
 */
public class LocalIO implements DelegateFileIO {
  private static final String SCHEME = "file:";

  public static boolean handles(String location) {
    return location.startsWith("/") || location.startsWith(SCHEME);
  }

  /** Locations are not URIs: a {@code %20} in one is part of the file's name. */
  static Path path(String location) {
    return Path.of(location.startsWith(SCHEME) ? location.substring(SCHEME.length()) : location);
  }

  @Override
  public InputFile newInputFile(String location) {
    return new LocalFile(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new LocalFile(location);
  }

  @Override
  public void deleteFile(String location) {
    try {
      Files.deleteIfExists(path(location));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot delete " + location, e);
    }
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    int failures = 0;
    for (String location : locations) {
      try {
        deleteFile(location);
      } catch (UncheckedIOException e) {
        failures++;
      }
    }
    if (failures > 0) {
      throw new BulkDeletionFailureException(failures);
    }
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    File file = path(prefix).toFile();
    if (!prefix.endsWith("/") && file.isFile()) {
      return List.of(new FileInfo(prefix, file.length(), file.lastModified()));
    }
    String folder = prefix.endsWith("/") ? prefix : prefix + "/";
    return () -> new LocalListing(path(prefix), folder).iterator();
  }

  @Override
  public void deletePrefix(String prefix) {
    listPrefix(prefix).forEach(file -> deleteFile(file.location()));
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }
}
