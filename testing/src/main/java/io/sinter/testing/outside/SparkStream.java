package io.sinter.testing.outside;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A running query of Spark's structured streaming, between a table and a folder of JSON rows. */
public final class SparkStream implements AutoCloseable {
  private final Shell shell;
  private final String direction;
  private final Path folder;
  private final String table;

  SparkStream(Shell shell, String direction, Path folder, String table) {
    this.shell = shell;
    this.direction = direction;
    this.folder = folder;
    this.table = table;
    try {
      Files.createDirectories(folder.resolve("rows"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    shell.call(direction, folder, table);
  }

  /** Gives a writer these rows, each a JSON object, and waits until it has committed them. */
  public void write(List<String> rows) {
    String name = UUID.randomUUID() + ".json";
    try {
      Files.move(
          Files.write(folder.resolve(name), rows),
          folder.resolve("rows").resolve(name),
          StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    drain();
  }

  /** Waits until a reader has caught up, and gives every row that it has ever read, as JSON. */
  public List<String> read() {
    drain();
    List<String> rows = new ArrayList<>();
    try (Stream<Path> files = Files.list(folder.resolve("rows"))) {
      for (Path file : files.filter(file -> file.toString().endsWith(".json")).toList()) {
        rows.addAll(Files.readAllLines(file));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  /** Stops the query, and starts it from its checkpoint. */
  public void restart() {
    close();
    shell.call(direction, folder, table);
  }

  /**
   * Restarts the query as if it had crashed between its last commit and the checkpoint's note of
   * it. It runs that batch again, and only the table can tell a writer to skip it.
   */
  public void restartBeforeLastBatch() {
    close();
    Path commits = folder.resolve("checkpoint/commits");
    try (Stream<Path> files = Files.list(commits)) {
      long last =
          files
              .map(file -> file.getFileName().toString())
              .filter(name -> name.matches("\\d+"))
              .mapToLong(Long::parseLong)
              .max()
              .orElseThrow();
      Files.delete(commits.resolve(String.valueOf(last)));
      Files.deleteIfExists(commits.resolve("." + last + ".crc"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    shell.call(direction, folder, table);
    drain();
  }

  @Override
  public void close() {
    shell.call("stop", folder);
  }

  /** Throws if the query has failed. A poll that began before the call can end the first wait. */
  private void drain() {
    shell.call("drain", folder);
    shell.call("drain", folder);
  }
}
