package io.sinter.engine.internal.storage;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.StreamSupport;
import org.apache.iceberg.io.BulkDeletionFailureException;

/** The contract of a bulk delete, for work that takes a request for each file. */
final class BulkDeletion {
  private BulkDeletion() {}

  /** Tries every file, and throws {@link BulkDeletionFailureException} if any of them failed. */
  static void forEach(Iterable<String> locations, Consumer<String> work) {
    List<RuntimeException> failures =
        Parallel.map(
                StreamSupport.stream(locations.spliterator(), false).toList(),
                location -> failureOf(work, location))
            .stream()
            .flatMap(Optional::stream)
            .toList();
    if (!failures.isEmpty()) {
      BulkDeletionFailureException failure = new BulkDeletionFailureException(failures.size());
      failure.addSuppressed(failures.get(0));
      throw failure;
    }
  }

  private static Optional<RuntimeException> failureOf(Consumer<String> work, String location) {
    try {
      work.accept(location);
      return Optional.empty();
    } catch (RuntimeException e) {
      return Optional.of(e);
    }
  }
}
