package io.sinter.engine.internal.ownership;

import io.sinter.engine.api.SizedFile;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** A deletion queue that ends with its process. The files that still wait are then orphans. */
public final class MemoryDeletionQueue implements DeletionQueue {
  private record Entry(SizedFile file, Instant due) {}

  private final NavigableMap<String, Entry> waiting = new TreeMap<>();
  private @Nullable String held;
  private @Nullable PendingExpiry pending;

  @Override
  public synchronized void add(List<SizedFile> files, Instant due) {
    for (SizedFile file : files) {
      waiting.merge(
          file.location(),
          new Entry(file, due),
          BinaryOperator.minBy(Comparator.comparing(Entry::due)));
    }
  }

  @Override
  public synchronized List<SizedFile> due(Instant time, String after, int limit) {
    return waiting.tailMap(after, false).values().stream()
        .filter(entry -> !entry.due().isAfter(time))
        .limit(limit)
        .map(Entry::file)
        .toList();
  }

  @Override
  public synchronized void markDeleted(List<SizedFile> files, Set<String> retained) {
    files.forEach(file -> waiting.remove(file.location()));
  }

  @Override
  public void markSpared(List<SizedFile> files, String reason) {
    markDeleted(files, Set.of());
  }

  @Override
  public synchronized Optional<String> suspension() {
    return Optional.ofNullable(held);
  }

  @Override
  public synchronized void suspend(String reason) {
    held = reason;
  }

  @Override
  public synchronized Optional<PendingExpiry> pendingExpiry() {
    return Optional.ofNullable(pending);
  }

  @Override
  public synchronized void setPendingExpiry(@Nullable PendingExpiry next) {
    pending = next;
  }
}
