package io.sinter.cluster.discovery;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.store.RefusalStore;
import io.sinter.cluster.store.RunInterruptedException;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.rewrite.MemoryRefusedFiles;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFiles;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Counts the refusals in force for a table. The store alone cannot tell, since it keeps those that
 * have lapsed until the next run.
 */
final class RefusedFileCounter {
  /** All that a count depends on. */
  private record CacheKey(@Nullable String metadataFile, long metadataMillis, int refusalsHash) {}

  private record Count(CacheKey basis, int files) {}

  private final RefusalStore store;
  private final JobRunner runner;

  /** So that a poll reads no manifest of a table that has not changed. */
  private final Cache<TableId, Count> counts =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofDays(1)).build();

  RefusedFileCounter(RefusalStore store, JobRunner runner) {
    this.store = store;
    this.runner = runner;
  }

  /** Empty while the store is down. */
  OptionalInt of(TableId id, Table table) {
    List<RefusedFile> stored;
    try {
      stored = store.of(id).all();
    } catch (RunInterruptedException e) {
      return OptionalInt.empty();
    }
    if (stored.isEmpty()) {
      return OptionalInt.of(0);
    }
    TableMetadata metadata = FrozenTable.of(table).metadata();
    CacheKey basis =
        new CacheKey(
            metadata.metadataFileLocation(), metadata.lastUpdatedMillis(), stored.hashCode());
    Count count = counts.getIfPresent(id);
    if (count == null || !count.basis().equals(basis)) {
      RefusedFiles asRead = new MemoryRefusedFiles();
      stored.forEach(asRead::add);
      count = new Count(basis, runner.refusedFiles(table, asRead).size());
      counts.put(id, count);
    }
    return OptionalInt.of(count.files());
  }
}
