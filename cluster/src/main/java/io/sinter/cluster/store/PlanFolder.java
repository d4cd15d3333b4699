package io.sinter.cluster.store;

import io.sinter.engine.internal.storage.Json;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.Optional;

/**
 * Holds the plans of a command that has no store yet, since a preview creates no data folder. The
 * run that confirms one takes it into the store.
 */
public record PlanFolder(Path path) {
  private static final String NAME = "[0-9a-f-]{36}\\.plan";

  public static PlanFolder temporary() {
    return new PlanFolder(
        Path.of(
            System.getProperty("java.io.tmpdir"),
            "sinter-plans-" + System.getProperty("user.name").replaceAll("\\W", "_")));
  }

  /** Gives the plan's id, and removes the plans that are past their life. */
  public String save(SavedPlan plan) {
    String json = Json.write(plan);
    String id = SavedPlan.idOf(json);
    try {
      Files.createDirectories(path);
      trim(plan.createdAt().minus(SavedPlan.LIFE));
      // A temporary file is one that only its owner can read.
      Path written = Files.writeString(Files.createTempFile(path, null, null), json);
      Files.move(written, path.resolve(id + ".plan"), StandardCopyOption.REPLACE_EXISTING);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot save the plan in " + path, e);
    }
    return id;
  }

  /** The plan's JSON; empty if it is missing or was changed. */
  Optional<String> read(String id) {
    String name = id + ".plan";
    if (!name.matches(NAME) || !Files.isRegularFile(path.resolve(name))) {
      return Optional.empty();
    }
    try {
      return Optional.of(Files.readString(path.resolve(name)))
          .filter(json -> SavedPlan.idOf(json).equals(id));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the plan in " + path, e);
    }
  }

  private void trim(Instant before) throws IOException {
    File[] plans = path.toFile().listFiles((folder, name) -> name.matches(NAME));
    for (File plan : plans == null ? new File[0] : plans) {
      if (plan.lastModified() < before.toEpochMilli()) {
        Files.deleteIfExists(plan.toPath());
      }
    }
  }
}
