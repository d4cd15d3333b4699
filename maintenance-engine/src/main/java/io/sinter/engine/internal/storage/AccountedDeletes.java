package io.sinter.engine.internal.storage;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.io.FileInfo;

/** Storage that can tell what a delete will do, and what it did. {@link BulkDeletion} asks it. */
interface AccountedDeletes {
  /** Tries every file. */
  DeletionResult delete(List<String> locations);

  /** See {@link BulkDeletion#forEachOldVersion}. */
  default void forEachOldVersion(String folder, Consumer<FileInfo> visitor) {
    throw BulkDeletion.cannotListVersions(folder);
  }

  /** Why no attempt to delete this file can succeed, in words that follow "because". */
  default Optional<String> whyForbidden(String location) {
    return Optional.empty();
  }
}
