package io.sinter.engine.internal.ownership;

import io.sinter.engine.api.SizedFile;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the state store says of one table's files, beyond its deletion queue. */
public interface StoredRecords {
  /** For a host without a store. */
  StoredRecords NONE = new StoredRecords() {};

  /** One of Sinter's commits that has landed, and whose record has not expired. */
  record Commit(long snapshotId, @Nullable Long parentId, Instant time, List<String> rowMaps) {}

  /** The commits that have row maps, or whose records name files in partition folders. */
  default List<Commit> commits() {
    return List.of();
  }

  /** Ends a commit's record before its time. Its row maps must be gone. */
  default void expire(Commit commit) {}

  /** The files that the deletion queue has spared, by the reason. */
  default Map<String, List<SizedFile>> sparedFiles() {
    return Map.of();
  }

  default void forgetSpared(List<SizedFile> files) {}

  /** How many records of deleted files have partition values in their paths. */
  default long countPartitionPaths() {
    return 0;
  }

  default void forgetPartitionPaths() {}
}
