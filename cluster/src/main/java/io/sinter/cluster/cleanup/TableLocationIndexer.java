package io.sinter.cluster.cleanup;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.ReferenceStore;
import io.sinter.cluster.store.RunInterruptedException;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.store.StoreException;
import io.sinter.engine.internal.storage.Causes;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Builds one index at a time in this process. Callers who wait for one share the next. */
public final class TableLocationIndexer {
  /** Planning takes a new index too, unless the catalogs are so large that it takes this long. */
  private static final Duration SLOW = Duration.ofSeconds(2);

  private static final int MANY_TABLES = 200;
  private static final Duration LONGEST_REUSE = Duration.ofMinutes(10);

  private record Built(long number, TableLocationIndex index, Instant reusableUntil) {}

  private final List<Path> ownFolders;
  private final Clock clock;
  private final AtomicLong begun = new AtomicLong();
  private volatile @Nullable Built last;
  private @Nullable ReferenceStore inMemory;

  /** {@code ownFolders} hold Sinter's own files. */
  public TableLocationIndexer(List<Path> ownFolders, Clock clock) {
    this.ownFolders = ownFolders;
    this.clock = clock;
  }

  /** One that began after this call did. */
  TableLocationIndex fresh(Catalogs catalogs, @Nullable Store store) {
    long earlier = begun.get();
    synchronized (this) {
      Built taken = last;
      if (taken == null || taken.number() <= earlier) {
        taken = build(catalogs, store);
        last = taken;
      }
      return taken.index();
    }
  }

  /** For planning, which deletes nothing. */
  TableLocationIndex recent(Catalogs catalogs, @Nullable Store store, TableName name, TableId id) {
    Built taken = last;
    // After a rename, an older index would take the former holder of the name for this table.
    return taken != null
            && clock.instant().isBefore(taken.reusableUntil())
            && taken.index().covers(catalogs.names(), name, id)
        ? taken.index()
        : fresh(catalogs, store);
  }

  private ReferenceStore referenceStore(@Nullable Store store) {
    if (store != null) {
      return store.references();
    } else if (inMemory == null) {
      inMemory = ReferenceStore.inMemory();
    }
    return inMemory;
  }

  private Built build(Catalogs catalogs, @Nullable Store store) {
    long number = begun.incrementAndGet();
    Instant start = clock.instant();
    TableLocationIndex index;
    try {
      index = new TableLocationIndex(catalogs, referenceStore(store), ownFolders, clock);
    } catch (StoreException e) {
      throw RunInterruptedException.storeUnavailable(e);
    } catch (CancellationException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new IllegalStateException(
          "Sinter cannot tell which table owns a file until it has loaded all tables and views: "
              + Causes.describe(e),
          e);
    }
    Instant end = clock.instant();
    Duration took = Duration.between(start, end);
    // A first index is slow anywhere, since it reads every manifest.
    boolean reusable = took.compareTo(SLOW) >= 0 && index.tableCount() >= MANY_TABLES;
    Duration reuse = Collections.min(List.of(took.multipliedBy(10), LONGEST_REUSE));
    return new Built(number, index, reusable ? end.plus(reuse) : start);
  }
}
