package io.sinter.engine.internal.storage;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.iceberg.io.BulkDeletionFailureException;

/**
 * What became of files that were to be deleted. Those that it does not name are gone.
 *
 * @param retained the deleted files whose bytes stay in storage
 */
public record DeletionResult(Set<String> retained, Map<String, RuntimeException> failed) {
  static final DeletionResult ALL_GONE = new DeletionResult(Set.of(), Map.of());

  /** What a delete does to a file's bytes. */
  enum Space {
    FREED,
    /** They stay as an old version, in a soft delete, or under a tag for a lifecycle rule. */
    RETAINED
  }

  /** For work that takes a request for each file. It tries them all. */
  static DeletionResult ofEach(List<String> locations, Function<String, Space> delete) {
    DeletionResult result =
        new DeletionResult(ConcurrentHashMap.newKeySet(), new ConcurrentHashMap<>());
    Parallel.forEach(
        locations,
        location -> {
          try {
            if (delete.apply(location) == Space.RETAINED) {
              result.retained().add(location);
            }
          } catch (RuntimeException e) {
            result.failed().put(location, e);
          }
        });
    return result;
  }

  static DeletionResult sum(Collection<DeletionResult> parts) {
    DeletionResult sum = new DeletionResult(new HashSet<>(), new HashMap<>());
    for (DeletionResult part : parts) {
      sum.retained().addAll(part.retained());
      sum.failed().putAll(part.failed());
    }
    return sum;
  }

  /** Throws {@link BulkDeletionFailureException}, with the cause of one of the failures. */
  public void throwIfFailed() {
    if (!failed.isEmpty()) {
      BulkDeletionFailureException failure = new BulkDeletionFailureException(failed.size());
      failure.initCause(failed.values().iterator().next());
      throw failure;
    }
  }
}
