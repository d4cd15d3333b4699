package io.sinter.engine.internal.storage;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The heap that one kind of work may fill with table metadata, which is half of {@code
 * metadata-memory}. Clients' commits have one such budget and Sinter's own loads another, so that
 * neither waits for the other.
 *
 * <p>The size of a reply is known only at its end, so shares grow. They could then all wait for one
 * another, and therefore one share at a time may leave the common pool and grow up to the limit.
 */
public final class MetadataBudget {
  /** What a paused connection buffers, and room for a table of ordinary size. */
  private static final long FIRST_BYTES = 512 << 10;

  /** Shares up to this size have a quarter of the pool to themselves. */
  private static final long SMALL_BYTES = 2 << 20;

  private final long poolBytes;
  private final long limit;
  private final Deque<Share> waiting = new ArrayDeque<>();
  private final Cache<String, Long> largeTables =
      Caffeine.newBuilder().maximumSize(10_000).expireAfterWrite(Duration.ofHours(1)).build();
  private long pooled;
  private @Nullable Share outsidePool;

  public MetadataBudget(long metadataMemory) {
    this.poolBytes = metadataMemory / 6;
    this.limit = metadataMemory / 3;
  }

  /** The default of {@code metadata-memory}. */
  public static long defaultMemory() {
    return Runtime.getRuntime().maxMemory() / 10 * 3;
  }

  /** The most that one table's metadata may take. */
  public long limit() {
    return limit;
  }

  public Share newShare() {
    return new Share();
  }

  /** The part of one commit or one refresh. */
  public final class Share implements AutoCloseable {
    private final Map<String, Long> byUse = new HashMap<>();
    private long bytes;
    private boolean closed;

    private Share() {}

    /** As {@link #hold}, for what the table took last time, so that no reply waits half read. */
    public boolean holdUsual(String table, Duration patience) {
      long usual = Objects.requireNonNullElse(largeTables.getIfPresent(table), FIRST_BYTES);
      return hold(table, Math.min(usual, roomFor(table)), patience);
    }

    /** Notes what the table's metadata takes now. */
    public void remember(String table, long needed) {
      if (needed > FIRST_BYTES) {
        largeTables.put(table, needed);
      } else {
        largeTables.invalidate(table);
      }
    }

    /** The most that this use can get beside the share's others, apart from {@code uncounted}. */
    public long roomFor(String use, String... uncounted) {
      synchronized (MetadataBudget.this) {
        long others = bytes - byUse.getOrDefault(use, 0L);
        for (String other : uncounted) {
          others -= byUse.getOrDefault(other, 0L);
        }
        return Math.max(0, limit - others);
      }
    }

    /**
     * Waits until the share has at least this much for one use, such as a table. The caller keeps
     * within {@link #roomFor}.
     *
     * @return false if the time has run out, the thread is interrupted or the share is closed
     */
    public boolean hold(String use, long wanted, Duration patience) {
      long deadline = System.nanoTime() + patience.toNanos();
      synchronized (MetadataBudget.this) {
        if (wanted <= byUse.getOrDefault(use, 0L)) {
          return true;
        }
        waiting.add(this);
        try {
          while (!closed && !grow(use, wanted)) {
            long left = deadline - System.nanoTime();
            if (left <= 0) {
              return false;
            }
            TimeUnit.NANOSECONDS.timedWait(MetadataBudget.this, left);
          }
          return !closed;
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          return false;
        } finally {
          waiting.remove(this);
          if (outsidePool == null) {
            MetadataBudget.this.notifyAll();
          }
        }
      }
    }

    /** Gives back what one use has. */
    public void release(String use) {
      synchronized (MetadataBudget.this) {
        giveBack(Objects.requireNonNullElse(byUse.remove(use), 0L));
      }
    }

    @Override
    public void close() {
      synchronized (MetadataBudget.this) {
        closed = true;
        byUse.clear();
        giveBack(bytes);
      }
    }

    private boolean grow(String use, long wanted) {
      long more = Math.max(0, wanted - byUse.getOrDefault(use, 0L));
      if (outsidePool != this) {
        if (pooled + more <= (bytes + more <= SMALL_BYTES ? poolBytes : poolBytes / 4 * 3)) {
          pooled += more;
        } else if (outsidePool == null && waiting.peek() == this) {
          outsidePool = this;
          pooled -= bytes;
          MetadataBudget.this.notifyAll();
        } else {
          return false;
        }
      }
      bytes += more;
      byUse.merge(use, more, Long::sum);
      return true;
    }

    private void giveBack(long less) {
      bytes -= less;
      if (outsidePool != this) {
        pooled -= less;
      } else if (bytes == 0) {
        outsidePool = null;
      }
      MetadataBudget.this.notifyAll();
    }
  }
}
