package io.sinter.proxy.catalog;

import io.sinter.engine.internal.storage.LoadedTable;
import io.sinter.engine.internal.storage.MetadataBudget;
import io.sinter.engine.internal.storage.MetadataTooLargeException;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.zip.GZIPInputStream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the catalog's replies to what Sinter asks for one client's request, within the memory for
 * metadata.
 */
final class UpstreamReplies {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogPort.class);
  private static final String REPLY = "the reply";

  private final MountedCatalog mount;
  private final BiFunction<UpstreamFault, MountedCatalog, Reply> onFault;
  private final MetadataBudget.Share memory;
  private final List<ReplyRemainder> unread = new CopyOnWriteArrayList<>();
  private volatile boolean closed;

  UpstreamReplies(
      MountedCatalog mount,
      MetadataBudget budget,
      BiFunction<UpstreamFault, MountedCatalog, Reply> onFault) {
    this.onFault = onFault;
    this.mount = mount;
    this.memory = budget.newShare();
  }

  /**
   * The whole reply if there is room at once, so that one that is cut off can still become a 500.
   * Otherwise its remainder streams to the client, who never waits for memory here.
   */
  Reply collect(Reply start) {
    ReplyRemainder remainder = start.remainder();
    if (remainder == null) {
      return start;
    }
    Buffer body = start.body();
    try {
      while (!remainder.isEmpty()) {
        // A buffer doubles when it grows.
        long needed = 3L * body.length();
        if (needed > Math.min(memory.roomFor(REPLY), Integer.MAX_VALUE)
            || !memory.hold(REPLY, needed, Duration.ZERO)) {
          unread.add(remainder);
          if (closed) {
            remainder.abandon();
          }
          return start;
        }
        body.appendBuffer(remainder.awaitNext());
      }
      return new Reply(start.status(), start.headers(), body);
    } catch (ReplyRemainder.CutOffException e) {
      return cutOff();
    }
  }

  /**
   * Waits for memory, and loads a table in place of any that this commit has loaded under its name.
   * The reply to the commit does not count against the table's limit, since a load that follows a
   * piggyback commit replaces it. Without room the answer is that of a catalog that declines the
   * load: 503 for now, 413 for good.
   */
  Reply load(TableIdentifier identifier, Duration patience, Supplier<Reply> request) {
    String table = describe(identifier);
    if (!memory.holdUsual(table, patience)) {
      return busy(table);
    }
    Reply start = request.get();
    if (!start.ok()) {
      memory.release(table);
      return collect(start);
    }
    ReplyRemainder remainder = start.remainder();
    try (InputStream body = decoded(start)) {
      LoadedTable loaded =
          LoadedTable.read(
              table,
              body,
              memory.roomFor(table, REPLY),
              bytes -> {
                if (bytes == 0) {
                  memory.release(table);
                } else if (!memory.hold(table, bytes, patience)) {
                  throw new NoRoomException();
                }
              });
      memory.remember(table, loaded.memoryBytes());
      return start.withTable(loaded.hasMetadata() ? loaded : null);
    } catch (MetadataTooLargeException e) {
      LOG.warn("Cannot load a table for a client. {}.", e.getMessage());
      memory.release(table);
      return Reply.error(413, "MetadataTooLargeException", e.getMessage() + ".");
    } catch (NoRoomException e) {
      memory.release(table);
      return busy(table);
    } catch (ReplyRemainder.CutOffException e) {
      return cutOff();
    } catch (IOException e) {
      return start.withTable(null);
    } finally {
      if (remainder != null && !remainder.isEmpty()) {
        remainder.abandon();
      }
    }
  }

  void release(TableIdentifier identifier) {
    memory.release(describe(identifier));
  }

  /** Lets go of everything but the reply that the client is to get. */
  void close(@Nullable Reply answer) {
    closed = true;
    memory.close();
    unread.stream()
        .filter(remainder -> answer == null || !remainder.equals(answer.remainder()))
        .forEach(ReplyRemainder::abandon);
  }

  private String describe(TableIdentifier identifier) {
    return "table " + identifier + " in catalog " + mount.name;
  }

  private static InputStream decoded(Reply start) throws IOException {
    InputStream raw = ReplyRemainder.stream(start.body(), start.remainder());
    return "gzip".equalsIgnoreCase(start.header("Content-Encoding"))
        ? new GZIPInputStream(raw, 8192)
        : raw;
  }

  private Reply cutOff() {
    mount.onUpstreamFailure(UpstreamFault.CUT_OFF);
    return onFault.apply(UpstreamFault.CUT_OFF, mount);
  }

  private Reply busy(String table) {
    if (!closed) {
      LOG.warn("Cannot load {} for a client in time: other requests fill metadata-memory.", table);
    }
    return Reply.error(
            503, "ServiceUnavailableException", "Other requests fill Sinter's metadata-memory.")
        .withHeader("Retry-After", "1");
  }

  private static final class NoRoomException extends RuntimeException {
    NoRoomException() {
      super(null, null, false, false);
    }
  }
}
