package io.sinter.engine.internal.storage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.io.FileInfo;
import org.jspecify.annotations.Nullable;

/**
 * The files below a folder, read a folder at a time. Links are neither listed nor followed, and
 * what is deleted meanwhile is left out.
 */
final class LocalListing {
  private final Deque<String> open = new ArrayDeque<>();
  private final Path root;
  private final String prefix;

  LocalListing(Path root, String prefix) {
    this.root = root;
    this.prefix = prefix;
    if (Files.isDirectory(root)) {
      open.push("");
    }
  }

  Iterator<FileInfo> iterator() {
    return Stream.generate(this::next)
        .takeWhile(Optional::isPresent)
        .map(Optional::orElseThrow)
        .iterator();
  }

  private Optional<FileInfo> next() {
    FileInfo next = null;
    while (next == null && !open.isEmpty()) {
      String relative = open.pop();
      try {
        next = visit(relative);
      } catch (NoSuchFileException e) {
        // A writer has removed it since its folder was read.
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot list " + prefix + relative, e);
      }
    }
    return Optional.ofNullable(next);
  }

  private @Nullable FileInfo visit(String relative) throws IOException {
    Path path = root.resolve(relative);
    BasicFileAttributes file =
        Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    if (relative.isEmpty() || file.isDirectory()) {
      String folder = relative.isEmpty() ? "" : relative + "/";
      try (DirectoryStream<Path> children = Files.newDirectoryStream(path)) {
        children.forEach(child -> open.push(folder + child.getFileName()));
      }
    }
    return file.isRegularFile()
        ? new FileInfo(prefix + relative, file.size(), file.lastModifiedTime().toMillis())
        : null;
  }
}
