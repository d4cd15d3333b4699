package io.sinter.engine.internal.storage;

import java.util.List;
import java.util.Optional;

/** Storage that can tell what a delete will do, and what it did. {@link BulkDeletion} asks it. */
interface AccountedDeletes {
  /** Tries every file. */
  DeletionResult delete(List<String> locations);

  /** Why no attempt to delete this file can succeed, in words that follow "because". */
  default Optional<String> whyForbidden(String location) {
    return Optional.empty();
  }
}
