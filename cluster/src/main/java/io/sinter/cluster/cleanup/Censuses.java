package io.sinter.cluster.cleanup;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.Interruption;
import io.sinter.cluster.store.ReferenceStore;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.store.StoreException;
import io.sinter.engine.storage.Causes;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Takes one census at a time in this process. Callers who wait for one share the next. */
public final class Censuses {
  /** Planning takes a new census too, unless the catalogs are so large that it takes this long. */
  private static final Duration SLOW = Duration.ofSeconds(2);

  private static final int MANY_TABLES = 200;
  private static final Duration LONGEST_REUSE = Duration.ofMinutes(10);

  private record Taken(long number, Census census, Instant reusableUntil) {}

  private final List<Path> ownFolders;
  private final Clock clock;
  private final AtomicLong begun = new AtomicLong();
  private volatile @Nullable Taken last;
  private @Nullable ReferenceStore inMemory;

  /** {@code ownFolders} hold Sinter's own files. */
  public Censuses(List<Path> ownFolders, Clock clock) {
    this.ownFolders = ownFolders;
    this.clock = clock;
  }

  /** One that began after this call did. */
  Census fresh(Catalogs catalogs, @Nullable Store store) {
    long earlier = begun.get();
    synchronized (this) {
      Taken taken = last;
      if (taken == null || taken.number() <= earlier) {
        taken = take(catalogs, store);
        last = taken;
      }
      return taken.census();
    }
  }

  /** For planning, which deletes nothing. */
  Census recent(Catalogs catalogs, @Nullable Store store, TableName name, TableId id) {
    Taken taken = last;
    // After a rename, an older census would take the former holder of the name for this table.
    return taken != null
            && clock.instant().isBefore(taken.reusableUntil())
            && taken.census().shows(catalogs.names(), name, id)
        ? taken.census()
        : fresh(catalogs, store);
  }

  private ReferenceStore index(@Nullable Store store) {
    if (store != null) {
      return store.references();
    } else if (inMemory == null) {
      inMemory = ReferenceStore.inMemory();
    }
    return inMemory;
  }

  private Taken take(Catalogs catalogs, @Nullable Store store) {
    long number = begun.incrementAndGet();
    Instant start = clock.instant();
    Census census;
    try {
      census = new Census(catalogs, index(store), ownFolders, clock);
    } catch (StoreException e) {
      throw Interruption.byStore(e);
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
    // A first census is slow anywhere, since it reads every manifest.
    boolean reusable = took.compareTo(SLOW) >= 0 && census.tables() >= MANY_TABLES;
    return new Taken(
        number,
        census,
        reusable
            ? end.plus(Collections.min(List.of(took.multipliedBy(10), LONGEST_REUSE)))
            : start);
  }
}
